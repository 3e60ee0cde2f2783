// A rule can look at the ops around its match, but uses their values only where those are defined.
// RUN: spirula-opt %s --rules %S/Inputs/neighbours.rules | FileCheck %s
// RUN: spirula-opt %s --rules %S/Inputs/neighbours.rules --explain=reuse_difference 2>&1 | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @earlier
// CHECK:      %[[FIRST:.*]] = arith.subi %arg0, %arg1
// CHECK-NEXT: arith.muli %[[FIRST]]
// WHY: is not defined on every path to the matched op
func.func @earlier(%x: i32, %y: i32) -> (i32, i32) {
  %0 = arith.subi %x, %y : i32
  %1 = arith.subi %y, %x : i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @other_branch
// CHECK-NOT: arith.muli
func.func @other_branch(%c: i1, %x: i32, %y: i32) -> i32 {
  %0 = scf.if %c -> i32 {
    %1 = arith.subi %x, %y : i32
    scf.yield %1 : i32
  } else {
    %1 = arith.subi %y, %x : i32
    scf.yield %1 : i32
  }
  return %0 : i32
}

// CHECK-LABEL: @result_of_the_parent
// CHECK: arith.andi
func.func @result_of_the_parent(%c: i1, %x: i1) -> i1 {
  %0 = scf.if %c -> i1 {
    %1 = arith.andi %x, %c : i1
    scf.yield %1 : i1
  } else {
    scf.yield %x : i1
  }
  return %0 : i1
}
