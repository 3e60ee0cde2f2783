// The size is that of the view, which the range of the buffer does not tell.
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @main(%kv: memref<2x?x4xf32, strided<[32, 4, 1]>>, %o: memref<1xindex>) kernel
        attributes {known_block_size = array<i32: 1, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = memref.dim %kv, %c1 : memref<2x?x4xf32, strided<[32, 4, 1]>>
      memref.store %n, %o[%c0] : memref<1xindex>
      gpu.return
    }
  }
}
