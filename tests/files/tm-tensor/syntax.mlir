// Each tm_tensor op prints as torch-mlir prints it.
// RUN: spirula-opt %s | diff - %S/syntax.expected
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.expected

!m = tensor<4x4xf32>
!v = tensor<4xf32>

func.func @f(%m: !m, %v: !v, %at: tensor<4x1xi32>, %buffer: memref<4xi32>) {
  %0:2 = tm_tensor.scan dimension(1) inclusive(false) ins(%m : !m) outs(%m, %v : !m, !v) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> !m, !v
  %1 = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false) ins(%m, %at : !m, tensor<4x1xi32>) outs(%m : !m) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  } -> !m
  tm_tensor.sort dimension(0) outs(%buffer : memref<4xi32>) {
  ^bb0(%a: i32, %b: i32):
    %less = arith.cmpi slt, %a, %b : i32
    tm_tensor.yield %less : i1
  }
  %2 = tm_tensor.attention {scale = 0.5 : f64} ins(%m, %m, %m : !m, !m, !m) outs(%m : !m) -> !m
  return
}
