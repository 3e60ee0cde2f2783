// RUN: spirula-opt %s --split-input-file --decorate-spirv-composite-type-layout | FileCheck %s
// What each kind of block gets.

// An array of descriptors has no stride.
// CHECK: !spirv.ptr<!spirv.array<4 x !spirv.struct<(i32 [0], !spirv.rtarray<vector<3xf32>, stride=16> [16]), Block>>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.array<4 x !spirv.struct<(i32, !spirv.rtarray<vector<3xf32>>)>, stride=64>, StorageBuffer>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// Offsets and strides that are given stay, even where other rules would have chosen otherwise.
// CHECK: (f32 [4], vector<2xf32> [8], !spirv.array<2 x f32, stride=32> [16]), Block>, PushConstant>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<(f32 [4], vector<2xf32> [8], !spirv.array<2 x f32, stride=32> [16])>, PushConstant>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// The order of a struct member goes to the matrices inside it.
// CHECK: (!spirv.struct<(!spirv.matrix<2 x vector<4xf32>> [0, RowMajor, MatrixStride=8])> [0], f32 [32]), Block>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.struct<(!spirv.matrix<2 x vector<4xf32>>)> [RowMajor], f32)>, StorageBuffer>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// A Block may not be nested.
// CHECK: @inner {{.*}}!spirv.ptr<!spirv.struct<(f32 [0]), Block>, StorageBuffer>
// CHECK: @outer {{.*}}!spirv.ptr<!spirv.struct<(!spirv.struct<(f32 [0])> [0]), Block>, StorageBuffer>
!block = !spirv.struct<(f32 [0]), Block>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @inner bind(0, 0) : !spirv.ptr<!block, StorageBuffer>
  spirv.GlobalVariable @outer bind(0, 1) : !spirv.ptr<!spirv.struct<(!block)>, StorageBuffer>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// A BufferBlock is std430.
// CHECK: (!spirv.array<2 x f32, stride=4> [0], f32 [8]), BufferBlock>, Uniform>
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.array<2 x f32>, f32), BufferBlock>, Uniform>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
