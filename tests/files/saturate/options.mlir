// RUN: spirula-opt %s --saturate=rules=%S/Inputs/own.rules | FileCheck %s
// RUN: spirula-opt %s --saturate=costs=arith.muli:5 | FileCheck %s --check-prefix=DEAR
// RUN: not spirula-opt %s --saturate=costs=arith.mul:5 2>&1 | FileCheck %s --check-prefix=SLIP

// SLIP: no op is called `arith.mul`; the nearest is `arith.mul{{[if]}}`

// CHECK-LABEL: @own_rule
// CHECK-NEXT:    arith.constant -1
// CHECK-NEXT:    arith.andi
// CHECK-NEXT:    arith.{{xori|subi}}
// CHECK-NEXT:    return
func.func @own_rule(%x: i8, %y: i8) -> i8 {
  %ones = arith.constant -1 : i8
  %0 = arith.xori %x, %ones : i8
  %1 = arith.xori %y, %ones : i8
  %2 = arith.ori %0, %1 : i8
  return %2 : i8
}

// CHECK-LABEL: @only_a_safe_division_is_built
// CHECK:         arith.divui %arg0, %arg1
// CHECK:         arith.remui %arg0, %c7_i8
func.func @only_a_safe_division_is_built(%x: i8, %y: i8) -> (i8, i8) {
  %c7 = arith.constant 7 : i8
  %0 = arith.divui %x, %y : i8
  %1 = arith.muli %0, %y : i8
  %2 = arith.subi %x, %1 : i8
  %3 = arith.divui %x, %c7 : i8
  %4 = arith.muli %3, %c7 : i8
  %5 = arith.subi %x, %4 : i8
  return %2, %5 : i8, i8
}

// CHECK-LABEL: @costs
// CHECK:         arith.muli
// DEAR-LABEL:  @costs
// DEAR:          arith.shli %arg0, %c3_i32
func.func @costs(%x: i32) -> i32 {
  %c8 = arith.constant 8 : i32
  %0 = arith.muli %x, %c8 : i32
  return %0 : i32
}
