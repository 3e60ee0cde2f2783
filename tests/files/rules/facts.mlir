// Rules can ask for ranges, sign bits and whether a value may be poison.
// RUN: spirula-opt %s --rules %S/Inputs/facts.rules | FileCheck %s

// CHECK-LABEL: @sign_bits
// CHECK:      %[[WIDE:.*]] = arith.extsi
// CHECK-NEXT: arith.shli
// CHECK-NEXT: %[[KEPT:.*]] = arith.shrsi
// CHECK-NEXT: return %[[WIDE]], %[[KEPT]]
func.func @sign_bits(%x: i8) -> (i32, i32) {
  %c24 = arith.constant 24 : i32
  %c25 = arith.constant 25 : i32
  %wide = arith.extsi %x : i8 to i32
  %0 = arith.shli %wide, %c24 : i32
  %1 = arith.shrsi %0, %c24 : i32
  %2 = arith.shli %wide, %c25 : i32
  %3 = arith.shrsi %2, %c25 : i32
  return %1, %3 : i32, i32
}

// CHECK-LABEL: @in_loop
// CHECK:      scf.for %[[I:.*]] =
// CHECK-NEXT:   %[[WRAPPED:.*]] = arith.remui %[[I]], %c9_i32
// CHECK-NEXT:   %[[LOW:.*]] = arith.cmpi
// CHECK-NEXT:   %[[BOTH:.*]] = arith.andi %arg0, %[[LOW]]
// CHECK-NEXT:   %[[KEPT:.*]] = arith.select %[[LOW]], %arg0
// CHECK-NEXT:   func.call @use(%[[I]], %[[WRAPPED]], %[[BOTH]], %[[KEPT]])
func.func @in_loop(%c: i1) {
  %false = arith.constant false
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c9 = arith.constant 9 : i32
  %c10 = arith.constant 10 : i32
  scf.for %i = %c0 to %c10 step %c1 : i32 {
    %0 = arith.remui %i, %c10 : i32
    %1 = arith.remui %i, %c9 : i32
    %low = arith.cmpi ult, %i, %c1 : i32
    %2 = arith.select %c, %low, %false : i1
    %3 = arith.select %low, %c, %false : i1
    func.call @use(%0, %1, %2, %3) : (i32, i32, i1, i1) -> ()
  }
  return
}
func.func private @use(i32, i32, i1, i1)
