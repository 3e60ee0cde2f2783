// RUN: spirula-opt %s --decorate-spirv-composite-type-layout | FileCheck %s
// Under std140 a column of two floats takes 16 bytes.

// CHECK: @params {{.*}}(f32 [0], !spirv.matrix<4 x vector<2xf32>> [16, ColMajor, MatrixStride=16], f32 [80]), Block>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @params bind(0, 1) : !spirv.ptr<!spirv.struct<(f32, !spirv.matrix<4 x vector<2xf32>>, f32)>, Uniform>
  spirv.func @main() "None" {
    %two = spirv.Constant 2 : i32
    %base = spirv.mlir.addressof @params : !spirv.ptr<!spirv.struct<(f32, !spirv.matrix<4 x vector<2xf32>>, f32)>, Uniform>
    %last = spirv.AccessChain %base[%two] : !spirv.ptr<!spirv.struct<(f32, !spirv.matrix<4 x vector<2xf32>>, f32)>, Uniform>, i32 -> !spirv.ptr<f32, Uniform>
    %v = spirv.Load "Uniform" %last : f32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
