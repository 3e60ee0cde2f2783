// The last elements are read from a buffer of 6 bytes.
gpu.module @m {
  gpu.func @k(%a: memref<12xi4>, %b: memref<1xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c10 = arith.constant 10 : index
    %x = memref.load %a[%c10] : memref<12xi4>
    %y = arith.extui %x : i4 to i32
    memref.store %y, %b[%c0] : memref<1xi32>
    gpu.return
  }
}
