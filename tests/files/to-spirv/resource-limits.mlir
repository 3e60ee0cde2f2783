// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan --verify-diagnostics | FileCheck %s
// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan --target-env=vulkan1.3 --verify-diagnostics | FileCheck %s

// Exactly the default limits.
// CHECK: "LocalSize", 128, 1, 1
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformShuffle, GroupNonUniformClustered], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %shared = memref.alloc() : memref<4096xf32, 3>
    %t = gpu.thread_id x
    memref.store %x, %shared[%t] : memref<4096xf32, 3>
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %y, %valid = gpu.shuffle xor %x, %one, %width : f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}

// -----

// CHECK: "LocalSize", 512, 2, 1
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<max_compute_shared_memory_size = 32768, max_compute_workgroup_invocations = 1024, max_compute_workgroup_size = [512, 2, 1]>>] {
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 512, 2, 1>} {
    %shared = memref.alloc() : memref<8192xf32, 3>
    %t = gpu.thread_id x
    memref.store %x, %shared[%t] : memref<8192xf32, 3>
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  // expected-error @below {{has workgroups of 1024 along x, but the target's max_compute_workgroup_size is 128}}
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 1024, 4, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  // expected-error @below {{has workgroups of 128 along z, but the target's max_compute_workgroup_size is 64}}
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 128>} {
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  // expected-error @below {{has 256 invocations in a workgroup, but the target's max_compute_workgroup_invocations is 128}}
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 16, 16, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  // expected-error @below {{has 262144 bytes of workgroup memory, but the target's max_compute_shared_memory_size is 16384}}
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %shared = memref.alloc() : memref<65536xf32, 3>
    %t = gpu.thread_id x
    memref.store %x, %shared[%t] : memref<65536xf32, 3>
    gpu.return
  }
}

// -----

// The scratch memory of a reduction counts.
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  // expected-error @below {{has 16640 bytes of workgroup memory}}
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %shared = memref.alloc() : memref<4096xf32, 3>
    %t = gpu.thread_id x
    memref.store %x, %shared[%t] : memref<4096xf32, 3>
    %sum = gpu.all_reduce add %x {} : (f32) -> f32
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformShuffle, GroupNonUniformClustered], []>, #spirv.resource_limits<subgroup_size = 8>>] {
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    // expected-error @below {{spans 32 lanes, but the target's subgroup_size is 8}}
    %y, %valid = gpu.shuffle xor %x, %one, %width : f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformShuffle, GroupNonUniformClustered], []>, #spirv.resource_limits<subgroup_size = 64, min_subgroup_size = 32>>] {
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %one = arith.constant 1 : i32
    %width = arith.constant 64 : i32
    // expected-error @below {{spans 64 lanes, but the target's min_subgroup_size is 32}}
    %y, %valid = gpu.shuffle xor %x, %one, %width : f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}

// -----

// CHECK: "LocalSize", 64, 1, 1
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformShuffle, GroupNonUniformClustered], []>, #spirv.resource_limits<min_subgroup_size = 32, max_subgroup_size = 64>>] {
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1], subgroup_size = 64>} {
    %one = arith.constant 1 : i32
    %width = arith.constant 64 : i32
    %y, %valid = gpu.shuffle xor %x, %one, %width : f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<max_subgroup_size = 32>>] {
  // expected-error @below {{asks for subgroups of 64, but the target's max_subgroup_size is 32}}
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1], subgroup_size = 64>} {
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformShuffle, GroupNonUniformClustered], []>, #spirv.resource_limits<subgroup_size = 8>>] {
  gpu.func @k(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    // expected-error @below {{spans 16 lanes, but the target's subgroup_size is 8}}
    %y = gpu.subgroup_reduce add %x cluster(size = 4, stride = 4) : (f32) -> f32
    gpu.return
  }
}
