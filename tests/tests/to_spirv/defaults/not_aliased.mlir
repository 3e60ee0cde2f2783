// Two arguments at one binding are the same memory.
gpu.module @m {
 gpu.func @main(%a: memref<4xi32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}, %b: memref<4xi32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  memref.store %one, %a[%c0] : memref<4xi32>
  memref.store %two, %b[%c0] : memref<4xi32>
  %v = memref.load %a[%c0] : memref<4xi32>
  memref.store %v, %b[%c1] : memref<4xi32>
  gpu.return
 }
}
