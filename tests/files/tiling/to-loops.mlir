// RUN: spirula-opt %s --convert-linalg-to-loops | FileCheck %s --check-prefixes=CHECK,FOR
// RUN: spirula-opt %s --convert-linalg-to-parallel-loops | FileCheck %s --check-prefixes=CHECK,PARALLEL

// CHECK-LABEL: func.func @convolution
// FOR: scf.for %[[I:[a-z0-9]+]] =
// PARALLEL: scf.parallel (%[[I:[a-z0-9]+]]) =
// CHECK-NEXT: scf.for %[[K:[a-z0-9]+]] =
// CHECK-NEXT: %[[AT:.*]] = affine.apply {{.*}}(%[[I]], %[[K]])
// CHECK-NEXT: memref.load %arg0[%[[AT]]]
// CHECK-NEXT: memref.load %arg1[%[[K]]]
// CHECK-NEXT: memref.load %arg2[%[[I]]]
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: %[[SUM:.*]] = arith.addf
// CHECK-NEXT: memref.store %[[SUM]], %arg2[%[[I]]]
func.func @convolution(%input: memref<?xf32>, %filter: memref<3xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%input, %filter : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  return
}

// CHECK-LABEL: func.func @no_loops
// CHECK-NEXT: memref.store %arg0, %arg1[]
// CHECK-NEXT: linalg.fill
func.func @no_loops(%x: f32, %m: memref<f32>, %t: tensor<f32>) -> tensor<f32> {
  linalg.fill ins(%x : f32) outs(%m : memref<f32>)
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
