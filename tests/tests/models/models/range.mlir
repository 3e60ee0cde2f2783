// Like torch.arange(0, rows, 0.75): a size and an assertion that are computed in floats.
func.func @main(%x: tensor<$Mxf32>) -> tensor<?xi32> {
  %first = arith.constant 0 : index
  %rows = tensor.dim %x, %first : tensor<$Mxf32>
  %count = arith.index_cast %rows : index to i64
  %end = arith.sitofp %count : i64 to f32
  %step = arith.constant 0.75 : f32
  %is_long = arith.cmpf uge, %end, %step : f32
  cf.assert %is_long, "the range is empty"
  %steps = arith.divf %end, %step : f32
  %whole = math.ceil %steps : f32
  %length = arith.fptoui %whole : f32 to i64
  %size = arith.index_cast %length : i64 to index
  %range = tensor.generate %size {
  ^bb0(%i: index):
    %number = arith.index_cast %i : index to i32
    tensor.yield %number : i32
  } : tensor<?xi32>
  return %range : tensor<?xi32>
}
