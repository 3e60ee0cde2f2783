// RUN: spirula-opt %s --spirv-legalize-types | FileCheck %s

// When a copy is split, the load must not be MakePointerAvailable, nor the store MakePointerVisible.
// CHECK-NOT: Available
// CHECK:     spirv.Load {{.*}}["MakePointerVisible|NonPrivatePointer"]
// CHECK-NOT: MakePointerVisible
// CHECK:     spirv.Store {{.*}}["MakePointerAvailable|NonPrivatePointer"]
!a = !spirv.struct<(f32 [0], f32 [8])>
!b = !spirv.struct<(f32, f32)>
spirv.module Logical Vulkan requires #spirv.vce<v1.5, [Shader, VulkanMemoryModel], []> {
  spirv.GlobalVariable @g bind(0, 0) : !spirv.ptr<!spirv.struct<(!a [0]), Block>, StorageBuffer>
  spirv.GlobalVariable @w : !spirv.ptr<!b, Workgroup>
  spirv.func @main() "None" {
    %g = spirv.mlir.addressof @g : !spirv.ptr<!spirv.struct<(!a [0]), Block>, StorageBuffer>
    %w = spirv.mlir.addressof @w : !spirv.ptr<!b, Workgroup>
    %z = spirv.Constant 0 : i32
    %p = spirv.AccessChain %g[%z] : !spirv.ptr<!spirv.struct<(!a [0]), Block>, StorageBuffer>, i32 -> !spirv.ptr<!a, StorageBuffer>
    "spirv.CopyMemory"(%p, %w) {memory_access = #spirv.memory_access<MakePointerAvailable|MakePointerVisible|NonPrivatePointer>, available_scope = 2 : i32, visible_scope = 2 : i32} : (!spirv.ptr<!a, StorageBuffer>, !spirv.ptr<!b, Workgroup>) -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @g, @w
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
