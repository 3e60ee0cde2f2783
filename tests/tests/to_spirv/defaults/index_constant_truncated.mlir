// A minimum with INT64_MAX changes nothing.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @main(%a: memref<1xindex>, %o: memref<1xindex>) kernel
        attributes {known_block_size = array<i32: 1, 1, 1>} {
      %c0 = arith.constant 0 : index
      %end = arith.constant 9223372036854775807 : index
      %n = memref.load %a[%c0] : memref<1xindex>
      %r = arith.minsi %n, %end : index
      memref.store %r, %o[%c0] : memref<1xindex>
      gpu.return
    }
  }
}
