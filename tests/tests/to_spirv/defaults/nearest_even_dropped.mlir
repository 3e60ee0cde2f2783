// The stated rounding mode holds on every device.
gpu.module @m {
  gpu.func @k(%f: memref<f32>, %h: memref<f16>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %a = memref.load %f[] : memref<f32>
    %b = arith.truncf %a to_nearest_even : f32 to f16
    memref.store %b, %h[] : memref<f16>
    gpu.return
  }
}
