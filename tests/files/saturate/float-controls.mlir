// Saturation folds no more than the greedy driver may: not a sum that the module rounds toward zero.
// RUN: spirula-opt %s --saturate | FileCheck %s

// CHECK: spirv.FAdd
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader, RoundingModeRTZ], []> {
  spirv.func @sum() -> f32 "None" {
    %one = spirv.Constant 1.0 : f32
    %small = spirv.Constant 1.0e-7 : f32
    %0 = spirv.FAdd %one, %small : f32
    spirv.ReturnValue %0 : f32
  }
}
