// What the verifiers of tensor refuse.
// RUN: spirula-opt %s --split-input-file --verify-diagnostics

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{cast incompatible}}
  %0 = tensor.cast %v : tensor<4xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{cast incompatible}}
  %0 = tensor.bitcast %v : tensor<4xf32> to tensor<4xi16>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>) {
  // expected-error@+1 {{must equal reassociation group size}}
  %0 = tensor.collapse_shape %m [[0, 1]] : tensor<4x4xf32> into tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{expected output_shape to be [2, 2]}}
  %0 = tensor.expand_shape %v [[0, 1]] output_shape [1, 4] : tensor<4xf32> into tensor<2x2xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error@+1 {{expected the result to have the shape [9]}}
  %0 = tensor.concat dim(0) %v, %w : (tensor<4xf32>, tensor<5xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %t: tensor<2x2xf32>) {
  // expected-error@+1 {{size mismatch along non-concatenated dimension 1}}
  %0 = tensor.concat dim(0) %m, %t : (tensor<4x4xf32>, tensor<2x2xf32>) -> tensor<6x4xf32>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{incorrect number of dynamic sizes}}
  %0 = tensor.empty() : tensor<?xf32>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %n: index) {
  // expected-error@+1 {{incorrect number of indices}}
  %0 = tensor.extract %m[%n] : tensor<4x4xf32>
  return
}

// -----

func.func @f(%w: tensor<5xf32>) {
  // expected-error@+1 {{runs out-of-bounds}}
  %0 = tensor.extract_slice %w[2] [4] [1] : tensor<5xf32> to tensor<4xf32>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %v: tensor<4xf32>) {
  // expected-error@+1 {{expected the slice to have the shape [2, 4]}}
  %0 = tensor.insert_slice %v into %m[0, 0] [2, 4] [1, 1] : tensor<4xf32> into tensor<4x4xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{expected 4 elements, but found 1}}
  %0 = tensor.from_elements %x : tensor<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{to end with a 'tensor.yield' of 'f32'}}
  %0 = tensor.generate { ^bb0(%i: index): tensor.yield %i : index } : tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %x: f32) {
  // expected-error@+1 {{expected the result to have the shape [6]}}
  %0 = tensor.pad %v low[1] high[1] { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<4xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %ints: tensor<4xi32>) {
  // expected-error@+1 {{differs from the result's tensor rank}}
  %0 = tensor.reshape %v(%ints) : (tensor<4xf32>, tensor<4xi32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %at: tensor<3x1xi32>) {
  // expected-error@+1 {{expected the slices to have the shape}}
  %0 = tensor.gather %m[%at] gather_dims([0]) : (tensor<4x4xf32>, tensor<3x1xi32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{expects parent op 'scf.forall.in_parallel'}}
  tensor.parallel_insert_slice %v into %v[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  return
}
