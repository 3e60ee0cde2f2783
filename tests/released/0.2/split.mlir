module {
  func.func @f(%arg0: i64, %arg1: i32, %arg2: i32, %arg3: i1, %arg4: f32) -> (i64, i32, i32, vector<2xf32>) {
    %0 = arith.extui %arg1 : i32 to i64
    %1 = arith.andi %arg0, %0 : i64
    %2 = arith.trunci %1 : i64 to i32
    %3 = arith.divui %2, %arg2 : i32
    %4 = arith.remui %2, %arg2 : i32
    %5 = scf.if %arg3 -> (i32) {
      scf.yield %3 : i32
    } else {
      scf.yield %arg1 : i32
    }
    %6 = vector.broadcast %arg4 : f32 to vector<2xf32>
    %7 = math.exp %6 : vector<2xf32>
    return %1, %4, %5, %7 : i64, i32, i32, vector<2xf32>
  }
}

