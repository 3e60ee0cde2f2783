// RUN: spirula-opt %s --decorate-spirv-composite-type-layout | FileCheck %s
// Vectors of three lie 16 bytes apart.

// CHECK: @mesh {{.*}}(!spirv.array<3 x vector<3xi32>, stride=16> [0], i32 [48]), Block>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @mesh bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.array<3 x vector<3xi32>>, i32)>, StorageBuffer>
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %mark = spirv.Constant 77 : i32
    %base = spirv.mlir.addressof @mesh : !spirv.ptr<!spirv.struct<(!spirv.array<3 x vector<3xi32>>, i32)>, StorageBuffer>
    %tail = spirv.AccessChain %base[%one] : !spirv.ptr<!spirv.struct<(!spirv.array<3 x vector<3xi32>>, i32)>, StorageBuffer>, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %tail, %mark : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
