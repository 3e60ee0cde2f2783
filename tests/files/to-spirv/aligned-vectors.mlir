// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan | FileCheck %s

// The first buffer has scalar accesses too, so it has two variables. An offset that may be odd takes scalars.
// CHECK: @copy_arg_0 bind(0, 0) {non_writable} : {{.*}}rtarray<f32, stride=4>
// CHECK: @copy_arg_1 bind(0, 1) : {{.*}}array<32 x vector<4xf32>, stride=16>
// CHECK: bind(0, 0) {non_writable, spirv.name = "copy_arg_0"} : {{.*}}rtarray<vector<4xf32>, stride=16>
// CHECK: spirv.Load "StorageBuffer" {{.*}} : vector<4xf32>
// CHECK-COUNT-4: spirv.Load "StorageBuffer" {{.*}} : f32
// CHECK-COUNT-2: spirv.Store "StorageBuffer" {{.*}} : vector<4xf32>
// CHECK-NOT: spirv.Store
gpu.module @m {
  gpu.func @copy(%in: memref<?xf32> {llvm.noalias}, %out: memref<2x64xf32>) kernel
      attributes {known_block_size = array<i32: 16, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %id = gpu.thread_id x
    %at = arith.muli %id, %c4 : index
    %aligned = vector.load %in[%at] : memref<?xf32>, vector<4xf32>
    %anywhere = vector.load %in[%id] : memref<?xf32>, vector<4xf32>
    vector.store %aligned, %out[%c0, %at] : memref<2x64xf32>, vector<4xf32>
    vector.store %anywhere, %out[%c1, %at] : memref<2x64xf32>, vector<4xf32>
    gpu.return
  }
}

// -----

// Four bytes are a word, which needs no atomics on a target that cannot store a byte.
// CHECK-LABEL: spirv.func @bytes
// CHECK-NOT: spirv.Atomic
// CHECK: spirv.Store "StorageBuffer" {{.*}} : i32
// CHECK-NEXT: spirv.Return
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @bytes(%out: memref<8xi8>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c4 = arith.constant 4 : index
    %v = arith.constant dense<[1, 2, 3, 4]> : vector<4xi8>
    vector.store %v, %out[%c4] : memref<8xi8>, vector<4xi8>
    gpu.return
  }
}
