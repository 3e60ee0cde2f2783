// A sort that carries a second tensor along, a running sum, and a scatter whose updates meet.
!keys = tensor<$Mx$Kxi32>
!values = tensor<$Mx$Kxf32>

func.func @main(%keys: !keys, %values: !values, %start: tensor<$Mxi32>, %rows: tensor<$Kx3xi32>, %at: tensor<$Kx1xi32>,
                %table: tensor<4x3xi32>) -> (!keys, !values, !keys, tensor<4x3xi32>) {
  %sorted:2 = tm_tensor.sort dimension(1) outs(%keys, %values : !keys, !values) {
  ^bb0(%a: i32, %b: i32, %x: f32, %y: f32):
    %in_order = arith.cmpi sle, %a, %b : i32
    tm_tensor.yield %in_order : i1
  } -> !keys, !values
  %sums:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%keys : !keys) outs(%keys, %start : !keys, tensor<$Mxi32>) {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tm_tensor.yield %sum : i32
  } -> !keys, tensor<$Mxi32>
  %scattered = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%rows, %at : tensor<$Kx3xi32>, tensor<$Kx1xi32>) outs(%table : tensor<4x3xi32>) {
  ^bb0(%update: i32, %old: i32):
    %difference = arith.subi %update, %old : i32
    tm_tensor.yield %difference : i32
  } -> tensor<4x3xi32>
  return %sorted#0, %sorted#1, %sums#0, %scattered : !keys, !values, !keys, tensor<4x3xi32>
}
