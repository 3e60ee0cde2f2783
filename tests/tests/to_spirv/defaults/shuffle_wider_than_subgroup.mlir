// The shuffle is wider than the target's subgroups.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformShuffle], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<subgroup_size = 8>>} {
  gpu.module @m {
    gpu.func @main(%a: memref<32xf32>, %o: memref<32xf32>) kernel
        attributes {known_block_size = array<i32: 32, 1, 1>} {
      %t = gpu.thread_id x
      %v = memref.load %a[%t] : memref<32xf32>
      %c16 = arith.constant 16 : i32
      %c32 = arith.constant 32 : i32
      %r, %ok = gpu.shuffle xor %v, %c16, %c32 : f32
      memref.store %r, %o[%t] : memref<32xf32>
      gpu.return
    }
  }
}
