// RUN: spirula-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @round_trips
// CHECK-SAME: %[[T:[a-z0-9]+]]: tensor<?xf32>, %[[M:[a-z0-9]+]]: memref<?xf32>
// CHECK: %[[CAST:.*]] = memref.cast %[[M]]
// CHECK-DAG: tensor.extract %[[T]]
// CHECK-DAG: tensor.dim %[[T]]
// CHECK-DAG: memref.dim %[[M]]
// CHECK: return %[[T]], %[[CAST]],
func.func @round_trips(%t: tensor<?xf32>, %m: memref<?xf32>, %i: index) -> (tensor<?xf32>, memref<?xf32, strided<[?], offset: ?>>, f32, index, index) {
  %0 = bufferization.to_buffer %t read_only : tensor<?xf32> to memref<?xf32>
  %1 = bufferization.to_tensor %0 : memref<?xf32> to tensor<?xf32>
  %2 = bufferization.to_tensor %m : memref<?xf32> to tensor<?xf32>
  %3 = bufferization.to_buffer %2 read_only : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %4 = memref.load %0[%i] : memref<?xf32>
  %5 = memref.dim %0, %i : memref<?xf32>
  %6 = tensor.dim %2, %i : tensor<?xf32>
  return %1, %3, %4, %5, %6 : tensor<?xf32>, memref<?xf32, strided<[?], offset: ?>>, f32, index, index
}

// CHECK-LABEL: func.func @written_between
// CHECK: bufferization.to_buffer
// CHECK: memref.store
// CHECK: bufferization.to_tensor
// CHECK: bufferization.to_tensor
// CHECK: memref.store
// CHECK: bufferization.to_buffer
func.func @written_between(%t: tensor<f32>, %m: memref<f32>, %x: f32) -> (tensor<f32>, memref<f32>) {
  %0 = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  memref.store %x, %0[] : memref<f32>
  %1 = bufferization.to_tensor %0 : memref<f32> to tensor<f32>
  %2 = bufferization.to_tensor %m : memref<f32> to tensor<f32>
  memref.store %x, %m[] : memref<f32>
  %3 = bufferization.to_buffer %2 read_only : tensor<f32> to memref<f32>
  return %1, %3 : tensor<f32>, memref<f32>
}

// CHECK-LABEL: func.func @allocations
// CHECK-SAME: %[[N:[a-z0-9]+]]: index
// CHECK: bufferization.alloc_tensor(%[[N]]) : tensor<4x?xf32>
// CHECK: return %{{.*}}, %[[N]]
func.func @allocations(%n: index) -> (tensor<?x?xf32>, index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %0 = bufferization.alloc_tensor(%c4, %n) : tensor<?x?xf32>
  %1 = bufferization.alloc_tensor() copy(%0) : tensor<?x?xf32>
  %2 = tensor.dim %1, %c1 : tensor<?x?xf32>
  return %0, %2 : tensor<?x?xf32>, index
}

// CHECK-LABEL: func.func @clones
// CHECK-SAME: %[[A:[a-z0-9]+]]: memref<2xf32>, %[[B:[a-z0-9]+]]: memref<2xf32>
// CHECK-NEXT: %[[KEPT:.*]] = bufferization.clone %[[B]]
// CHECK-NEXT: memref.copy %[[A]], %[[B]]
// CHECK-NEXT: memref.dealloc %[[B]]
// CHECK-NEXT: return %[[A]], %[[KEPT]]
func.func @clones(%a: memref<2xf32>, %b: memref<2xf32>) -> (memref<2xf32>, memref<?xf32>) {
  %0 = bufferization.clone %a : memref<2xf32> to memref<2xf32>
  memref.dealloc %a : memref<2xf32>
  %open = memref.cast %b : memref<2xf32> to memref<?xf32>
  %1 = bufferization.clone %open : memref<?xf32> to memref<?xf32>
  memref.copy %0, %b : memref<2xf32> to memref<2xf32>
  memref.dealloc %b : memref<2xf32>
  return %0, %1 : memref<2xf32>, memref<?xf32>
}

// CHECK-LABEL: func.func @deallocs
// CHECK: %[[FALSE:.*]] = arith.constant false
// CHECK-NEXT: %[[EITHER:.*]] = arith.ori
// CHECK-NEXT: %[[OWNS:.*]] = bufferization.dealloc (%arg0 : memref<f32>) if (%[[EITHER]]) retain (%arg1 : memref<f32>)
// CHECK-NEXT: return %[[OWNS]], %[[OWNS]], %[[FALSE]]
func.func @deallocs(%a: memref<f32>, %b: memref<f32>, %c: i1, %d: i1) -> (i1, i1, i1) {
  %false = arith.constant false
  %unused = memref.alloc() : memref<f32>
  %0:2 = bufferization.dealloc (%a, %unused, %a : memref<f32>, memref<f32>, memref<f32>) if (%c, %c, %d) retain (%b, %b : memref<f32>, memref<f32>)
  %1 = bufferization.dealloc (%b : memref<f32>) if (%false) retain (%a : memref<f32>)
  return %0#0, %0#1, %1 : i1, i1, i1
}
