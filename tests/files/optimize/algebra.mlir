// RUN: spirula-opt %s --spirv-algebra | FileCheck %s
// RUN: spirula-opt %s --canonicalize | FileCheck %s

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // CHECK-LABEL: @signedness
  // CHECK-NEXT:    %[[CAST:.*]] = spirv.Bitcast %arg0 : si32 to i32
  // CHECK-NEXT:    spirv.ReturnValue %[[CAST]]
  spirv.func @signedness(%x: si32, %y: i32) -> i32 "None" {
    %0 = spirv.IAdd %x, %y : (si32, i32) -> i32
    %1 = spirv.ISub %0, %y : i32
    spirv.ReturnValue %1 : i32
  }

  // CHECK-LABEL: @swizzle
  // CHECK-NEXT:    spirv.VectorShuffle [0 : i32, 5 : i32, 1 : i32] %arg0, %arg1
  // CHECK-NEXT:    spirv.ReturnValue
  spirv.func @swizzle(%a: vector<3xf32>, %b: vector<3xf32>) -> vector<3xf32> "None" {
    %0 = spirv.CompositeExtract %b[2 : i32] : vector<3xf32>
    %1 = spirv.CompositeExtract %a[1 : i32] : vector<3xf32>
    %2 = spirv.CompositeInsert %0, %a[1 : i32] : f32 into vector<3xf32>
    %3 = spirv.CompositeInsert %1, %2[2 : i32] : f32 into vector<3xf32>
    spirv.ReturnValue %3 : vector<3xf32>
  }

  // CHECK-LABEL: @beside_inserts
  // CHECK-NEXT:    spirv.CompositeExtract %arg0[2 : i32]
  spirv.func @beside_inserts(%a: !spirv.array<3 x f32>, %x: f32) -> f32 "None" {
    %0 = spirv.CompositeInsert %x, %a[0 : i32] : f32 into !spirv.array<3 x f32>
    %1 = spirv.CompositeInsert %x, %0[1 : i32] : f32 into !spirv.array<3 x f32>
    %2 = spirv.CompositeExtract %1[2 : i32] : !spirv.array<3 x f32>
    spirv.ReturnValue %2 : f32
  }

  // Only what was relaxed throughout stays so, and what is marked is not looked through.
  // CHECK-LABEL: @decorations
  // CHECK:         %[[A:.*]] = spirv.IAdd %arg0, %cst2_i32 {relaxed_precision}
  // CHECK-NEXT:    %[[B:.*]] = spirv.BitwiseXor %[[A]], %arg1 :
  // CHECK-NEXT:    %[[C:.*]] = spirv.IAdd %[[B]], %cst2_i32 :
  // CHECK-NEXT:    spirv.IMul %[[C]], %cst1_i32 {non_uniform}
  spirv.func @decorations(%x: i32, %y: i32) -> i32 "None" {
    %one = spirv.Constant 1 : i32
    %0 = spirv.IAdd %x, %one {relaxed_precision} : i32
    %1 = spirv.IAdd %0, %one {relaxed_precision} : i32
    %2 = spirv.BitwiseXor %1, %y : i32
    %3 = spirv.IAdd %2, %one : i32
    %4 = spirv.IAdd %3, %one {relaxed_precision} : i32
    %5 = spirv.IMul %4, %one {non_uniform} : i32
    spirv.ReturnValue %5 : i32
  }

  // CHECK-LABEL: @no_contraction
  // CHECK:         spirv.FSub %arg0, %arg0 {no_contraction}
  spirv.func @no_contraction(%x: f32) -> f32 "None" {
    %0 = spirv.FSub %x, %x {no_contraction} : f32
    spirv.ReturnValue %0 : f32
  }

  // CHECK-LABEL: @default_floats
  // CHECK-NEXT:    spirv.Constant 0.333333343
  // CHECK-NEXT:    spirv.FAdd %arg0
  spirv.func @default_floats(%x: f32) -> f32 "None" {
    %one = spirv.Constant 1.0 : f32
    %three = spirv.Constant 3.0 : f32
    %third = spirv.FDiv %one, %three : f32
    %0 = spirv.FMul %x, %one : f32
    %1 = spirv.FAdd %0, %third : f32
    spirv.ReturnValue %1 : f32
  }
}

// CHECK-LABEL: @rounding_to_zero
// CHECK:         spirv.FDiv
// CHECK-NEXT:    spirv.FMul
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader, RoundingModeRTZ], []> {
  spirv.func @rounding_to_zero(%x: f32) -> f32 "None" {
    %one = spirv.Constant 1.0 : f32
    %three = spirv.Constant 3.0 : f32
    %third = spirv.FDiv %one, %three : f32
    %0 = spirv.FMul %x, %one : f32
    %1 = spirv.FAdd %0, %third : f32
    spirv.ReturnValue %1 : f32
  }
}

// CHECK-LABEL: @kernel
// CHECK:         spirv.FMul
spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses], []> {
  spirv.func @kernel(%x: f32) -> f32 "None" {
    %one = spirv.Constant 1.0 : f32
    %three = spirv.Constant 3.0 : f32
    %third = spirv.FDiv %one, %three : f32
    %0 = spirv.FMul %x, %one : f32
    %1 = spirv.FAdd %0, %third : f32
    spirv.ReturnValue %1 : f32
  }
}

// The module may store a half, but not have a constant of one.
// CHECK-LABEL: @storage_only
// CHECK:         spirv.FConvert
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, StorageBuffer16BitAccess], []> {
  spirv.func @storage_only(%p: !spirv.ptr<f16, StorageBuffer>) "None" {
    %one = spirv.Constant 1.0 : f32
    %0 = spirv.FConvert %one : f32 to f16
    spirv.Store "StorageBuffer" %p, %0 : f16
    spirv.Return
  }
}

// The squares of these lanes are beyond the range of a double.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Float64], []> {
  // CHECK-LABEL: @tiny_length
  // CHECK-NEXT:    spirv.Constant 9.9999999999999998E-201 : f64
  spirv.func @tiny_length() -> f64 "None" {
    %v = spirv.Constant dense<[0.0, -1.0e-200]> : vector<2xf64>
    %0 = spirv.GL.Length %v : vector<2xf64> -> f64
    spirv.ReturnValue %0 : f64
  }

  // CHECK-LABEL: @huge_direction
  // CHECK-NEXT:    spirv.Constant dense<[1.000000e+00, 0.000000e+00]>
  spirv.func @huge_direction() -> vector<2xf64> "None" {
    %v = spirv.Constant dense<[1.0e+200, 0.0]> : vector<2xf64>
    %0 = spirv.GL.Normalize %v : vector<2xf64>
    spirv.ReturnValue %0 : vector<2xf64>
  }
}
