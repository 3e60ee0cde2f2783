// A loop that runs zero times must give back its initial value.
// Right result: Words [0,9,0,0] give w[2] = 9; words [3,9,0,0] give w[2] = 72.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @main(%w: memref<4xi32, #spirv.storage_class<StorageBuffer>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %i0 = arith.constant 0 : index
      %i1 = arith.constant 1 : index
      %i2 = arith.constant 2 : index
      %raw = memref.load %w[%i0] : memref<4xi32, #spirv.storage_class<StorageBuffer>>
      %seed = memref.load %w[%i1] : memref<4xi32, #spirv.storage_class<StorageBuffer>>
      %count = arith.index_cast %raw : i32 to index
      %r = scf.for %i = %i0 to %count step %i1 iter_args(%v = %seed) -> i32 {
        %twice = arith.addi %v, %v : i32
        scf.yield %twice : i32
      }
      memref.store %r, %w[%i2] : memref<4xi32, #spirv.storage_class<StorageBuffer>>
      gpu.return
    }
  }
}
