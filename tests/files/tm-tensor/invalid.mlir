// What the verifiers of tm_tensor refuse.
// RUN: spirula-opt %s --split-input-file --verify-diagnostics

func.func @f(%m: tensor<4x4xf32>, %w: tensor<5xf32>) {
  // expected-error@+1 {{incompatible input/accumulator shapes}}
  %0:2 = tm_tensor.scan dimension(0) inclusive(true) ins(%m : tensor<4x4xf32>) outs(%m, %w : tensor<4x4xf32>, tensor<5xf32>) { ^bb0(%a: f32, %c: f32): tm_tensor.yield %a : f32 } -> tensor<4x4xf32>, tensor<5xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{'tm_tensor.yield' of 'i1'}}
  %0 = tm_tensor.sort dimension(0) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %c: f32): tm_tensor.yield %a : f32 } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{expected 'dimension' to be in the range}}
  %0 = tm_tensor.sort dimension(1) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %c: f32): tm_tensor.yield %a : f32 } -> tensor<4xf32>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %at: tensor<3x1xi32>) {
  // expected-error@+1 {{an update for each row}}
  %0 = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%m, %at : tensor<4x4xf32>, tensor<3x1xi32>) outs(%m : tensor<4x4xf32>) { ^bb0(%a: f32, %c: f32): tm_tensor.yield %a : f32 } -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %t: tensor<2x2xf32>) {
  // expected-error@+1 {{head dimension mismatch}}
  %0 = tm_tensor.attention ins(%m, %t, %t : tensor<4x4xf32>, tensor<2x2xf32>, tensor<2x2xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
