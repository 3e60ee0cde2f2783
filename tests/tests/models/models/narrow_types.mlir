// Products of narrow numbers with wider sums. Those of f16 can use cooperative matrices.
func.func @main(%a: tensor<$Mx$Kxf16>, %b: tensor<$Kx$Nxf16>, %c: tensor<$Mx$Nxf32>, %p: tensor<$Mx$Kxi8>,
                %q: tensor<$Kx$Nxi8>, %r: tensor<$Mx$Nxi64>) -> (tensor<$Mx$Nxf32>, tensor<$Mx$Nxi64>, tensor<$Mx$Kxbf16>) {
  %floats = linalg.matmul ins(%a, %b : tensor<$Mx$Kxf16>, tensor<$Kx$Nxf16>) outs(%c : tensor<$Mx$Nxf32>) -> tensor<$Mx$Nxf32>
  %ints = linalg.matmul ins(%p, %q : tensor<$Mx$Kxi8>, tensor<$Kx$Nxi8>) outs(%r : tensor<$Mx$Nxi64>) -> tensor<$Mx$Nxi64>
  %wide = arith.extf %a : tensor<$Mx$Kxf16> to tensor<$Mx$Kxf32>
  %rounded = arith.truncf %wide : tensor<$Mx$Kxf32> to tensor<$Mx$Kxbf16>
  return %floats, %ints, %rounded : tensor<$Mx$Nxf32>, tensor<$Mx$Nxi64>, tensor<$Mx$Kxbf16>
}
