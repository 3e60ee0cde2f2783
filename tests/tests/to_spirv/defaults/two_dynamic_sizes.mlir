// Both sizes are push constants.
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @main(%a: memref<?x?xf32>) kernel
        attributes {known_block_size = array<i32: 1, 1, 1>} {
      %t = gpu.thread_id x
      %z = arith.constant 0.0 : f32
      memref.store %z, %a[%t, %t] : memref<?x?xf32>
      gpu.return
    }
  }
}
