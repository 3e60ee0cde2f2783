// A quotient of a size that outgrows 32 bits, a loop whose end is before its start, a concatenation with a tensor that
// may be empty, and a product with a loop that only its initial value depends on.
func.func @main(%x: tensor<$Mxf32>, %cache: tensor<$Nx4096xf32>, %new: tensor<1x4096xf32>, %a: tensor<$Mx$Kxf32>,
                %b: tensor<$Kx8xf32>, %c: tensor<2x$Mx8xf32>) -> (tensor<6xi64>, f32, tensor<?x2xf32>, tensor<2x$Mx8xf32>) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %length = tensor.dim %x, %0 : tensor<$Mxf32>
  %quotients = tensor.generate {
  ^bb0(%i: index):
    %billion = arith.constant 1000000000 : i64
    %three = arith.constant 3 : i64
    %size = arith.index_cast %length : index to i64
    %large = arith.muli %size, %billion : i64
    %own = arith.index_cast %i : index to i64
    %divisor = arith.maxsi %own, %three : i64
    %quotient = arith.divsi %large, %divisor : i64
    tensor.yield %quotient : i64
  } : tensor<6xi64>

  %six = arith.constant 6 : index
  %nothing = arith.constant 0.0 : f32
  %tail = scf.for %i = %six to %length step %1 iter_args(%sum = %nothing) -> f32 {
    %element = tensor.extract %x[%i] : tensor<$Mxf32>
    %next = arith.addf %sum, %element : f32
    scf.yield %next : f32
  }

  %joined = tensor.concat dim(0) %cache, %new : (tensor<$Nx4096xf32>, tensor<1x4096xf32>) -> tensor<?x4096xf32>
  %rows = tensor.dim %joined, %0 : tensor<?x4096xf32>
  %ends = tensor.extract_slice %joined[0, 4094] [%rows, 2] [1, 1] : tensor<?x4096xf32> to tensor<?x2xf32>

  %products = linalg.generic {iterator_types = ["parallel", "parallel", "parallel", "reduction"],
      indexing_maps = [affine_map<(n, i, j, k) -> (i, k)>, affine_map<(n, i, j, k) -> (k, j)>, affine_map<(n, i, j, k) -> (n, i, j)>]}
      ins(%a, %b : tensor<$Mx$Kxf32>, tensor<$Kx8xf32>) outs(%c : tensor<2x$Mx8xf32>) {
  ^bb0(%left: f32, %right: f32, %sum: f32):
    %product = arith.mulf %left, %right : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<2x$Mx8xf32>
  return %quotients, %tail, %ends, %products : tensor<6xi64>, f32, tensor<?x2xf32>, tensor<2x$Mx8xf32>
}
