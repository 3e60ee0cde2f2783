// A small tensor that depends only on constants is computed while compiling, but weights stay narrow and where they are.
// RUN: spirula-opt %s --model-fold-constants | FileCheck %s

// CHECK-DAG: arith.constant dense<[2.000000e+00, 3.000000e+00]> : tensor<2xf32>
// CHECK-DAG: arith.constant dense<[1.000000e+00, 5.000000e-01]> : tensor<2xf16>
// CHECK-NOT: math.sqrt
func.func @main() -> (tensor<2xf32>, tensor<2xf32>) {
  %variance = arith.constant dense<[4.0, 9.0]> : tensor<2xf32>
  %deviation = math.sqrt %variance : tensor<2xf32>
  %weights = arith.constant dense<[1.0, 0.5]> : tensor<2xf16>
  %wide = arith.extf %weights : tensor<2xf16> to tensor<2xf32>
  return %deviation, %wide : tensor<2xf32>, tensor<2xf32>
}
