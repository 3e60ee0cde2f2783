// RUN: spirula-opt %s --allow-unregistered-dialect --one-shot-bufferize=allow-unknown-ops | FileCheck %s
// RUN: not spirula-opt %s --allow-unregistered-dialect --one-shot-bufferize 2>&1 | FileCheck %s --check-prefix=REFUSED

// What an unknown op gives may not be written, and what it takes may be read at any later time.
// CHECK-LABEL: func.func @f(%arg0: f32) -> tensor<f32>
// CHECK-NEXT: %[[MADE:.*]] = "other.make"
// CHECK-NEXT: %[[BUFFER:.*]] = bufferization.to_buffer %[[MADE]] read_only : tensor<f32> to memref<f32, strided<[], offset: ?>>
// CHECK: memref.copy %[[BUFFER]], %[[FIRST:[a-z0-9_]+]]
// CHECK: %[[TAKEN:.*]] = bufferization.to_tensor %[[FIRST]]
// CHECK-NEXT: "other.take"(%[[TAKEN]], %[[MADE]])
// CHECK: memref.copy %[[FIRST]]
// REFUSED: error: 'other.make' op was not bufferized
func.func @f(%x: f32) -> tensor<f32> {
  %0 = "other.make"() : () -> tensor<f32>
  %1 = tensor.insert %x into %0[] : tensor<f32>
  "other.take"(%1, %0) : (tensor<f32>, tensor<f32>) -> ()
  %2 = tensor.insert %x into %1[] : tensor<f32>
  return %2 : tensor<f32>
}
