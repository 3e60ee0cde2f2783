// What the verifiers of vector refuse.
// RUN: spirula-opt %s --split-input-file --verify-diagnostics

func.func @f(%v: vector<2x4xf32>) {
  // expected-error@+1 {{dimension mismatch (2 vs. 3)}}
  %0 = vector.broadcast %v : vector<2x4xf32> to vector<3x4xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error@+1 {{bitwidth of the minor 1-D vectors must be equal}}
  %0 = vector.bitcast %v : vector<2x4xf32> to vector<2x4xi8>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error@+1 {{expected position attribute #2 to be a non-negative integer}}
  %0 = vector.extract %v[0, 4] : f32 from vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>, %x: f32) {
  // expected-error@+1 {{the dimensions after the position}}
  %0 = vector.insert %x, %v[0] : f32 into vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error@+1 {{expected sum(offsets, sizes) dimension 0 to be confined}}
  %0 = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<2x4xf32> to vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error@+1 {{expected offsets of same size as destination vector rank}}
  %0 = vector.insert_strided_slice %v, %v {offsets = [0], strides = [1, 1]} : vector<2x4xf32> into vector<2x4xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{expected 2 elements, but has 1}}
  %0 = vector.from_elements %x : vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error@+1 {{different number of elements at source (8) and result (6)}}
  %0 = vector.shape_cast %v : vector<2x4xf32> to vector<6xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error@+1 {{mask index #2 out of range}}
  %0 = vector.shuffle %v, %v [3, 4] : vector<2x4xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error@+1 {{unsupported reduction type 'f32' for kind 'xor'}}
  %0 = vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%m: memref<8xf32, strided<[2]>>, %i: index) {
  // expected-error@+1 {{most minor memref dim must have unit stride}}
  %0 = vector.load %m[%i] : memref<8xf32, strided<[2]>>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %x: f32) {
  // expected-error@+1 {{requires 2 indices}}
  %0 = vector.transfer_read %m[%i], %x : memref<?x?xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %x: f32) {
  // expected-error@+1 {{found one dim used more than once}}
  %0 = vector.transfer_read %m[%i, %i], %x {permutation_map = affine_map<(i, j) -> (i, i)>} : memref<?x?xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%m: memref<?x?xf32>, %i: index, %x: f32, %v: vector<2x4xf32>) {
  // expected-error@+1 {{should not have broadcast dimensions}}
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(i, j) -> (0, i)>} : vector<2x4xf32>, memref<?x?xf32>
  return
}
