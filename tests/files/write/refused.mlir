// RUN: spirula-opt %s --split-input-file --verify-diagnostics --emit=spvasm

// expected-error @+1 {{`--spirv-update-vce` works them out}}
spirv.module Logical GLSL450 {}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {}
// expected-error @+1 {{is one of 2, but a binary holds one}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{member 0 of 'Inner' has no Offset; `--decorate-spirv-composite-type-layout` mends this}}
  spirv.GlobalVariable @data : !spirv.ptr<!spirv.struct<(!spirv.struct<Inner, (f32)> [0])>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{has no ArrayStride}}
  spirv.GlobalVariable @data : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32> [0])>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{has no MatrixStride}}
  spirv.GlobalVariable @data : !spirv.ptr<!spirv.struct<(!spirv.matrix<2 x vector<2xf32>> [0])>, Uniform>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{is a buffer whose struct lies in another}}
  spirv.GlobalVariable @inner : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  spirv.GlobalVariable @outer : !spirv.ptr<!spirv.struct<(!spirv.struct<(f32 [0])> [0])>, StorageBuffer>
}

// -----

spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader, PhysicalStorageBufferAddresses], []> {
  // expected-error @+1 {{member 0 of 'Far' has no Offset}}
  spirv.func @f(%p: !spirv.ptr<!spirv.struct<Far, (f32)>, PhysicalStorageBuffer>) "None" {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @f(%which: i1) "None" {
    // expected-error @+1 {{`--spirv-structurizer` mends this}}
    spirv.BranchConditional %which, ^left, ^right
  ^left:
    spirv.Return
  ^right:
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @f(%which: i1, %a: !spirv.ptr<f32, Workgroup>, %b: !spirv.ptr<f32, Workgroup>) "None" {
    // expected-error @+1 {{needs the capability VariablePointers}}
    %either = spirv.Select %which, %a, %b : i1, !spirv.ptr<f32, Workgroup>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{`--spirv-legalize-types` mends this}}
  spirv.func @f(%odd: i24) "None" {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @f(%a: i32) "None" {
    // expected-error @+1 {{is no instruction of SPIR-V}}
    %sum = arith.addi %a, %a : i32
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @f() -> !spirv.array<2000000000 x i32> "None" {
    %ones = spirv.Constant dense<1> : tensor<2000000000xi32> : !spirv.array<2000000000 x i32>
    // expected-error @+1 {{has a constant of 2000000000 elements}}
    spirv.ReturnValue %ones : !spirv.array<2000000000 x i32>
  }
}
