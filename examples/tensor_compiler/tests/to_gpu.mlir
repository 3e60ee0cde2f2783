// RUN: tensor_compiler %s --split-input-file --verify-diagnostics --nn-to-gpu | FileCheck %s

// CHECK: gpu.func @flip(%[[IN:.*]]: memref<2x3xf32>, %[[OUT:.*]]: memref<3x2xf32>) kernel
// CHECK: %[[X:.*]] = nn.read %[[IN]]
// CHECK: %[[RESULT:.*]] = nn.transpose %[[X]]
// CHECK: %[[ROW:.*]] = gpu.global_id y
// CHECK: arith.cmpi ult, %[[ROW]], %c3
// CHECK: %[[COLUMN:.*]] = gpu.global_id x
// CHECK: scf.if
// CHECK-NEXT: %[[ELEMENT:.*]] = nn.element %[[RESULT]][%[[ROW]], %[[COLUMN]]]
// CHECK-NEXT: memref.store %[[ELEMENT]], %[[OUT]][%[[ROW]], %[[COLUMN]]]
func.func @flip(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = nn.transpose %x : tensor<2x3xf32>
  return %0 : tensor<3x2xf32>
}

// -----

// expected-error @below {{must be one block that takes matrices and returns one}}
func.func @scalar(%x: f32) -> f32 {
  return %x : f32
}
