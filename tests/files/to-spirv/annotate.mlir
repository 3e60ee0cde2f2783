// RUN: spirula-opt %s --spirv-attach-target="module=^a ver=v1.3 caps=Shader,Int8 exts=SPV_KHR_8bit_storage client_api=Vulkan vendor=AMD device_type=CPU device_id=3" | FileCheck %s
// RUN: spirula-opt %s --spirv-attach-target --spirv-attach-target | FileCheck %s --check-prefix=ONCE
// RUN: not spirula-opt %s --spirv-attach-target=caps=Shadr 2>&1 | FileCheck %s --check-prefix=TYPO
// RUN: spirula-opt %s --map-memref-spirv-storage-class | FileCheck %s --check-prefix=VULKAN
// RUN: not spirula-opt %s --map-memref-spirv-storage-class=client-api=opencl 2>&1 | FileCheck %s --check-prefix=OPENCL

// CHECK: @a [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int8], [SPV_KHR_8bit_storage]>, api=Vulkan, AMD:CPU:3, #spirv.resource_limits<>>] {
// CHECK: gpu.module @b {
// ONCE: gpu.module @b [#spirv.target_env<#spirv.vce<v1.0, [], []>, #spirv.resource_limits<>>] {
// TYPO: pass `spirv-attach-target`:
gpu.module @a {}
gpu.module @b {}

// VULKAN: @spaces(%{{.*}}: memref<f32, #spirv.storage_class<StorageBuffer>>, %{{.*}}: memref<*xf32, #spirv.storage_class<Workgroup>>)
// VULKAN-NEXT: memref<f32, #spirv.storage_class<Input>>
// VULKAN-NEXT: memref<f32, #spirv.storage_class<Workgroup>>
// OPENCL: 'memref.alloc' op failed to legalize memory space of 'memref<f32, 9>'
func.func @spaces(%a: memref<f32>, %b: memref<*xf32, 3>) {
  %c = memref.alloc() : memref<f32, 9>
  %d = memref.alloc() : memref<f32, #gpu.address_space<workgroup>>
  return
}
