// RUN: spirula-opt %s --split-input-file --verify-diagnostics --decorate-spirv-composite-type-layout=rules=std140
// Rules that are asked for by name also hold for the offsets and strides that the input gives.

spirv.module Logical GLSL450 {
  // expected-error @+1 {{member 1 has ArrayStride 4, but std140 needs a multiple of 16}}
  spirv.GlobalVariable @u bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0], !spirv.array<4 x f32, stride=4> [4], vector<4xf32> [20])>, Uniform>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{member 1 has Offset 4, but std140 needs a multiple of 16}}
  spirv.GlobalVariable @u bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0], !spirv.array<4 x f32> [4])>, Uniform>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{member 0.1 has Offset 4, but std140 needs a multiple of 16}}
  spirv.GlobalVariable @s bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.struct<(f32 [0], vector<3xf32> [4])>)>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{member 0 has MatrixStride 8, but std140 needs a multiple of 16}}
  spirv.GlobalVariable @u bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.matrix<2 x vector<2xf32>> [0, ColMajor, MatrixStride=8 : i32])>, Uniform>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{member 1 at offset 4 lies in the padding that std140 puts after member 0}}
  spirv.GlobalVariable @u bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.struct<(f32 [0])> [0], f32 [4])>, Uniform>
}

// -----

spirv.module PhysicalStorageBuffer64 GLSL450 {
  spirv.func @f(%address: i64) "None" {
    // expected-error @+1 {{it has ArrayStride 4, but std140 needs a multiple of 16}}
    %p = spirv.ConvertUToPtr %address : i64 to !spirv.ptr<!spirv.array<4 x f32, stride=4>, PhysicalStorageBuffer>
    spirv.Return
  }
}

// -----

// Gaps, a wider stride and a scalar right after a vector of three all keep to the rules.
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @u bind(0, 0) : !spirv.ptr<!spirv.struct<(vector<3xf32> [16], f32 [28], !spirv.array<2 x f32, stride=32> [64], f32 [112])>, Uniform>
}
