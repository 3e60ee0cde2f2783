// Passes see what memref, vector and gpu ops do to memory, and turn small local buffers into values.
// RUN: spirula-opt %s --sroa --mem2reg --cse | FileCheck %s

// CHECK-LABEL: func.func @unused
// CHECK-NEXT:    memref.store
// CHECK-NEXT:    memref.atomic_rmw
// CHECK-NEXT:    vector.transfer_write %{{.*}} memref<4xf32>
// CHECK-NEXT:    gpu.barrier
// CHECK-NEXT:    return
func.func @unused(%m: memref<4xf32>, %t: tensor<4xf32>, %i: index, %x: f32, %v: vector<4xf32>) {
  %0 = memref.load %m[%i] : memref<4xf32>
  %1 = memref.alloc() : memref<4xf32>
  memref.store %x, %m[%i] : memref<4xf32>
  %2 = memref.atomic_rmw addf %x, %m[%i] : (f32, memref<4xf32>) -> f32
  %3 = vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<4xf32>
  vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<4xf32>
  %4 = gpu.thread_id x
  gpu.barrier
  return
}

// CHECK-LABEL: func.func @promoted
// CHECK-SAME:    (%[[X:[a-z0-9]+]]: f32, %[[Y:[a-z0-9]+]]: f32)
// CHECK-NEXT:    return %[[Y]], %[[X]]
func.func @promoted(%x: f32, %y: f32) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<2x2xf32>
  memref.store %x, %m[%c0, %c1] : memref<2x2xf32>
  memref.store %y, %m[%c1, %c0] : memref<2x2xf32>
  %a = memref.load %m[%c1, %c0] : memref<2x2xf32>
  %b = memref.load %m[%c0, %c1] : memref<2x2xf32>
  return %a, %b : f32, f32
}

// CHECK-LABEL: func.func @indexed_at_run_time
// CHECK:         memref.alloca() : memref<2xf32>
// CHECK:         memref.load
func.func @indexed_at_run_time(%x: f32, %i: index) -> f32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<2xf32>
  memref.store %x, %m[%c0] : memref<2xf32>
  %a = memref.load %m[%i] : memref<2xf32>
  return %a : f32
}
