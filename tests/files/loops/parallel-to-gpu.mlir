// RUN: spirula-opt %s --gpu-map-parallel-loops=mapping-policy=innermost-first | FileCheck %s --check-prefix=MAP
// RUN: spirula-opt %s --gpu-map-parallel-loops --convert-parallel-loops-to-gpu | FileCheck %s

// A tile may be cut short, so its invocations test their index.
// MAP-LABEL: @tiled
// MAP: processor = sequential
// MAP: processor = thread_y{{.*}}processor = thread_x
// MAP: processor = block_y{{.*}}processor = block_x
// CHECK-LABEL: @tiled
// CHECK: gpu.launch blocks(%[[BLOCK:[a-z0-9]*]], {{.*}} threads(%[[THREAD:[a-z0-9]*]],
// CHECK-NEXT: affine.apply #{{.*}}(%[[BLOCK]])[%c4, %c0]
// CHECK: %[[HEIGHT:.*]] = affine.min
// CHECK: %[[ROW:.*]] = affine.apply #{{.*}}(%[[THREAD]])[%c1, %c0]
// CHECK-NEXT: arith.cmpi slt, %[[ROW]], %[[HEIGHT]]
// CHECK-NEXT: scf.if
// CHECK: scf.for
// CHECK: } {note}
#tile = affine_map<(d0)[s0] -> (4, s0 - d0)>
func.func @tiled(%m: memref<?x?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %columns) step (%c4, %c1) {
    %height = affine.min #tile(%i)[%rows]
    %two = arith.constant 2 : index
    scf.parallel (%k, %l) = (%c0, %c0) to (%height, %two) step (%c1, %c1) {
      %row = arith.addi %i, %k : index
      scf.parallel (%s) = (%c0) to (%c4) step (%c1) {
        memref.store %x, %m[%row, %j] : memref<?x?xf32>
      }
    }
  } {note}
  return
}

// MAP-LABEL: @four
// MAP: processor = block_z{{.*}}block_y{{.*}}block_x{{.*}}sequential
// CHECK-LABEL: @four
// CHECK: gpu.launch
// CHECK: scf.for
func.func @four(%m: memref<?xf32>, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j, %k, %l) = (%c0, %c0, %c0, %c0) to (%n, %n, %n, %n) step (%c1, %c1, %c1, %c1) {
    memref.store %x, %m[%l] : memref<?xf32>
  }
  return
}

// Every invocation would repeat the store, so one invocation runs the inner loop.
// CHECK-LABEL: @sum
// CHECK: gpu.launch
// CHECK: scf.parallel {{.*}} init
func.func @sum(%m: memref<?xf32>, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %r = scf.parallel (%j) = (%c0) to (%n) step (%c1) init(%x) -> f32 {
      %y = memref.load %m[%j] : memref<?xf32>
      scf.reduce(%y : f32) {
      ^bb0(%a: f32, %b: f32):
        %s = arith.addf %a, %b : f32
        scf.reduce.return %s : f32
      }
    }
    memref.store %r, %m[%i] : memref<?xf32>
  }
  return
}
