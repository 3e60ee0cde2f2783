// What --lower-affine makes of the ops that the random programs leave out, and what it refuses.
// RUN: spirula-opt %s --split-input-file --lower-affine --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @transfers
// CHECK:         %[[NEXT:.*]] = arith.addi %arg3, %c1
// CHECK-NEXT:    %[[V:.*]] = vector.load %arg0[%[[NEXT]]]
// CHECK-NEXT:    vector.store %[[V]], %arg1[%arg3]
// CHECK-NEXT:    memref.prefetch %arg0[%arg3], write, locality<1>, data
// CHECK-NEXT:    memref.dma_start %arg0[%arg3], %arg1[%arg4], %arg4, %arg2[], %arg3, %arg3 :
// CHECK-NEXT:    memref.dma_wait %arg2[], %arg4
func.func @transfers(%a: memref<8xf32>, %b: memref<8xf32, 1>, %tag: memref<i32>, %i: index, %n: index) {
  %v = affine.vector_load %a[%i + 1] : memref<8xf32>, vector<2xf32>
  affine.vector_store %v, %b[%i] : memref<8xf32, 1>, vector<2xf32>
  affine.prefetch %a[%i], write, locality<1>, data : memref<8xf32>
  affine.dma_start %a[%i], %b[%n], %tag[], %n, %i, %i : memref<8xf32>, memref<8xf32, 1>, memref<i32>
  affine.dma_wait %tag[], %n : memref<i32>
  return
}

// CHECK-LABEL: @no_dimension
// CHECK:         %[[LEAST:.*]] = arith.constant 0xFF800000 : f32
// CHECK-NEXT:    scf.parallel (%{{.*}}) = (%c0) to (%c1) step (%{{.*}}) init (%[[LEAST]])
// CHECK:           arith.maximumf
func.func @no_dimension(%x: f32) -> f32 {
  %0 = affine.parallel () = () to () reduce ("maximumf") -> f32 { affine.yield %x : f32 }
  return %0 : f32
}

// -----

func.func @f(%n: index) {
  // expected-error@+1 {{a divisor is not positive}}
  %0 = affine.apply affine_map<(d) -> (d mod 0)>(%n)
  return
}

// -----

func.func @f(%m: memref<8xf32, strided<[2]>>) {
  // expected-error@+1 {{must have the stride 1}}
  %0 = affine.vector_load %m[0] : memref<8xf32, strided<[2]>>, vector<2xf32>
  return
}

// -----

func.func @f(%tag: memref<1x1xi32>, %n: index) {
  // expected-error@+1 {{needs an index for each dimension}}
  affine.dma_wait %tag[0], %n : memref<1x1xi32>
  return
}
