// The entry point "j" is the only kernel of that name.
module attributes {gpu.container_module} {
  gpu.module @a { gpu.func @k(%o: memref<1xi32>) kernel attributes {known_block_size = array<i32: 1,1,1>} { %c0 = arith.constant 0 : index
   %v = arith.constant 1 : i32
   memref.store %v, %o[%c0] : memref<1xi32>
   gpu.return } }
  gpu.module @j { gpu.func @k(%o: memref<1xi32>) kernel attributes {known_block_size = array<i32: 1,1,1>} { %c0 = arith.constant 0 : index
   %v = arith.constant 2 : i32
   memref.store %v, %o[%c0] : memref<1xi32>
   gpu.return } }
  gpu.module @b { gpu.func @j(%o: memref<1xi32>) kernel attributes {known_block_size = array<i32: 1,1,1>} { %c0 = arith.constant 0 : index
   %v = arith.constant 3 : i32
   memref.store %v, %o[%c0] : memref<1xi32>
   gpu.return } }
}
