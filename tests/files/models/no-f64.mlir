// A sum in f64 on a target without it gets one error, which names the remedy.
// RUN: spirula-opt %s --linalg-to-vulkan --target-env=vulkan1.3,-Float64 --verify-diagnostics
// RUN: spirula-opt %s --linalg-to-vulkan=narrow-f64 --target-env=vulkan1.3,-Float64 | FileCheck %s

// CHECK: spirv.FAdd {{.*}} : f32
func.func @main(%x: tensor<8xf64>, %start: tensor<f64>) -> tensor<f64> {
  // expected-error@+1 {{this sums in f64, and the target lacks Float64; `spirula-run --narrow-f64`}}
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<8xf64>) outs(%start : tensor<f64>) dimensions = [0]
  return %sum : tensor<f64>
}
