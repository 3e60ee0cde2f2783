// A padded convolution with a stride, a pooling, and a reshape.
func.func @main(%x: tensor<1x5x9x11xf32>, %filter: tensor<10x5x3x3xf32>, %c: tensor<1x10x5x6xf32>, %p: tensor<1x10x2x3xf32>)
    -> tensor<60xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %zero : f32
  } : tensor<1x5x9x11xf32> to tensor<1x5x11x13xf32>
  %features = linalg.conv_2d_nchw_fchw {strides = dense<2> : vector<2xi64>, dilations = dense<1> : vector<2xi64>}
      ins(%padded, %filter : tensor<1x5x11x13xf32>, tensor<10x5x3x3xf32>) outs(%c : tensor<1x10x5x6xf32>) -> tensor<1x10x5x6xf32>
  %window = tensor.empty() : tensor<2x2xf32>
  %pooled = linalg.pooling_nchw_max {strides = dense<2> : vector<2xi64>, dilations = dense<1> : vector<2xi64>}
      ins(%features, %window : tensor<1x10x5x6xf32>, tensor<2x2xf32>) outs(%p : tensor<1x10x2x3xf32>) -> tensor<1x10x2x3xf32>
  %flat = tensor.collapse_shape %pooled [[0, 1, 2, 3]] : tensor<1x10x2x3xf32> into tensor<60xf32>
  return %flat : tensor<60xf32>
}
