// A tiny model: one dense layer and a softmax, for any number of rows. With Vulkan:
//
//   cargo run -p spirula-run -- examples/model/classifier.mlir --input=examples/model/points.npy
func.func @main(%points: tensor<?x2xf32>) -> tensor<?x3xf32> {
  %weights = arith.constant dense<[[2.0, -1.0, -1.0], [0.0, 2.0, -2.0]]> : tensor<2x3xf32>
  %bias = arith.constant dense<[0.0, 0.5, 0.5]> : tensor<3xf32>
  %first = arith.constant 0 : index
  %rows = tensor.dim %points, %first : tensor<?x2xf32>
  %empty = tensor.empty(%rows) : tensor<?x3xf32>
  %start = linalg.broadcast ins(%bias : tensor<3xf32>) outs(%empty : tensor<?x3xf32>) dimensions = [0]
  %scores = linalg.matmul ins(%points, %weights : tensor<?x2xf32>, tensor<2x3xf32>) outs(%start : tensor<?x3xf32>) -> tensor<?x3xf32>
  %shares = linalg.softmax dimension(1) ins(%scores : tensor<?x3xf32>) outs(%empty : tensor<?x3xf32>) -> tensor<?x3xf32>
  return %shares : tensor<?x3xf32>
}
