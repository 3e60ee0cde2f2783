// The size is exact, although the range of the buffer is rounded up to whole words.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @main(%a: memref<?xi8>, %o: memref<1xindex>) kernel
        attributes {known_block_size = array<i32: 1, 1, 1>} {
      %c0 = arith.constant 0 : index
      %n = memref.dim %a, %c0 : memref<?xi8>
      memref.store %n, %o[%c0] : memref<1xindex>
      gpu.return
    }
  }
}
