// Each invocation reads its own entry, from a copy of the push constants.
gpu.module @m {
  gpu.func @k(%table: memref<8xi32, 7>, %out: memref<8xi32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %x = gpu.thread_id x
    %v = memref.load %table[%x] : memref<8xi32, 7>
    memref.store %v, %out[%x] : memref<8xi32>
    gpu.return
  }
}
