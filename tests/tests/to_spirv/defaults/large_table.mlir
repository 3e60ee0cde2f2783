// The table is refused from its type alone.
gpu.module @m {
  memref.global "private" constant @t : memref<200000000xi32> = dense<7>
  gpu.func @k(%m: memref<?xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %i = gpu.thread_id x
    %t = memref.get_global @t : memref<200000000xi32>
    %r = memref.load %t[%i] : memref<200000000xi32>
    memref.store %r, %m[%i] : memref<?xi32>
    gpu.return
  }
}
