// Rules match, change and build operands by the names of their groups, and fold lists.
// RUN: spirula-opt %s --rules %S/Inputs/named.rules | FileCheck %s

// CHECK-LABEL: @changed
// CHECK: tensor.extract_slice %arg0[2, %arg1] [%arg2, 4] [1, %arg1]
func.func @changed(%t: tensor<8x8xf32>, %i: index, %n: index) -> tensor<?x4xf32> {
  %two = arith.constant 2 : index
  %0 = tensor.extract_slice %t[%two, %i] [%n, 4] [1, %i] : tensor<8x8xf32> to tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: @copied
// CHECK: tensor.extract_slice %arg0[%arg1] [3] [2] : tensor<8xf32> to tensor<3xf32>
func.func @copied(%t: tensor<8xf32>, %i: index) -> tensor<?xf32> {
  %0 = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %1 = tensor.extract_slice %0[%i] [3] [2] : tensor<?xf32> to tensor<3xf32>
  %2 = tensor.cast %1 : tensor<3xf32> to tensor<?xf32>
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: @optional
// CHECK:      vector.transfer_read %arg0[%arg1], %arg2 :
// CHECK-NEXT: vector.transfer_read %arg0[%arg1], %arg2, %arg3 :
func.func @optional(%m: memref<?xf32>, %i: index, %pad: f32, %mask: vector<4xi1>) -> (vector<4xf32>, vector<4xf32>) {
  %all = arith.constant dense<true> : vector<4xi1>
  %0 = vector.transfer_read %m[%i], %pad, %all : memref<?xf32>, vector<4xf32>
  %1 = vector.transfer_read %m[%i], %pad, %mask : memref<?xf32>, vector<4xf32>
  return %0, %1 : vector<4xf32>, vector<4xf32>
}

// CHECK-LABEL: @projected
// CHECK: %[[FOUR:.*]] = arith.constant 4 : index
// CHECK: return %arg1, %[[FOUR]]
func.func @projected(%t: tensor<8x8xf32>, %n: index) -> (index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %0 = tensor.extract_slice %t[0, 0] [%n, 4] [1, 1] : tensor<8x8xf32> to tensor<?x4xf32>
  %1 = tensor.dim %0, %zero : tensor<?x4xf32>
  %2 = tensor.dim %0, %one : tensor<?x4xf32>
  return %1, %2 : index, index
}

// CHECK-LABEL: @folded
// CHECK-NEXT: %[[SQUARE:.*]] = arith.muli %arg0, %arg0
// CHECK-NEXT: %[[FIRST:.*]] = arith.addi %[[SQUARE]], %arg2
// CHECK-NEXT: %[[PRODUCT:.*]] = arith.muli %[[FIRST]], %arg0
// CHECK-NEXT: %[[SECOND:.*]] = arith.addi %[[PRODUCT]], %arg1
// CHECK-NEXT: return %[[SECOND]]
func.func @folded(%x: i32, %a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : index
  %skipped = arith.constant 7 : i32
  %0 = tensor.from_elements %x, %a, %skipped, %b : tensor<4xi32>
  %1 = tensor.extract %0[%zero] : tensor<4xi32>
  return %1 : i32
}
