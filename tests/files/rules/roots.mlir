// A pattern may have several roots, and an op's name may be a variable that traits or interfaces narrow down.
// RUN: spirula-opt %s --rules %S/Inputs/roots.rules | FileCheck %s
// RUN: spirula-opt %s --rules %S/Inputs/roots.rules --run remainder_first --args 17 5 | FileCheck %s --check-prefix=VALUE
// RUN: spirula-opt %s --rules %S/Inputs/roots.rules --explain two_roots --explain common --trace-rewrites 2>&1 | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @quotient_first
// CHECK-NEXT: %[[Q:.*]] = arith.divui %arg0, %arg1
// CHECK-NEXT: %[[PRODUCT:.*]] = arith.muli %[[Q]], %arg1
// CHECK-NEXT: arith.subi %arg0, %[[PRODUCT]]
// CHECK-NEXT: arith.remui %arg1, %arg0
// WHY-DAG: = %2 = arith.divui(%0, %1) : i32
// WHY-DAG: %3 of `arith.remui` becomes
// WHY-DAG: `two_roots[from root 2]` did not apply: `x` is
func.func @quotient_first(%x: i32, %y: i32) -> (i32, i32, i32) {
  %q = arith.divui %x, %y : i32
  %r = arith.remui %x, %y : i32
  %other = arith.remui %y, %x : i32
  return %q, %r, %other : i32, i32, i32
}

// The remainder is used before the division, which so moves up.
// CHECK-LABEL: @remainder_first
// CHECK-NEXT: arith.divui
// CHECK-NOT: arith.remui
// VALUE: 7 : i32
func.func @remainder_first(%x: i32, %y: i32) -> i32 {
  %r = arith.remui %x, %y : i32
  %twice = arith.addi %r, %r : i32
  %q = arith.divui %x, %y : i32
  %sum = arith.addi %twice, %q : i32
  return %sum : i32
}

// CHECK-LABEL: @past_a_call
// CHECK-NEXT: arith.remui
// WHY-DAG: would move ahead of an op that may not return
func.func @past_a_call(%x: i32, %y: i32) -> i32 {
  %r = arith.remui %x, %y : i32
  call @print(%r) : (i32) -> ()
  %q = arith.divui %x, %y : i32
  return %q : i32
}
func.func private @print(i32)

// CHECK-LABEL: @both_replaced
// CHECK-NEXT: %[[LOW:.*]], %[[HIGH:.*]] = arith.mului_extended
// CHECK-NEXT: return %[[LOW]], %[[HIGH]]
func.func @both_replaced(%x: i32, %y: i32) -> (i32, i32) {
  %product = arith.muli %y, %x : i32
  %low, %high = arith.mului_extended %x, %y : i32
  return %product, %high : i32, i32
}

// CHECK-LABEL: @any_op
// CHECK-NEXT: %[[CHOICE:.*]] = arith.select %arg0, %arg1, %arg2 : f32
// CHECK-NEXT: math.sqrt %[[CHOICE]]
// CHECK-NEXT: math.sin
// CHECK-NEXT: math.cos
// CHECK-NEXT: arith.select
// CHECK-NEXT: %[[EXP:.*]] = math.exp %arg1 fastmath<afn> : f32
// CHECK-NEXT: vector.broadcast %[[EXP]]
// WHY-DAG: `op` is `math.cos` here, but `math.sin` before
func.func @any_op(%c: i1, %x: f32, %y: f32) -> (f32, f32, vector<4xf32>) {
  %0 = math.sqrt %x : f32
  %1 = math.sqrt %y : f32
  %same = arith.select %c, %0, %1 : f32
  %2 = math.sin %x : f32
  %3 = math.cos %y : f32
  %different = arith.select %c, %2, %3 : f32
  %splat = vector.broadcast %x : f32 to vector<4xf32>
  %exp = math.exp %splat fastmath<afn> : vector<4xf32>
  return %same, %different, %exp : f32, f32, vector<4xf32>
}

// CHECK-LABEL: @by_interface_and_name
// CHECK-DAG: %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
// CHECK: return %[[SQUARE]], %true
func.func @by_interface_and_name(%x: f32, %n: i8) -> (f32, i1) {
  %two = arith.constant 2 : i32
  %y = call @identity(%x) : (f32) -> f32
  %square = math.fpowi %y, %two : f32, i32
  %equal = arith.cmpi eq, %n, %n : i8
  return %square, %equal : f32, i1
}
func.func private @identity(f32) -> f32
