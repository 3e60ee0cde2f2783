// The greatest element of each row with its place, a sum of columns, and outputs that different loops index.
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
!x = tensor<$Mx$Kxf32>

func.func @main(%x: !x, %best: tensor<$Mxf32>, %at: tensor<$Mxi64>, %sums: tensor<$Kxf32>)
    -> (tensor<$Mxf32>, tensor<$Mxi64>, tensor<$Kxf32>, tensor<$Mxi64>) {
  %greatest:2 = linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : !x) outs(%best, %at : tensor<$Mxf32>, tensor<$Mxi64>) {
  ^bb0(%own: f32, %so_far: f32, %place: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %is_greater = arith.cmpf ogt, %own, %so_far : f32
    %value = arith.maximumf %own, %so_far : f32
    %new_place = arith.select %is_greater, %here, %place : i64
    linalg.yield %value, %new_place : f32, i64
  } -> (tensor<$Mxf32>, tensor<$Mxi64>)
  %apart:2 = linalg.generic {indexing_maps = [#all, #column, #row], iterator_types = ["reduction", "reduction"]}
      ins(%x : !x) outs(%sums, %at : tensor<$Kxf32>, tensor<$Mxi64>) {
  ^bb0(%own: f32, %sum: f32, %old: i64):
    %j = linalg.index 1 : index
    %last = arith.index_cast %j : index to i64
    %new_sum = arith.addf %sum, %own : f32
    linalg.yield %new_sum, %last : f32, i64
  } -> (tensor<$Kxf32>, tensor<$Mxi64>)
  return %greatest#0, %greatest#1, %apart#0, %apart#1 : tensor<$Mxf32>, tensor<$Mxi64>, tensor<$Kxf32>, tensor<$Mxi64>
}
