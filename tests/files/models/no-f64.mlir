// Arithmetic in f64 on a target without it gets one error, however often it is unrolled, which names the remedy.
// RUN: not spirula-opt %s --linalg-to-vulkan --target-env=vulkan1.3,-Float64 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: spirula-opt %s --linalg-to-vulkan=narrow-f64 --target-env=vulkan1.3,-Float64 | FileCheck %s

// REFUSED:      no-f64.mlir:15:10: error: failed to legalize operation 'arith.addf'
// REFUSED-NEXT:   linalg.reduce
// REFUSED-NEXT:   ^
// REFUSED-NEXT: note: {{.*}} the target lacks the capability Float64; the option narrow-f64 computes in f32 instead
// REFUSED-NEXT: note: {{[0-9]+}} more ops are left
// REFUSED-NOT:  error

// CHECK: spirv.FAdd {{.*}} : f32

func.func @main(%x: tensor<8xf64>, %start: tensor<f64>) -> tensor<f64> {
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<8xf64>) outs(%start : tensor<f64>) dimensions = [0]
  return %sum : tensor<f64>
}
