// RUN: bits-opt %s --simplify-bits | FileCheck %s
// RUN: bits-opt %s --simplify-bits --lower-bits --canonicalize | FileCheck %s --check-prefix=LOWERED

// CHECK:      func.func @swap_halves(%[[X:.*]]: i32)
// CHECK-NEXT:   %[[N:.*]] = arith.constant 16
// CHECK-NEXT:   bits.rotate %[[X]] by %[[N]]
// CHECK-NEXT:   return

// LOWERED-NOT:  bits.
// LOWERED:      arith.shli
// LOWERED:      arith.shrui
// LOWERED:      arith.ori
func.func @swap_halves(%x: i32) -> i32 {
  %c24 = arith.constant 24 : i32
  %once = bits.rotate %x by %c24 : i32
  %twice = bits.rotate %once by %c24 : i32
  return %twice : i32
}
