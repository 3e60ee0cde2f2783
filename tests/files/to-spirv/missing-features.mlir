// RUN: not spirula-opt %s --split-input-file --gpu-to-vulkan 2>&1 | FileCheck %s

// CHECK: error: failed to legalize operation 'arith.mulf'
// CHECK: the target lacks the capability Float64; the option narrow-f64
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%x: f64, %out: memref<f64>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %square = arith.mulf %x, %x : f64
    memref.store %square, %out[] : memref<f64>
    gpu.return
  }
}

// -----

// CHECK: error: failed to legalize operation 'gpu.lane_id'
// CHECK: the target lacks the capability GroupNonUniform
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %lane = gpu.lane_id
    gpu.return
  }
}

// -----

// CHECK: error: failed to legalize operation 'gpu.shuffle'
// CHECK: the target lacks the capability GroupNonUniformShuffle
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%x: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %y, %valid = gpu.shuffle xor %x, %x, %x : i32
    gpu.return
  }
}

// -----

// CHECK: error: failed to legalize operation 'gpu.subgroup_reduce'
// CHECK: the target lacks the capability GroupNonUniformArithmetic
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>] {
  gpu.func @k(%x: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %y = gpu.subgroup_reduce add %x : (i32) -> i32
    gpu.return
  }
}

// -----

// CHECK: error: failed to legalize operation 'vector.broadcast'
// CHECK: Vulkan has no scalable vectors
gpu.module @m {
  gpu.func @k(%x: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %v = vector.broadcast %x : i32 to vector<[4]xi32>
    gpu.return
  }
}

// -----

// CHECK: error: failed to legalize operation 'arith.constant'
// CHECK: a vector may have at most 16384 lanes
gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %v = arith.constant dense<0> : vector<200x200xi32>
    gpu.return
  }
}

// -----

// CHECK: error: 'gpu.module' op cannot become a Vulkan shader: the target lacks the capability Shader
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

// CHECK: error: there is no kernel
func.func @host() {
  return
}
