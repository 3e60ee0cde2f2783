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

// -----

func.func @f(%m: vector<2x4xf32>) {
  // expected-error@+1 {{duplicate position index: 0}}
  %0 = vector.transpose %m, [0, 0] : vector<2x4xf32> to vector<2x2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error@+1 {{double the width of the inputs}}
  %0 = vector.interleave %v, %v : vector<4xf32> -> vector<[8]xf32>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error@+1 {{has an even number of elements}}
  %0:2 = vector.deinterleave %v : vector<3xf32> -> vector<1xf32>
  return
}

// -----

func.func @f(%s: vector<[8]xf32>) {
  // expected-error@+1 {{position is a multiple of the result length}}
  %0 = vector.scalable.extract %s[2] : vector<4xf32> from vector<[8]xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>, %w: vector<2xf32>) {
  // expected-error@+1 {{at least one contracting dimension pair}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "parallel"]} %m, %v, %w : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>, %w: vector<2xf32>) {
  // expected-error@+1 {{indexing map 1 to be a projected permutation}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %m, %v, %w : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>, %w: vector<2xf32>) {
  // expected-error@+1 {{invalid contracting dimension map}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %m, %w, %w : vector<2x4xf32>, vector<2xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>, %w: vector<2xf32>) {
  // expected-error@+1 {{expected: 'vector<2xf32>'}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %m, %v, %v : vector<2x4xf32>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>, %w: vector<2xf32>) {
  // expected-error@+1 {{unsupported contraction type}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"], kind = #vector.kind<or>} %m, %v, %w : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>, %w: vector<2xf32>) {
  // expected-error@+1 {{unexpected iterator_type ("window")}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["window", "reduction"]} %m, %v, %w : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%s: vector<[2]xf32>, %v: vector<4xf32>) {
  // expected-error@+1 {{either both or only #2 operand dim to be scalable}}
  %0 = vector.outerproduct %s, %v : vector<[2]xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>, %w: vector<2xf32>) {
  // expected-error@+1 {{is incompatible with source type}}
  %0 = vector.multi_reduction <add>, %m, %v [1] : vector<2x4xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%m: vector<2x4xf32>, %v: vector<4xf32>, %w: vector<2xf32>) {
  // expected-error@+1 {{incompatible input/initial value shapes}}
  %0:2 = vector.scan <add>, %m, %w {inclusive = true, reduction_dim = 0} : vector<2x4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error@+1 {{an operand for each result vector dimension}}
  %0 = vector.create_mask %i : vector<2x4xi1>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{only supports 'none set' or 'all set' scalable dimensions}}
  %0 = vector.constant_mask [2] : vector<[4]xi1>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{expected all mask dim sizes to be zeros}}
  %0 = vector.constant_mask [0, 2] : vector<2x4xi1>
  return
}

// -----

func.func @f(%k: vector<2xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expects a 'vector<4xi1>' mask}}
  %0 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<2xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>, %x: f32) {
  // expected-error@+1 {{doesn't expect a passthru argument}}
  %0 = vector.mask %k, %x { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expects a MaskableOpInterface}}
  %0 = vector.mask %k { arith.addf %v, %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expects only one operation to mask}}
  %0 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32
    vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k: vector<2xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expected valueToStore shape to match mask shape}}
  vector.maskedstore %b[%i], %k, %v : memref<?xf32>, vector<2xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %at: vector<2xi32>, %k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{expected result dim to match indices dim}}
  %0 = vector.gather %b[%i][%at], %k, %v : memref<?xf32>, vector<2xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%b: memref<?xf32>, %i: index, %k: vector<[4]xi1>, %v: vector<[4]xf32>) {
  // expected-error@+1 {{requires a fixed-length mask}}
  vector.compressstore %b[%i], %k, %v : memref<?xf32>, vector<[4]xi1>, vector<[4]xf32>
  return
}

// -----

func.func @f(%b: memref<2x4xf32, strided<[8, 1]>>) {
  // expected-error@+1 {{operand to be a memref with identity layout}}
  %0 = vector.type_cast %b : memref<2x4xf32, strided<[8, 1]>> to memref<vector<2x4xf32>>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{are not set when printing strings}}
  vector.print %x : f32 str "x"
  return
}
