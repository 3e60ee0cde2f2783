module {
  func.func @f(%arg0: i32, %arg1: i32, %arg2: memref<?xi32>) -> (i32, i1, i1) {
    %c1_i32 = arith.constant 1 : i32
    %c3_i32 = arith.constant 3 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %dim = memref.dim %arg2, %c0 : memref<?xi32>
    %0 = scf.for %arg3 = %c0 to %dim step %c1 iter_args(%arg4 = %arg0) -> (i32) {
      %4 = memref.load %arg2[%arg3] : memref<?xi32>
      %5 = arith.shli %4, %c3_i32 : i32
      %6 = arith.shli %arg4, %c1_i32 : i32
      %7 = arith.xori %5, %6 : i32
      scf.yield %7 : i32
    }
    %1 = arith.cmpi slt, %arg1, %0 : i32
    %2 = arith.addi %0, %arg1 : i32
    %3 = arith.cmpi ult, %2, %0 : i32
    return %2, %1, %3 : i32, i1, i1
  }
}

