// A target that can only store bytes can store a constant one.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, StorageBuffer8BitAccess], []>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @k(%m: memref<4xi8>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      %c0 = arith.constant 0 : index
      %v = arith.constant 5 : i8
      memref.store %v, %m[%c0] : memref<4xi8>
      gpu.return
    }
  }
}
