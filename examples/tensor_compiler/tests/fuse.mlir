// RUN: tensor_compiler %s --nn-fuse | FileCheck %s

!m = tensor<2x2xf32>

// CHECK-LABEL: @layer
// CHECK-NEXT: %[[LAYER:.*]] = nn.dense %arg0, %arg1, %arg2 relu
// CHECK-NEXT: return %[[LAYER]]
func.func @layer(%x: !m, %w: !m, %b: !m) -> !m {
  %0 = nn.matmul %x, %w : !m, !m -> !m
  %1 = nn.add %b, %0 : !m
  %2 = nn.relu %1 : !m
  return %2 : !m
}

// CHECK-LABEL: @shared_product
// CHECK-NOT: nn.dense
func.func @shared_product(%x: !m, %w: !m, %b: !m) -> (!m, !m) {
  %0 = nn.matmul %x, %w : !m, !m -> !m
  %1 = nn.add %0, %b : !m
  return %0, %1 : !m, !m
}
