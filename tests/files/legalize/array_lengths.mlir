// RUN: spirula-opt %s --spirv-legalize-types | FileCheck %s

// A length that becomes an `i32` gives the type that is written with a plain number.
// CHECK: spirv.GlobalVariable @odd : !spirv.ptr<!spirv.array<3 x f32>, Private>
// CHECK: spirv.GlobalVariable @plain : !spirv.ptr<!spirv.array<3 x f32>, Private>
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.GlobalVariable @odd : !spirv.ptr<!spirv.array<3 : i31 x f32>, Private>
  spirv.GlobalVariable @plain : !spirv.ptr<!spirv.array<3 x f32>, Private>
}
