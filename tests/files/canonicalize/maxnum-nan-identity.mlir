// RUN: spirula-opt %s --canonicalize | FileCheck %s
// RUN: spirula-opt %s --canonicalize --run keep --args nan | FileCheck %s --check-prefix=KEEP
// RUN: spirula-opt %s --canonicalize --run consts | FileCheck %s --check-prefix=CONSTS

// A NaN, and not an infinity, is the identity of maxnumf and minnumf.
// CHECK-LABEL: @keep
// CHECK: arith.maxnumf
// CHECK: arith.minnumf
// CHECK-LABEL: @consts
// CHECK-NEXT: %[[K:.*]] = arith.constant 2.500000e+00
// CHECK-NEXT: return %[[K]], %[[K]]
// KEEP: 0xFF800000 : f32
// KEEP-NEXT: 0x7F800000 : f32
// CONSTS: 2.500000e+00 : f32
// CONSTS-NEXT: 2.500000e+00 : f32
func.func @keep(%x: f32) -> (f32, f32) {
  %low = arith.constant 0xFF800000 : f32
  %high = arith.constant 0x7F800000 : f32
  %a = arith.maxnumf %x, %low : f32
  %b = arith.minnumf %x, %high : f32
  return %a, %b : f32, f32
}
func.func @consts() -> (f32, f32) {
  %nan = arith.constant 0x7FC00000 : f32
  %k = arith.constant 2.5 : f32
  %a = arith.maxnumf %nan, %k : f32
  %b = arith.minnumf %k, %nan : f32
  return %a, %b : f32, f32
}
