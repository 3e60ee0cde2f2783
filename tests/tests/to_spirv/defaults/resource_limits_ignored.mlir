// The workgroup and its memory are past the target's limits.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @main(%o: memref<1024xf32>) kernel
        attributes {known_block_size = array<i32: 1024, 4, 1>} {
      %t = gpu.thread_id x
      %s = memref.alloc() : memref<65536xf32, 3>
      %v = memref.load %s[%t] : memref<65536xf32, 3>
      memref.store %v, %o[%t] : memref<1024xf32>
      gpu.return
    }
  }
}
