// What the verifiers of linalg refuse.
// RUN: spirula-opt %s --split-input-file --verify-diagnostics

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{expected an indexing map for each of 2 operands}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %c: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error@+1 {{to be 5, but found 4}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%w : tensor<5xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %c: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error@+1 {{to be at least 6, but found 5}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i + 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%w : tensor<5xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %c: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error@+1 {{negative index}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i - 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%w : tensor<5xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %c: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error@+1 {{no operand gives the size of loop 1}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} ins(%w : tensor<5xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %c: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{expected block argument #0 to have the type 'f32'}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: i32, %c: f32): linalg.yield %c : f32 } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{expected 1 values, one for each output}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %c: f32): linalg.yield %a, %a : f32, f32 } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{unexpected iterator_type}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["window"]} ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %c: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %b: memref<4xf32>) {
  // expected-error@+1 {{pure tensor or buffer semantics}}
  linalg.copy ins(%v : tensor<4xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{expected 1 results}}
  linalg.copy ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>)
  return
}

// -----

func.func @f(%ints: tensor<4xi32>) {
  // expected-error@+1 {{cannot apply `exp` to 'i32'}}
  %0 = linalg.exp ins(%ints : tensor<4xi32>) outs(%ints : tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{expected 3 operands, of which the last is the output}}
  %0 = linalg.add ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>, %k: i32) {
  // expected-error@+1 {{to have the element type 'f32'}}
  %0 = linalg.fill ins(%k : i32) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>) {
  // expected-error@+1 {{no number twice}}
  %0 = linalg.transpose ins(%m : tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) permutation = [1, 1]
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %v: tensor<4xf32>) {
  // expected-error@+1 {{in the range [0, 2)}}
  %0 = linalg.broadcast ins(%v : tensor<4xf32>) outs(%m : tensor<4x4xf32>) dimensions = [2]
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %w: tensor<5xf32>) {
  // expected-error@+1 {{without the reduced dimensions}}
  %0 = linalg.reduce { arith.addf } ins(%m : tensor<4x4xf32>) outs(%w : tensor<5xf32>) dimensions = [0]
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %v: tensor<4xf32>) {
  // expected-error@+1 {{to keep the contracted dimension}}
  %0 = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>] ins(%v, %m : tensor<4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{without a contracted dimension}}
  %0 = linalg.contract indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>] ins(%v, %v : tensor<4xf32>, tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{expects parent op to be one of 'linalg.generic}}
  %0 = linalg.index 0 : index
  return
}

// -----

func.func @f(%w: tensor<5xf32>, %p: tensor<2x3xf32>) {
  // expected-error@+1 {{needs a padding_value}}
  %0 = linalg.pack %w inner_dims_pos = [0] inner_tiles = [3] into %p : tensor<5xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%m: tensor<4x4xf32>, %v: tensor<4xf32>) {
  // expected-error@+1 {{expected the packed side to have the shape [2, 2]}}
  %0 = linalg.unpack %m inner_dims_pos = [0] inner_tiles = [2] into %v : tensor<4x4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%v: tensor<4xf32>) {
  // expected-error@+1 {{expected 'dimension' to be in the range}}
  %0 = linalg.softmax dimension(1) ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}
