// One dense layer, halved, with the clutter that an exporter leaves.
func.func @model(%x: tensor<2x3xf32>, %weights: tensor<2x3xf32>, %bias: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %one = nn.splat 1.0 : f32 to tensor<2x3xf32>
  %scaled = nn.mul %one, %x : tensor<2x3xf32>
  %columns = nn.transpose %weights : tensor<2x3xf32>
  %product = nn.matmul %scaled, %columns : tensor<2x3xf32>, tensor<3x2xf32> -> tensor<2x2xf32>
  %sum = nn.add %bias, %product : tensor<2x2xf32>
  %flipped = nn.transpose %sum : tensor<2x2xf32>
  %active = nn.relu %flipped : tensor<2x2xf32>
  %back = nn.transpose %active : tensor<2x2xf32>
  %half = nn.splat 0.5 : f32 to tensor<2x2xf32>
  %result = nn.mul %back, %half : tensor<2x2xf32>
  return %result : tensor<2x2xf32>
}
