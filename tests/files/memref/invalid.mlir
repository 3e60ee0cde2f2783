// What the verifiers of memref refuse.
// RUN: spirula-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error@+1 {{dimension operand count does not equal}}
  %0 = memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{symbol operand count does not equal memref symbol count: expected 1, got 0}}
  %0 = memref.alloca() : memref<4xf32, strided<[?]>>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{attribute 'alignment' failed to satisfy constraint}}
  %0 = memref.alloc() {alignment = 3} : memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<8x4xf32>) {
  // expected-error@+1 {{alignment must be power of 2}}
  %0 = memref.assume_alignment %m, 12 : memref<8x4xf32>
  return
}

// -----

func.func @f(%m: memref<8x4xf32>, %i: index) {
  // expected-error@+1 {{incorrect number of indices for load, expected 2 but got 1}}
  %0 = memref.load %m[%i] : memref<8x4xf32>
  return
}

// -----

func.func @f(%m: memref<f32>, %x: f32) {
  // expected-error@+1 {{with kind 'addi' expects an integer type}}
  %0 = memref.atomic_rmw addi %x, %m[] : (f32, memref<f32>) -> f32
  return
}

// -----

func.func @f(%m: memref<8x4xf32>, %n: memref<?x5xf32>) {
  // expected-error@+1 {{requires the same shape}}
  memref.copy %m, %n : memref<8x4xf32> to memref<?x5xf32>
  return
}

// -----

func.func @f(%m: memref<8x4xf32>) {
  // expected-error@+1 {{are cast incompatible}}
  %0 = memref.cast %m : memref<8x4xf32> to memref<8x4xf32, strided<[5, 1]>>
  return
}

// -----

func.func @f(%m: memref<8x4xf32>) {
  // expected-error@+1 {{expected result type with sizes = [2] instead of [3]}}
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1] : memref<8x4xf32> to memref<3xf32>
  return
}

// -----

func.func @f(%m: memref<8x4xf32>) {
  // expected-error@+1 {{sizes [2, 2], strides [4, 1] and offset 5}}
  %0 = memref.subview %m[1, 1] [2, 2] [1, 1] : memref<8x4xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<8x4xf32>) {
  // expected-error@+1 {{slice along dimension 0 runs out-of-bounds: 8 >= 8}}
  %0 = memref.subview %m[0, 0] [9, 4] [1, 1] : memref<8x4xf32> to memref<9x4xf32>
  return
}

// -----

func.func @f(%m: memref<8x4xf32>) {
  // expected-error@+1 {{collapsed dim size (30) must equal reassociation group size (32)}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<8x4xf32> into memref<30xf32>
  return
}

// -----

func.func @f(%m: memref<2x2xf32, strided<[4, 1]>>) {
  // expected-error@+1 {{collapsing non-contiguous dims}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32, strided<[1]>>
  return
}

// -----

func.func @f(%m: memref<8x4xf32>) {
  // expected-error@+1 {{invalid output shape provided at pos 0}}
  %0 = memref.expand_shape %m [[0, 1], [2]] output_shape [4, 2, 4] : memref<8x4xf32> into memref<2x4x4xf32>
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{does not reference a valid global memref}}
  %0 = memref.get_global @f : memref<f32>
  return
}

// -----

memref.global @g : memref<i8>
func.func @f() {
  // expected-error@+1 {{does not match type 'memref<i8>' of the global memref @g}}
  %0 = memref.get_global @g : memref<f32>
  return
}

// -----

// expected-error@+1 {{type should be static shaped memref}}
memref.global @g : memref<?xi8>

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error@+1 {{missing dimension operand}}
  %0 = memref.realloc %m : memref<4xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<16xi8>, %n: index) {
  // expected-error@+1 {{incorrect number of size operands}}
  %0 = memref.view %m[%n][] : memref<16xi8> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  // expected-error@+1 {{is not equivalent to the canonical transposed input type}}
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>, %sizes: memref<3xi32>) {
  // expected-error@+1 {{length of shape operand differs}}
  %0 = memref.reshape %m(%sizes) : (memref<6xf32>, memref<3xi32>) -> memref<?x?xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error@+1 {{expected 4 results, but found 2}}
  %0:2 = memref.extract_strided_metadata %m : memref<6xf32> -> memref<f32>, index
  return
}

// -----

func.func @f(%m: memref<f32>) {
  %0 = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%old: f32):
    // expected-error@+1 {{only operations with no side effects}}
    %1 = memref.load %m[] : memref<f32>
    memref.atomic_yield %1 : f32
  }
  return
}

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error@+1 {{expected 1 tag indices}}
  memref.dma_start %m[%n], %m[%n], %n, %m[] : memref<4xf32>, memref<4xf32>, memref<4xf32>
  return
}
