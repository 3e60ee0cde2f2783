// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan | FileCheck %s

// Vulkan lets push constants be indexed only by what is the same in all invocations.
// CHECK-LABEL: spirv.func @varying(
// CHECK: %[[COPY:.*]] = spirv.Variable
// CHECK-NOT: spirv.AccessChain {{.*}}PushConstant
// CHECK: spirv.AccessChain %[[COPY]]
// CHECK-NOT: spirv.AccessChain {{.*}}PushConstant
gpu.module @m {
  gpu.func @varying(%table: memref<8xi32, 7>, %out: memref<8xi32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %x = gpu.thread_id x
    %v = memref.load %table[%x] : memref<8xi32, 7>
    memref.store %v, %out[%x] : memref<8xi32>
    gpu.return
  }
}

// -----

// Several arguments share one block, and a constant index needs no copy.
// CHECK: !spirv.struct<(arg0: f32 [0], arg1: i64 [8], arg2: {{.*}} [16]), Block>
// CHECK: spirv.GlobalVariable @several_push_constants : {{.*}}, PushConstant>
// CHECK-NOT: spirv.Variable
gpu.module @m {
  gpu.func @several(%x: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), PushConstant>},
                    %n: i64 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), PushConstant>},
                    %at: memref<index, 7>, %out: memref<?xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %i = memref.load %at[] : memref<index, 7>
    memref.store %x, %out[%i] : memref<?xf32>
    gpu.return
  }
}
