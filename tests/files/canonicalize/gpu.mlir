// RUN: spirula-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @barriers
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: return
func.func @barriers(%m: memref<f32>, %x: f32) {
  gpu.barrier
  gpu.barrier
  memref.store %x, %m[] : memref<f32>
  gpu.barrier
  return
}

// CHECK-LABEL: @waits
// CHECK-SAME: %[[TOKEN:.*]]: !gpu.async.token
// CHECK-NEXT: gpu.wait [%[[TOKEN]]]
// CHECK-NEXT: return
func.func @waits(%token: !gpu.async.token) {
  %empty = gpu.wait async
  %same = gpu.wait async [%token]
  gpu.wait [%empty, %same]
  gpu.wait [%empty]
  %unused = gpu.wait async [%token, %token]
  return
}

// CHECK-LABEL: @broadcasts
// CHECK-NEXT: %[[FIRST:.*]] = gpu.subgroup_broadcast
// CHECK-NEXT: return %[[FIRST]]
func.func @broadcasts(%x: f32, %lane: i32) -> f32 {
  %first = gpu.subgroup_broadcast %x, first_active_lane : f32
  %again = gpu.subgroup_broadcast %first, specific_lane %lane : f32
  return %again : f32
}

// CHECK-LABEL: @ids
// CHECK: %[[ZERO:.*]] = arith.constant 0 : index
// CHECK: gpu.launch blocks(%[[X:[a-z0-9]*]],
// CHECK-NEXT: gpu.printf "%d %d", %[[X]], %[[ZERO]]
// CHECK-NOT: gpu.launch
func.func @ids(%n: index) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %n, %sz = %n) {
    gpu.printf "%d %d", %bx, %tx : index, index
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    gpu.terminator
  }
  return
}

// CHECK-LABEL: @sizes
// CHECK-SAME: %{{.*}}: index, %[[COLUMNS:.*]]: index
// CHECK-NEXT: return %[[COLUMNS]]
func.func @sizes(%rows: index, %columns: index) -> index {
  %c2 = arith.constant 2 : index
  %m = gpu.alloc (%rows, %columns) : memref<?x4x?xf32>
  %size = memref.dim %m, %c2 : memref<?x4x?xf32>
  return %size : index
}

// The sizes of the last copy differ, which only the casts keep valid.
// CHECK-LABEL: @casts
// CHECK: gpu.memcpy {{.*}} : memref<4xf32>, memref<4xf32>
// CHECK: gpu.memset {{.*}} : memref<4xf32>, f32
// CHECK: gpu.memcpy {{.*}} : memref<?xf32>, memref<?xf32>
func.func @casts(%a: memref<4xf32>, %b: memref<4xf32>, %c: memref<5xf32>, %x: f32) {
  %to = memref.cast %a : memref<4xf32> to memref<?xf32>
  %from = memref.cast %b : memref<4xf32> to memref<?xf32>
  %longer = memref.cast %c : memref<5xf32> to memref<?xf32>
  gpu.memcpy %to, %from : memref<?xf32>, memref<?xf32>
  gpu.memset %to, %x : memref<?xf32>, f32
  gpu.memcpy %to, %longer : memref<?xf32>, memref<?xf32>
  return
}

// CHECK-LABEL: @copies
// CHECK-NOT: gpu.memcpy
// CHECK: gpu.dealloc async
// CHECK: gpu.memcpy
func.func @copies(%from: memref<4xf32>, %token: !gpu.async.token) -> memref<4xf32> {
  %a = gpu.alloc () : memref<4xf32>
  gpu.memcpy %a, %from : memref<4xf32>, memref<4xf32>
  gpu.dealloc %a : memref<4xf32>
  %b = gpu.alloc () : memref<4xf32>
  %copied = gpu.memcpy async [%token] %b, %from : memref<4xf32>, memref<4xf32>
  %freed = gpu.dealloc async [%copied] %b : memref<4xf32>
  %read = gpu.alloc () : memref<4xf32>
  gpu.memcpy %read, %from : memref<4xf32>, memref<4xf32>
  return %read : memref<4xf32>
}
