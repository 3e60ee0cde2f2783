// The loop carries no allocation on, so this compiles.
gpu.module @m {
  gpu.func @k(%m: memref<1xi32>, %n: index, %c: i1) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %v = arith.constant 7 : i32
    scf.for %i = %c0 to %n step %c1 {
      %t = memref.alloca() : memref<1xi32>
      %to = arith.select %c, %t, %m : memref<1xi32>
      memref.store %v, %to[%c0] : memref<1xi32>
    }
    gpu.return
  }
}
