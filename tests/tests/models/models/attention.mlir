// Attention with a mask of truth values, and a softmax over scores that are minus infinity or NaN in places.
!scores = tensor<2x$Mx$Nxf32>

func.func @main(%q: tensor<2x$Mx$Kxf32>, %k: tensor<2x$Nx$Kxf32>, %v: tensor<2x$Nx3xf32>, %mask: tensor<2x$Mx$Nxi1>,
                %out: tensor<2x$Mx3xf32>, %s: !scores) -> (tensor<2x$Mx3xf32>, !scores) {
  %mixed = tm_tensor.attention ins(%q, %k, %v, %mask : tensor<2x$Mx$Kxf32>, tensor<2x$Nx$Kxf32>, tensor<2x$Nx3xf32>, tensor<2x$Mx$Nxi1>)
      outs(%out : tensor<2x$Mx3xf32>) -> tensor<2x$Mx3xf32>
  %masked = linalg.map ins(%s, %mask : !scores, tensor<2x$Mx$Nxi1>) outs(%s : !scores) (%score: f32, %keeps: i1, %old: f32) {
    %never = arith.constant 0xFF800000 : f32
    %own = arith.select %keeps, %score, %never : f32
    linalg.yield %own : f32
  }
  %shares = linalg.softmax dimension(2) ins(%masked : !scores) outs(%s : !scores) -> !scores
  return %mixed, %shares : tensor<2x$Mx3xf32>, !scores
}
