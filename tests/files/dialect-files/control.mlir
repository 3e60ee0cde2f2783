// Branches, counted loops and effects on operands, as a dialect file declares them.
// RUN: spirula-opt --dialect %S/Inputs/control.dialect %s --canonicalize --sccp | FileCheck %s
// RUN: spirula-opt --dialect %S/Inputs/control.dialect %s --run branch --args 7 | FileCheck %s --check-prefix=VALUE

// VALUE: 2 : i32
// CHECK-LABEL: @branch(
// CHECK:       %[[TWO:.*]] = arith.constant 2 : i32
// CHECK:       return %[[TWO]]
func.func @branch(%x: i32) -> i32 {
  %false = arith.constant false
  %two = arith.constant 2 : i32
  ctl.fork %false, ^end(%x : i32), ^end(%two : i32)
^end(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @counted(
// CHECK:       ^bb0(%[[I:.*]]: index):
// CHECK-NEXT:  ctl.put %[[I]],
// CHECK-NEXT:  }
func.func @counted(%out: memref<index>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  ctl.count %c0 to %c8 by %c1 {
  ^bb0(%i: index):
    %clamped = arith.minui %i, %c8 : index
    ctl.put %clamped, %out : memref<index>
  }
  return
}

// CHECK-LABEL: @write_to_other_memory(
// CHECK-NOT:   arith.subi
func.func @write_to_other_memory(%x: i32) -> i32 {
  %a = ctl.new : memref<i32>
  %b = ctl.new : memref<i32>
  %before = ctl.get %a : memref<i32>
  ctl.put %x, %b : memref<i32>
  %after = ctl.get %a : memref<i32>
  %change = arith.subi %after, %before : i32
  return %change : i32
}

// CHECK-LABEL: @write_through_a_view(
// CHECK:       arith.subi
func.func @write_through_a_view(%x: i32) -> i32 {
  %a = ctl.new : memref<i32>
  %view = ctl.alias %a : memref<i32>
  %before = ctl.get %a : memref<i32>
  ctl.put %x, %view : memref<i32>
  %after = ctl.get %a : memref<i32>
  %change = arith.subi %after, %before : i32
  return %change : i32
}
