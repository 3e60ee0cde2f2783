module {
  func.func @main(%arg0: tensor<?x2xf32>) -> tensor<?x3xf32> {
    %cst = arith.constant dense<[[2.000000e+00, -1.000000e+00, -1.000000e+00], [0.000000e+00, 2.000000e+00, -2.000000e+00]]> : tensor<2x3xf32>
    %cst_0 = arith.constant dense<[0.000000e+00, 5.000000e-01, 5.000000e-01]> : tensor<3xf32>
    %c0 = arith.constant 0 : index
    %dim = tensor.dim %arg0, %c0 : tensor<?x2xf32>
    %0 = tensor.empty(%dim) : tensor<?x3xf32>
    %broadcasted = linalg.broadcast ins(%cst_0 : tensor<3xf32>) outs(%0 : tensor<?x3xf32>) dimensions = [0] 
    %1 = linalg.matmul ins(%arg0, %cst : tensor<?x2xf32>, tensor<2x3xf32>) outs(%broadcasted : tensor<?x3xf32>) -> tensor<?x3xf32>
    %2 = linalg.softmax dimension(1) ins(%1 : tensor<?x3xf32>) outs(%0 : tensor<?x3xf32>) -> tensor<?x3xf32>
    return %2 : tensor<?x3xf32>
  }
}

