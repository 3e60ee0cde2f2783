// RUN: tensor_compiler %s --nn-simplify | FileCheck %s

// CHECK-LABEL: @cancel
// CHECK-NEXT: %[[SUM:.*]] = nn.add %arg0, %arg1
// CHECK-NEXT: %[[RELU:.*]] = nn.relu %[[SUM]]
// CHECK-NEXT: return %[[RELU]]
func.func @cancel(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = nn.transpose %x : tensor<2x3xf32>
  %1 = nn.transpose %y : tensor<2x3xf32>
  %2 = nn.add %0, %1 : tensor<3x2xf32>
  %3 = nn.relu %2 : tensor<3x2xf32>
  %4 = nn.transpose %3 : tensor<3x2xf32>
  %5 = nn.relu %4 : tensor<2x3xf32>
  return %5 : tensor<2x3xf32>
}

// CHECK-LABEL: @identities
// CHECK-NEXT: %[[ZERO:.*]] = nn.splat 0.000000e+00
// CHECK-NEXT: %[[SUM:.*]] = nn.add %arg0, %[[ZERO]]
// CHECK-NEXT: return %[[SUM]]
func.func @identities(%x: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %one = nn.splat 1.0 : f32 to tensor<1x1xf32>
  %negative_zero = nn.splat -0.0 : f32 to tensor<1x1xf32>
  %zero = nn.splat 0.0 : f32 to tensor<1x1xf32>
  %0 = nn.mul %one, %x : tensor<1x1xf32>
  %1 = nn.add %0, %negative_zero : tensor<1x1xf32>
  %2 = nn.add %1, %zero : tensor<1x1xf32>
  return %2 : tensor<1x1xf32>
}
