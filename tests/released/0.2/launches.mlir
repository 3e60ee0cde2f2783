module {
  func.func @main(%arg0: tensor<?x2xf32>) -> tensor<?x3xf32> {
    %cst = arith.constant dense<[[2.000000e+00, -1.000000e+00, -1.000000e+00], [0.000000e+00, 2.000000e+00, -2.000000e+00]]> : tensor<2x3xf32>
    %cst_0 = arith.constant dense<[0.000000e+00, 5.000000e-01, 5.000000e-01]> : tensor<3xf32>
    %c0 = arith.constant 0 : index
    %dim = tensor.dim %arg0, %c0 : tensor<?x2xf32>
    %c3 = arith.constant 3 : index
    %0 = arith.muli %dim, %c3 : index
    %c63 = arith.constant 63 : index
    %1 = arith.addi %0, %c63 : index
    %c64 = arith.constant 64 : index
    %2 = arith.divui %1, %c64 : index
    %c65535 = arith.constant 65535 : index
    %3 = arith.minsi %2, %c65535 : index
    %c65534 = arith.constant 65534 : index
    %4 = arith.addi %2, %c65534 : index
    %5 = arith.divui %4, %c65535 : index
    %6 = plan.launch "kernel_0" groups(%3, %5) iterations(%c0) push(%dim, %2) ins(%cst, %arg0, %cst_0 : tensor<2x3xf32>, tensor<?x2xf32>, tensor<3xf32>) sizes(%dim) {max_range = 134217728 : i64, shared_bytes = 0 : i64, workgroup_size = 64 : i64} -> tensor<?x3xf32>
    %7 = arith.addi %dim, %c63 : index
    %8 = arith.divui %7, %c64 : index
    %9 = arith.minsi %8, %c65535 : index
    %10 = arith.addi %8, %c65534 : index
    %11 = arith.divui %10, %c65535 : index
    %c4 = arith.constant 4 : index
    %12 = plan.launch "kernel_1" groups(%9, %11) iterations(%c4) push(%dim, %8) ins(%6 : tensor<?x3xf32>) sizes(%dim) {max_range = 134217728 : i64, shared_bytes = 0 : i64, workgroup_size = 64 : i64} -> tensor<?x3xf32>
    return %12 : tensor<?x3xf32>
  }
}

