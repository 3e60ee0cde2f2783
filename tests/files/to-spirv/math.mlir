// RUN: spirula-opt %s --convert-math-to-spirv | FileCheck %s

// The device's sine is used only where `afn` accepts its few correct bits.
// CHECK-LABEL: func.func @sine(
// CHECK-NOT: spirv.GL.Sin
// CHECK: spirv.GL.RoundEven
// CHECK-NOT: spirv.GL.Sin
// CHECK: arith.addf
// CHECK-NEXT: spirv.GL.Sin
// CHECK-NEXT: return
func.func @sine(%x: f32) -> f32 {
  %exact = math.sin %x : f32
  %sum = arith.addf %exact, %x : f32
  %rough = math.sin %sum fastmath<afn> : f32
  return %rough : f32
}

// Small constant powers are products.
// CHECK-LABEL: func.func @powers(
// CHECK-SAME: %[[X:.*]]: f32
// CHECK: %[[SQUARE:.*]] = spirv.FMul %[[X]], %[[X]]
// CHECK-NEXT: %[[CUBE:.*]] = spirv.FMul %[[X]], %[[SQUARE]]
// CHECK-NEXT: %[[SIXTH:.*]] = spirv.FMul %[[CUBE]], %[[CUBE]]
// CHECK: %[[INVERSE:.*]] = spirv.FDiv %{{.*}}, %[[SIXTH]]
// CHECK-NEXT: return %[[INVERSE]]
func.func @powers(%x: f32) -> f32 {
  %three = arith.constant 3 : i32
  %minus_two = arith.constant -2.0 : f32
  %cube = math.fpowi %x, %three : f32, i32
  %r = math.powf %cube, %minus_two : f32
  return %r : f32
}
