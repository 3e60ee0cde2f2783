// One sum of all elements, which is split into chunks.
func.func @main(%x: tensor<$Mx$Kxi32>, %start: tensor<i32>) -> tensor<i32> {
  %sum = linalg.reduce { arith.addi } ins(%x : tensor<$Mx$Kxi32>) outs(%start : tensor<i32>) dimensions = [0, 1]
  return %sum : tensor<i32>
}
