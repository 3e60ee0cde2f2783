// RUN: tensor_compiler %s --nn-to-loops | FileCheck %s

// CHECK-LABEL: @gram
// CHECK-SAME: (%[[X:.*]]: memref<2x3xf32>, %[[I:.*]]: index, %[[J:.*]]: index)
// CHECK: %[[SUM:.*]] = scf.for %[[K:.*]] = %c0 to %c3 step %c1
// CHECK-NEXT: memref.load %[[X]][%[[I]], %[[K]]]
// CHECK-NEXT: memref.load %[[X]][%[[J]], %[[K]]]
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.addf
// CHECK: arith.maxnumf %[[SUM]]
// CHECK-NOT: nn.
func.func @gram(%buffer: memref<2x3xf32>, %i: index, %j: index) -> f32 {
  %x = nn.read %buffer : memref<2x3xf32> to tensor<2x3xf32>
  %0 = nn.transpose %x : tensor<2x3xf32>
  %1 = nn.matmul %x, %0 : tensor<2x3xf32>, tensor<3x2xf32> -> tensor<2x2xf32>
  %2 = nn.relu %1 : tensor<2x2xf32>
  %3 = nn.element %2[%i, %j] : tensor<2x2xf32>
  return %3 : f32
}
