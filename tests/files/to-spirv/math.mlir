// RUN: spirula-opt %s --convert-math-to-spirv | FileCheck %s
// RUN: spirula-opt %s --convert-math-to-spirv --run sines --args 1.0e6 1.0e10 | FileCheck %s --check-prefix=SINES
// RUN: spirula-opt %s --convert-math-to-spirv --run powers --args 2.0 | FileCheck %s --check-prefix=POWERS
// RUN: spirula-opt %s --convert-math-to-spirv --run fused --args 0.1 10.0 -1.0 | FileCheck %s --check-prefix=FUSED

// The long reduction runs only for a large argument. The device's sine is used only where `afn` accepts it.
// CHECK-LABEL: func.func @sine(
// CHECK-NOT: {{spirv.GL.Sin|spirv.UMulExtended}}
// CHECK: spirv.BranchConditional
// CHECK: spirv.UMulExtended
// CHECK: spirv.mlir.merge
// CHECK-NOT: {{spirv.GL.Sin|spirv.UMulExtended}}
// CHECK: arith.addf
// CHECK-NEXT: spirv.GL.Sin
// CHECK-NEXT: return
func.func @sine(%x: f32) -> f32 {
  %exact = math.sin %x : f32
  %sum = arith.addf %exact, %x : f32
  %rough = math.sin %sum fastmath<afn> : f32
  return %rough : f32
}

// SINES:      -0.349993
// SINES-NEXT: -0.48750602508751
func.func @sines(%x: f32, %y: f64) -> (f32, f64) {
  %single = math.sin %x : f32
  %double = math.sin %y : f64
  return %single, %double : f32, f64
}

// Small constant powers are products.
// CHECK-LABEL: func.func @powers(
// CHECK-SAME: %[[X:.*]]: f32
// CHECK: %[[SQUARE:.*]] = spirv.FMul %[[X]], %[[X]]
// CHECK-NEXT: spirv.FMul %[[X]], %[[SQUARE]]
// CHECK-NOT: spirv.GL
// CHECK: return
// POWERS: 1.562500e-02 : f32
func.func @powers(%x: f32) -> f32 {
  %three = arith.constant 3 : i32
  %minus_two = arith.constant -2.0 : f32
  %cube = math.fpowi %x, %three : f32, i32
  %r = math.powf %cube, %minus_two : f32
  return %r : f32
}

// The product rounds to 1, so only a fused operation leaves anything.
// CHECK-LABEL: func.func @fused(
// CHECK-NOT: spirv.GL.Fma
// FUSED: 1.49011612E-8 : f32
func.func @fused(%x: f32, %y: f32, %z: f32) -> f32 {
  %r = math.fma %x, %y, %z : f32
  return %r : f32
}
