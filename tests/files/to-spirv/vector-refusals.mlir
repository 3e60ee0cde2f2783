// The ops of vector that no kernel can hold are refused by name.
// RUN: spirula-opt %s --split-input-file --convert-vector-to-spirv --verify-diagnostics

func.func @f(%t: tensor<8xf32>, %i: index, %at: vector<2xi32>, %k: vector<2xi1>, %v: vector<2xf32>) -> vector<2xf32> {
  // expected-error@+1 {{Vulkan has no tensors}}
  %0 = vector.gather %t[%i][%at], %k, %v : tensor<8xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  return %0 : vector<2xf32>
}

// -----

func.func @f(%k: vector<[2]xi1>, %v: vector<[2]xf32>) -> f32 {
  // expected-error@+1 {{Vulkan has no scalable vectors}}
  %0 = vector.mask %k { vector.reduction <add>, %v : vector<[2]xf32> into f32 } : vector<[2]xi1> -> f32
  return %0 : f32
}

// -----

func.func @f(%m: vector<64x64xf32>) -> vector<64x64xf32> {
  // expected-error@+2 {{failed to legalize operation 'vector.contract'}}
  // expected-note @unknown {{at most 65536 terms}}
  %0 = vector.contract {iterator_types = ["parallel", "parallel", "reduction"],
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
    %m, %m, %m : vector<64x64xf32>, vector<64x64xf32> into vector<64x64xf32>
  return %0 : vector<64x64xf32>
}

// -----

func.func @f(%m: memref<vector<2x4xf32>>, %i: index, %v: vector<4xf32>) {
  // expected-error@+1 {{only in an invocation's own memory}}
  %rows = vector.type_cast %m : memref<vector<2x4xf32>> to memref<2xvector<4xf32>>
  memref.store %v, %rows[%i] : memref<2xvector<4xf32>>
  return
}
