// RUN: spirula-opt %s --decorate-spirv-composite-type-layout | FileCheck %s
// A struct that only an integer converted to a pointer reaches.

// CHECK: spirv.ConvertUToPtr {{.*}} to !spirv.ptr<!spirv.struct<(i32 [0], vector<2xi32> [8], i32 [16])>, PhysicalStorageBuffer>
!rec = !spirv.ptr<!spirv.struct<(i32, vector<2xi32>, i32)>, PhysicalStorageBuffer>
!push = !spirv.ptr<!spirv.struct<(i64)>, PushConstant>
spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.3, [Shader, Int64, PhysicalStorageBufferAddresses], [SPV_KHR_physical_storage_buffer]> {
  spirv.GlobalVariable @args : !push
  spirv.func @main() "None" {
    %c0 = spirv.Constant 0 : i32
    %c2 = spirv.Constant 2 : i32
    %args = spirv.mlir.addressof @args : !push
    %slot = spirv.AccessChain %args[%c0] : !push, i32 -> !spirv.ptr<i64, PushConstant>
    %addr = spirv.Load "PushConstant" %slot : i64
    %rec = spirv.ConvertUToPtr %addr : i64 to !rec
    %last = spirv.AccessChain %rec[%c2] : !rec, i32 -> !spirv.ptr<i32, PhysicalStorageBuffer>
    spirv.Store "PhysicalStorageBuffer" %last, %c2 ["Aligned", 4] : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
