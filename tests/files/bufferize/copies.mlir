// Each function needs a copy, and computes something else without it.
// RUN: spirula-opt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s

// CHECK: memref.global "private" constant @__constant_2xi32 : memref<2xi32> = dense<[1, 2]> {alignment = 64 : i64}

// CHECK-LABEL: func.func @constant
// CHECK: %[[GLOBAL:.*]] = memref.get_global @__constant_2xi32
// CHECK: %[[NEW:.*]] = memref.alloc() {alignment = 64 : i64} : memref<2xi32>
// CHECK-NEXT: memref.copy %[[GLOBAL]], %[[NEW]]
// CHECK-NEXT: memref.store %arg0, %[[NEW]]
func.func @constant(%x: i32, %i: index) -> tensor<2xi32> {
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %0 = tensor.insert %x into %t[%i] : tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: func.func @read_only_argument
// CHECK: memref.copy %arg0
func.func @read_only_argument(%t: tensor<2xi32> {bufferization.writable = false}, %x: i32, %i: index) -> tensor<2xi32> {
  %0 = tensor.insert %x into %t[%i] : tensor<2xi32>
  return %0 : tensor<2xi32>
}

// The old elements do not matter, so the new buffer starts blank.
// CHECK-LABEL: func.func @transposed_onto_itself
// CHECK-NEXT: %[[NEW:.*]] = memref.alloc
// CHECK-NEXT: linalg.transpose ins(%arg0 : {{.*}}) outs(%[[NEW]] :
func.func @transposed_onto_itself(%t: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %0 = linalg.transpose ins(%t : tensor<2x2xi32>) outs(%t : tensor<2x2xi32>) permutation = [1, 0]
  return %0 : tensor<2x2xi32>
}

// CHECK-LABEL: func.func @scratch_of_threads
// CHECK: scf.forall
// CHECK-NEXT: %[[OWN:.*]] = memref.alloc
// CHECK-NEXT: linalg.fill {{.*}} outs(%[[OWN]] :
func.func @scratch_of_threads(%t: tensor<4xindex>) -> tensor<4xindex> {
  %scratch = tensor.empty() : tensor<1xindex>
  %0 = scf.forall (%i) in (4) shared_outs(%shared = %t) -> tensor<4xindex> {
    %own = linalg.fill ins(%i : index) outs(%scratch : tensor<1xindex>) -> tensor<1xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %own into %shared[%i] [1] [1] : tensor<1xindex> into tensor<4xindex>
    }
  }
  return %0 : tensor<4xindex>
}

// CHECK-LABEL: func.func @buffer_changes
// CHECK: memref.copy %arg0, %[[KEPT:[a-z0-9_]+]]
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.load %[[KEPT]]
func.func @buffer_changes(%m: memref<i32>, %x: i32) -> i32 {
  %t = bufferization.to_tensor %m restrict : memref<i32> to tensor<i32>
  memref.store %x, %m[] : memref<i32>
  %0 = tensor.extract %t[] : tensor<i32>
  return %0 : i32
}

// CHECK-LABEL: func.func @not_contiguous
// CHECK: memref.copy %arg0, %[[DENSE:[a-z0-9_]+]]
// CHECK-NEXT: memref.collapse_shape %[[DENSE]]
func.func @not_contiguous(%t: tensor<2x2xi32>) -> tensor<4xi32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: func.func @recursion
// CHECK: memref.copy %arg0, %[[PASSED:[a-z0-9_]+]]
// CHECK-NEXT: memref.cast %[[PASSED]]
// CHECK-NEXT: call @recursion
func.func @recursion(%t: tensor<i32>) -> i32 {
  %0 = call @recursion(%t) : (tensor<i32>) -> i32
  %1 = tensor.extract %t[] : tensor<i32>
  %2 = tensor.insert %0 into %t[] : tensor<i32>
  return %1 : i32
}

// The two ranges overlap, which a `memref.copy` does not allow.
// CHECK-LABEL: func.func @shifted
// CHECK: memref.copy %arg0, %[[KEPT:[a-z0-9_]+]]
// CHECK-NEXT: memref.subview %[[KEPT]]
func.func @shifted(%m: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %head = tensor.extract_slice %t[0] [3] [1] : tensor<4xi32> to tensor<3xi32>
  %tail = memref.subview %m[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
  bufferization.materialize_in_destination %head in writable %tail : (tensor<3xi32>, memref<3xi32, strided<[1], offset: 1>>) -> ()
  return
}
