// Rules pick from lists, and replace the uses of some values while their op stays.
// RUN: spirula-opt %s --allow-unregistered-dialect --rules %S/Inputs/replace-uses.rules | FileCheck %s

// CHECK-LABEL: @some_results
// CHECK:         %[[IF:.*]]:2 = scf.if
// CHECK:         return %arg1, %[[IF]]#1
func.func @some_results(%c: i1, %a: i32, %b: i32) -> (i32, i32) {
  %0:2 = scf.if %c -> (i32, i32) {
    scf.yield %a, %a : i32, i32
  } else {
    scf.yield %a, %b : i32, i32
  }
  return %0#0, %0#1 : i32, i32
}

// CHECK-LABEL: @argument
// CHECK:         scf.for
// CHECK-NEXT:      "test.use"(%c0)
func.func @argument() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %c1 step %c1 {
    "test.use"(%i) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @refused
// CHECK:         arith.divui %arg0, %arg0
// CHECK-NEXT:    scf.for %[[I:.*]] = %arg0 to %arg1 step %c2
// CHECK-NEXT:      scf.yield %[[I]]
func.func @refused(%a: index, %b: index) -> index {
  %c2 = arith.constant 2 : index
  %0 = arith.divui %a, %a : index
  %1 = scf.for %i = %a to %b step %c2 iter_args(%x = %0) -> index {
    scf.yield %i : index
  }
  return %1 : index
}

// CHECK-LABEL: @filter
// CHECK:         return %c7_i32
func.func @filter(%a: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %0 = call @sum(%c3, %a, %c0, %c4) : (i32, i32, i32, i32) -> i32
  return %0 : i32
}
func.func private @sum(i32, i32, i32, i32) -> i32

// CHECK-LABEL: @one_operand
// CHECK-NEXT:    return %arg1
func.func @one_operand(%a: i32, %b: i32) -> i32 {
  %0 = call @last(%a, %b) : (i32, i32) -> i32
  return %0 : i32
}
func.func private @last(i32, i32) -> i32
