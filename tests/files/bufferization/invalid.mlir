// RUN: spirula-opt %s --split-input-file --verify-diagnostics

func.func @sizes() {
  // expected-error @+1 {{expected 1 dynamic sizes}}
  %0 = bufferization.alloc_tensor() : tensor<?xf32>
  return
}

// -----

func.func @copy_with_sizes(%t: tensor<?xf32>, %n: index) {
  // expected-error @+1 {{dynamic sizes not needed when copying a tensor}}
  %0 = bufferization.alloc_tensor(%n) copy(%t) : tensor<?xf32>
  return
}

// -----

func.func @shape(%t: tensor<?xf32>) {
  // expected-error @+1 {{requires the same shape}}
  %0 = bufferization.to_buffer %t : tensor<?xf32> to memref<?x?xf32>
  return
}

// -----

func.func @not_writable(%t: tensor<2xf32>, %m: memref<2xf32>) {
  // expected-error @+1 {{'writable' must be specified if and only if the destination is of memref type}}
  bufferization.materialize_in_destination %t in %m : (tensor<2xf32>, memref<2xf32>) -> ()
  return
}

// -----

func.func @destination(%t: tensor<2xf32>, %d: tensor<3xf32>) {
  // expected-error @+1 {{source/destination shapes are incompatible}}
  %0 = bufferization.materialize_in_destination %t in %d : (tensor<2xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @conditions(%m: memref<2xf32>, %c: i1) {
  // expected-error @+1 {{must have the same number of conditions as memrefs to deallocate}}
  bufferization.dealloc (%m : memref<2xf32>) if (%c, %c)
  return
}
