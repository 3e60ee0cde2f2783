// What the general passes may do with structured ops.
// RUN: spirula-opt %s --cse --loop-invariant-code-motion | FileCheck %s

// Each index belongs to the op that it is in.
// CHECK-LABEL: @nested_indices
// CHECK:       linalg.index 0
// CHECK:       linalg.map
// CHECK:       linalg.index 0
func.func @nested_indices(%a: tensor<4xindex>) -> tensor<4xindex> {
  %0 = linalg.map outs(%a : tensor<4xindex>) (%outer: index) {
    %i = linalg.index 0 : index
    %1 = linalg.map outs(%a : tensor<4xindex>) (%inner: index) {
      %j = linalg.index 0 : index
      linalg.yield %j : index
    }
    %2 = tensor.extract %1[%i] : tensor<4xindex>
    linalg.yield %2 : index
  }
  return %0 : tensor<4xindex>
}

// CHECK-LABEL: @buffers_are_written
// CHECK-NEXT:  memref.load
// CHECK-NEXT:  linalg.fill
// CHECK-NEXT:  memref.load
func.func @buffers_are_written(%m: memref<f32>, %x: f32) -> (f32, f32) {
  %0 = memref.load %m[] : memref<f32>
  linalg.fill ins(%x : f32) outs(%m : memref<f32>)
  %1 = memref.load %m[] : memref<f32>
  return %0, %1 : f32, f32
}

// The loop may not run, and the index may be out of bounds.
// CHECK-LABEL: @only_safe_ops_are_hoisted
// CHECK-NEXT:  linalg.fill
// CHECK-NEXT:  scf.for
// CHECK-NEXT:  tensor.extract
func.func @only_safe_ops_are_hoisted(%t: tensor<4xf32>, %x: f32, %n: index) -> f32 {
  %0 = scf.for %i = %n to %n step %n iter_args(%y = %x) -> f32 {
    %1 = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
    %2 = tensor.extract %1[%n] : tensor<4xf32>
    scf.yield %2 : f32
  }
  return %0 : f32
}

// The custom syntax would lose a body that is not the implied one.
// CHECK-LABEL: @other_body
// CHECK-NEXT:  "linalg.exp"
func.func @other_body(%m: memref<f32>) {
  "linalg.exp"(%m, %m) <{operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }) : (memref<f32>, memref<f32>) -> ()
  return
}
