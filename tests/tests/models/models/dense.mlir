// A product with a transposed operand, a bias and an activation.
#all = affine_map<(i, j) -> (i, j)>
!out = tensor<$Mx$Nxf32>

func.func @main(%x: tensor<$Mx$Kxf32>, %w: tensor<$Nx$Kxf32>, %t: tensor<$Kx$Nxf32>, %bias: tensor<$Nxf32>, %c: !out) -> !out {
  %wt = linalg.transpose ins(%w : tensor<$Nx$Kxf32>) outs(%t : tensor<$Kx$Nxf32>) permutation = [1, 0]
  %product = linalg.matmul ins(%x, %wt : tensor<$Mx$Kxf32>, tensor<$Kx$Nxf32>) outs(%c : !out) -> !out
  %y = linalg.generic {indexing_maps = [#all, affine_map<(i, j) -> (j)>, #all], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : !out, tensor<$Nxf32>) outs(%c : !out) {
  ^bb0(%sum: f32, %b: f32, %old: f32):
    %biased = arith.addf %sum, %b : f32
    %active = math.tanh %biased : f32
    linalg.yield %active : f32
  } -> !out
  return %y : !out
}
