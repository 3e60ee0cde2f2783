// What cannot be a program is refused at the op that is the cause.
// RUN: spirula-opt %s --linalg-to-vulkan --split-input-file --verify-diagnostics

func.func @main(%x: tensor<4xf32>, %n: tensor<i64>) -> tensor<?xf32> {
  %count = tensor.extract %n[] : tensor<i64>
  %size = arith.index_cast %count : i64 to index
  // expected-error@+1 {{has a size that depends on the elements of a tensor}}
  %part = tensor.extract_slice %x[0] [%size] [1] : tensor<4xf32> to tensor<?xf32>
  return %part : tensor<?xf32>
}

// -----

func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>, %first: i1) -> tensor<4xf32> {
  // expected-error@+1 {{has no control flow on tensors}}
  %chosen = scf.if %first -> tensor<4xf32> {
    scf.yield %x : tensor<4xf32>
  } else {
    scf.yield %y : tensor<4xf32>
  }
  return %chosen : tensor<4xf32>
}

// -----

// expected-error@+1 {{takes 'tensor<*xf32>', which is no ranked tensor of plain numbers}}
func.func @main(%x: tensor<*xf32>) {
  return
}

// -----

func.func @main(%x: f32) -> tensor<65536x65536xf32> {
  // expected-error@+1 {{gives more than the limit of 2147483647 elements}}
  %all = tensor.splat %x : tensor<65536x65536xf32>
  return %all : tensor<65536x65536xf32>
}

// -----

func.func @main() -> tensor<2xf32> {
  // expected-error@+1 {{names the resource 'weights', which the file lacks}}
  %weights = arith.constant dense_resource<weights> : tensor<2xf32>
  return %weights : tensor<2xf32>
}

// -----

!v = tensor<2xf32>
func.func @main(%x: tensor<2x2xf32>, %v: !v) -> !v {
  // expected-error@+1 {{computes one output from another that different loops index}}
  %both:2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>],
      iterator_types = ["reduction", "reduction"]} ins(%x : tensor<2x2xf32>) outs(%v, %v : !v, !v) {
  ^bb0(%own: f32, %row: f32, %column: f32):
    %sum = arith.addf %own, %column : f32
    linalg.yield %sum, %sum : f32, f32
  } -> (!v, !v)
  return %both#0 : !v
}
