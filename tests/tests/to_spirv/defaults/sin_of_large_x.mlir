// The sine is right for every finite argument.
gpu.module @m {
  gpu.func @k(%m: memref<1xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = memref.load %m[%c0] : memref<1xf32>
    %y = math.sin %x : f32
    memref.store %y, %m[%c0] : memref<1xf32>
    gpu.return
  }
}
