module {
  func.func @f(%arg0: i32, %arg1: i32, %arg2: i32, %arg3: i32, %arg4: i1, %arg5: f32) -> (i32, i32, i32, i32, vector<2xf32>) {
    %c0_i32 = arith.constant 0 : i32
    %0 = arith.andi %arg0, %arg2 : i32
    %1 = arith.andi %arg1, %c0_i32 : i32
    %2 = arith.divui %0, %arg3 : i32
    %3 = arith.muli %2, %arg3 : i32
    %4 = arith.subi %0, %3 : i32
    %5 = arith.select %arg4, %2, %arg2 : i32
    %6 = math.exp %arg5 : f32
    %7 = vector.broadcast %6 : f32 to vector<2xf32>
    return %0, %1, %4, %5, %7 : i32, i32, i32, i32, vector<2xf32>
  }
}

