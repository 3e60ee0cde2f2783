module {
  func.func @f(%arg0: i32, %arg1: i32, %arg2: memref<?xi32>) -> (i32, i1, i1) {
    %c0_i32 = arith.constant 0 : i32
    %c8_i32 = arith.constant 8 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %dim = memref.dim %arg2, %c0 : memref<?xi32>
    %0 = scf.for %arg3 = %c0 to %dim step %c1 iter_args(%arg4 = %arg0) -> (i32) {
      %3 = memref.load %arg2[%arg3] : memref<?xi32>
      %4 = arith.muli %3, %c8_i32 : i32
      %5 = arith.addi %arg4, %arg4 : i32
      %6 = arith.xori %4, %5 : i32
      scf.yield %6 : i32
    }
    %1 = arith.subi %0, %c0_i32 : i32
    %2 = arith.cmpi sgt, %1, %arg1 : i32
    %sum, %overflow = arith.addui_extended %1, %arg1 : i32, i1
    return %sum, %2, %overflow : i32, i1, i1
  }
}

