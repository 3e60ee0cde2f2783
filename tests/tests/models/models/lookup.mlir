// An embedding, which checks its indices.
func.func @main(%table: tensor<4x$Nxf32>, %ids: tensor<$Mxi64>, %out: tensor<$Mx$Nxf32>) -> tensor<$Mx$Nxf32> {
  %rows = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<$Mxi64>) outs(%out : tensor<$Mx$Nxf32>) {
  ^bb0(%id: i64, %old: f32):
    %row = arith.index_cast %id : i64 to index
    %count = arith.constant 4 : index
    %exists = arith.cmpi ult, %row, %count : index
    cf.assert %exists, "no such row"
    %column = linalg.index 1 : index
    %element = tensor.extract %table[%row, %column] : tensor<4x$Nxf32>
    linalg.yield %element : f32
  } -> tensor<$Mx$Nxf32>
  return %rows : tensor<$Mx$Nxf32>
}
