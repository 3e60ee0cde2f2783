// A user's file can take the natives of a dialect.
// RUN: spirula-opt %s --rules %S/Inputs/spirv_natives.rules | FileCheck %s

// CHECK-LABEL: @declared
// CHECK-NEXT: spirv.CompositeConstruct %arg0
// CHECK-LABEL: @undeclared
// CHECK-COUNT-2: spirv.FNegate
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Float16], []> {
  spirv.func @declared(%x: f32, %s: !spirv.struct<(f32)>) -> !spirv.struct<(f32)> "None" {
    %0 = spirv.FNegate %x : f32
    %1 = spirv.FNegate %0 : f32
    %2 = spirv.CompositeInsert %1, %s[0 : i32] : f32 into !spirv.struct<(f32)>
    spirv.ReturnValue %2 : !spirv.struct<(f32)>
  }
}

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @undeclared(%x: f32) -> f32 "None" {
    %0 = spirv.FNegate %x : f32
    %1 = spirv.FNegate %0 : f32
    spirv.ReturnValue %1 : f32
  }
}
