// What the reader and the verifiers of affine refuse.
// RUN: spirula-opt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<?xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error@+1 {{operand cannot be used as a dimension id}}
    %0 = affine.load %m[%i] : memref<?xf32>
  }
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 4 {
    // expected-error@+1 {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %i {}
  }
  return
}

// -----

func.func @f(%m: memref<?xindex>) {
  affine.for %i = 0 to 4 {
    %loaded = affine.load %m[0] : memref<?xindex>
    // expected-error@+1 {{operand cannot be used as a symbol}}
    affine.if affine_set<()[s] : (s >= 0)>()[%loaded] {}
  }
  return
}

// -----

// What pure ops make of symbols is a symbol, and so is the size of an allocation that was given one.
func.func @valid(%n: index) {
  affine.for %i = 0 to 4 {
    %zero = arith.constant 0 : index
    %sum = arith.addi %n, %n : index
    %m = memref.alloc(%sum) : memref<?xf32>
    %size = memref.dim %m, %zero : memref<?xf32>
    affine.for %j = %sum to %size {}
  }
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 4 {
    // expected-error@+1 {{dimensional operand cannot be used as a symbol}}
    %0 = affine.apply affine_map<()[s] -> (s)>()[%i]
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{mapping must produce one value}}
  %0 = affine.apply affine_map<(d) -> (d, d)>(%n)
  return
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{symbol operand count and affine map symbol count must match}}
  %0 = affine.min affine_map<(d)[s] -> (d, s)>(%n)
  return
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{operand count and affine map dimension and symbol count must match}}
  %0 = "affine.max"(%n) {map = affine_map<(a, b) -> (a, b)>} : (index) -> index
  return
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{multiple results requires 'min' prefix}}
  affine.for %i = 0 to affine_map<(d) -> (d, 4)>(%n) {}
  return
}

// -----

func.func @f(%x: f32) {
  %0 = affine.for %i = 0 to 4 iter_args(%a = %x) -> f32 {
    // expected-error@+1 {{types mismatch between yield op and its parent}}
    affine.yield %i : index
  }
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{must have an else block if defining values}}
  %0 = affine.if affine_set<() : (0 == 0)>() -> f32 { affine.yield %x : f32 }
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error@+1 {{result type cannot match reduction attribute}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("addf") -> i32 { affine.yield %x : i32 }
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{must all match}}
  affine.parallel (%i, %j) = (0) to (4, 4) {}
  return
}

// -----

func.func @f(%m: memref<4x4xf32>) {
  // expected-error@+1 {{affine map num results must equal memref rank}}
  %0 = affine.load %m[0] : memref<4x4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error@+1 {{same elemental type}}
  %0 = affine.vector_load %m[0] : memref<4xf32>, vector<4xi32>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{no basis element may be statically non-positive}}
  %0:2 = affine.delinearize_index %n into (0) : index, index
  return
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{should be passed an index for each basis element and up to one extra index}}
  %0 = affine.linearize_index [%n] by (2, 3) : index
  return
}
