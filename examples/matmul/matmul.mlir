// c = a * b, in 8x8 tiles that each workgroup stages in its own memory.
!tile = memref<8x8xf32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @matmul(%a: memref<?x48xf32>, %b: memref<48x40xf32>, %c: memref<?x40xf32>)
      workgroup(%tile_a: !tile, %tile_b: !tile) kernel attributes {known_block_size = array<i32: 8, 8, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %zero = arith.constant 0.0 : f32
    %depth = memref.dim %a, %c1 : memref<?x48xf32>
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %column = gpu.global_id x
    %row = gpu.global_id y

    %total = scf.for %k = %c0 to %depth step %c8 iter_args(%sum = %zero) -> f32 {
      %kx = arith.addi %k, %x : index
      %ky = arith.addi %k, %y : index
      %from_a = memref.load %a[%row, %kx] : memref<?x48xf32>
      %from_b = memref.load %b[%ky, %column] : memref<48x40xf32>
      // The tile of b is transposed, so that a column of it is a vector.
      memref.store %from_a, %tile_a[%y, %x] : !tile
      memref.store %from_b, %tile_b[%x, %y] : !tile
      gpu.barrier
      %left = vector.load %tile_a[%y, %c0] : !tile, vector<8xf32>
      %right = vector.load %tile_b[%x, %c0] : !tile, vector<8xf32>
      %products = arith.mulf %left, %right : vector<8xf32>
      %next = vector.reduction <add>, %products, %sum : vector<8xf32> into f32
      gpu.barrier
      scf.yield %next : f32
    }
    memref.store %total, %c[%row, %column] : memref<?x40xf32>
    gpu.return
  }
}
