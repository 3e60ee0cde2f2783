// --fold-memref-alias-ops on vectors, which is right only where their lanes stay neighbours.
// RUN: spirula-opt %s --fold-memref-alias-ops | FileCheck %s

// CHECK-LABEL: @folded
// CHECK-NOT:     memref.subview
// CHECK:         vector.load %arg0[%arg1, %{{.*}}] : memref<8x8xf32>, vector<2xf32>
// CHECK-NOT:     memref.expand_shape
// CHECK:         %[[ROW:.*]] = affine.linearize_index [%arg1, %arg1] by (2, 4)
// CHECK-NEXT:    vector.maskedstore %arg0[%[[ROW]], %arg1]
func.func @folded(%m: memref<8x8xf32>, %i: index, %mask: vector<2xi1>) {
  %row = memref.subview %m[%i, 2] [1, 4] [1, 1] : memref<8x8xf32> to memref<4xf32, strided<[1], offset: ?>>
  %0 = vector.load %row[%i] : memref<4xf32, strided<[1], offset: ?>>, vector<2xf32>
  %split = memref.expand_shape %m [[0, 1], [2]] output_shape [2, 4, 8] : memref<8x8xf32> into memref<2x4x8xf32>
  vector.maskedstore %split[%i, %i, %i], %mask, %0 : memref<2x4x8xf32>, vector<2xi1>, vector<2xf32>
  return
}

// CHECK-LABEL: @kept
// CHECK:         vector.load %subview[
// CHECK:         vector.load %collapse_shape[
// CHECK:         vector.transfer_read %subview[
func.func @kept(%m: memref<8x8xf32>, %i: index, %pad: f32) -> (vector<2x2xf32>, vector<4xf32>, vector<4xf32>) {
  %even_rows = memref.subview %m[0, 0] [4, 4] [2, 1] : memref<8x8xf32> to memref<4x4xf32, strided<[16, 1]>>
  %0 = vector.load %even_rows[%i, %i] : memref<4x4xf32, strided<[16, 1]>>, vector<2x2xf32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<8x8xf32> into memref<64xf32>
  %1 = vector.load %flat[%i] : memref<64xf32>, vector<4xf32>
  %2 = vector.transfer_read %even_rows[%i, %i], %pad : memref<4x4xf32, strided<[16, 1]>>, vector<4xf32>
  return %0, %1, %2 : vector<2x2xf32>, vector<4xf32>, vector<4xf32>
}
