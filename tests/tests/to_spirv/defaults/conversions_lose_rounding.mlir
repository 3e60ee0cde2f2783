// 16777217 rounds to 16777216 on its way through an f32.
gpu.module @m {
  gpu.func @k(%m: memref<i32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %a = memref.load %m[] : memref<i32>
    %b = arith.sitofp %a : i32 to f32
    %c = arith.fptosi %b : f32 to i32
    memref.store %c, %m[] : memref<i32>
    gpu.return
  }
}
