// Where nothing reads the old elements, an update needs neither a new buffer nor a copy.
// RUN: spirula-opt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" > %t
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=NONE < %t

// NONE-NOT: memref.alloc
// NONE-NOT: memref.copy
// NONE-NOT: tensor

// CHECK-LABEL: func.func @chain(%arg0: memref<4x4xf32>, %arg1: memref<4x4xf32>, %arg2: f32) -> memref<4x4xf32>
// CHECK-NEXT: linalg.fill ins(%arg2 : f32) outs(%arg1 :
// CHECK-NEXT: linalg.matmul ins(%arg0, %arg0 : {{.*}}) outs(%arg1 :
// CHECK-NEXT: linalg.exp ins(%arg1 : {{.*}}) outs(%arg1 :
// CHECK-NEXT: return %arg1
func.func @chain(%a: tensor<4x4xf32>, %out: tensor<4x4xf32>, %zero: f32) -> tensor<4x4xf32> {
  %0 = linalg.fill ins(%zero : f32) outs(%out : tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%0 : tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = linalg.exp ins(%1 : tensor<4x4xf32>) outs(%1 : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %2 : tensor<4x4xf32>
}

// CHECK-LABEL: func.func @tiles
// CHECK: scf.for {{.*}} iter_args(%[[WHOLE:.*]] = %arg0)
// CHECK-NEXT: %[[TILE:.*]] = memref.subview %[[WHOLE]]
// CHECK-NEXT: vector.transfer_write %arg3, %[[TILE]]
// CHECK-NEXT: scf.yield %[[WHOLE]]
func.func @tiles(%t: tensor<?xf32>, %n: index, %step: index, %v: vector<4xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %0 = scf.for %i = %c0 to %n step %step iter_args(%whole = %t) -> tensor<?xf32> {
    %tile = tensor.extract_slice %whole[%i] [%step] [1] : tensor<?xf32> to tensor<?xf32>
    %written = vector.transfer_write %v, %tile[%c0] : vector<4xf32>, tensor<?xf32>
    %next = tensor.insert_slice %written into %whole[%i] [%step] [1] : tensor<?xf32> into tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @rows
// CHECK-NEXT: scf.forall (%[[I:.*]]) in (8) {
// CHECK-NEXT: %[[ROW:.*]] = memref.subview %arg0[%[[I]], 0]
// CHECK-NEXT: linalg.fill {{.*}} outs(%[[ROW]] :
// CHECK-NEXT: }
// CHECK-NEXT: return %arg0
func.func @rows(%t: tensor<8x4xf32>, %x: f32) -> tensor<8x4xf32> {
  %0 = scf.forall (%i) in (8) shared_outs(%shared = %t) -> tensor<8x4xf32> {
    %row = tensor.extract_slice %shared[%i, 0] [1, 4] [1, 1] : tensor<8x4xf32> to tensor<4xf32>
    %filled = linalg.fill ins(%x : f32) outs(%row : tensor<4xf32>) -> tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %filled into %shared[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32>
    }
  }
  return %0 : tensor<8x4xf32>
}

// The read in the other branch cannot follow the write.
// CHECK-LABEL: func.func @branches
// CHECK: memref.store %arg2, %arg0
func.func @branches(%t: tensor<f32>, %c: i1, %x: f32) -> tensor<f32> {
  %0 = scf.if %c -> tensor<f32> {
    %1 = tensor.insert %x into %t[] : tensor<f32>
    scf.yield %1 : tensor<f32>
  } else {
    scf.yield %t : tensor<f32>
  }
  return %0 : tensor<f32>
}

func.func @only_reads(%t: tensor<f32>) -> f32 {
  %0 = tensor.extract %t[] : tensor<f32>
  return %0 : f32
}

// CHECK-LABEL: func.func @calls
// CHECK-NEXT: call @only_reads(%arg0)
// CHECK-NEXT: call @branches(%arg0,
func.func @calls(%t: tensor<f32>, %c: i1) -> tensor<f32> {
  %x = call @only_reads(%t) : (tensor<f32>) -> f32
  %0 = call @branches(%t, %c, %x) : (tensor<f32>, i1, f32) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func.func @between_buffers
// CHECK-NEXT: linalg.exp ins(%arg0 : {{.*}}) outs(%arg0 :
// CHECK-NEXT: return
func.func @between_buffers(%m: memref<4xf32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xf32> to tensor<4xf32>
  %0 = linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %0 in writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}
