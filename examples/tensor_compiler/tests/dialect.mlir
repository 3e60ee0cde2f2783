// RUN: tensor_compiler %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: nn.dense %arg0, %arg1, %arg2 relu : tensor<1x3xf32>, tensor<3x2xf32> -> tensor<1x2xf32>
func.func @layer(%x: tensor<1x3xf32>, %w: tensor<3x2xf32>, %b: tensor<1x2xf32>) {
  %0 = nn.dense %x, %w, %b relu : tensor<1x3xf32>, tensor<3x2xf32> -> tensor<1x2xf32>
  return
}

// -----

func.func @sizes(%x: tensor<2x3xf32>) {
  // expected-error @below {{cannot multiply 2x3 by 2x3 to give 2x3}}
  %0 = nn.matmul %x, %x : tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @rank(%x: tensor<2xf32>) {
  // expected-error @below {{must be a tensor of f32 with two known dimensions}}
  %0 = nn.relu %x : tensor<2xf32>
  return
}
