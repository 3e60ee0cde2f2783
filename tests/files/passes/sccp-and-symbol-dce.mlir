// RUN: spirula-opt %s --sccp --symbol-dce --cse | FileCheck %s --implicit-check-not=@unused

func.func nested @unused()

// A select needs only the operand that it chooses to be constant, or both to be the same.
// CHECK-LABEL: @pick
// CHECK-NOT:     arith.select
// CHECK:         %[[K:.*]] = arith.constant 7 : i32
// CHECK:         %[[OPEN:.*]] = arith.select %arg1, %[[K]], %arg0
// CHECK-NEXT:    return %[[K]], %[[K]], %[[OPEN]]
func.func @pick(%x: i32, %c: i1) -> (i32, i32, i32) {
  %t = arith.constant true
  %k = arith.constant 7 : i32
  %chosen = arith.select %t, %k, %x : i32
  %either = arith.select %c, %k, %chosen : i32
  %open = arith.select %c, %k, %x : i32
  return %chosen, %either, %open : i32, i32, i32
}

// CHECK: module @inner
// CHECK:   func.func nested @named_from_outside
module @inner {
  func.func nested @unused()
  func.func nested @named_from_outside()
}
func.func @user() attributes {other.callee = @inner::@named_from_outside} { return }
