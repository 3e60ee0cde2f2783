// What a pass builds for a masked op goes outside the mask.
// RUN: spirula-opt %s --fold-memref-alias-ops | FileCheck %s

// CHECK: %[[ROW:[a-z0-9]+]] = affine.apply
// CHECK: vector.mask %{{.*}} { vector.transfer_read %arg0[%[[ROW]], %{{.*}} : memref<8x8xi32>, vector<4xi32> }
func.func @through_subview(%m: memref<8x8xi32>, %i: index, %mask: vector<4xi1>, %pad: i32) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %view = memref.subview %m[%i, 2] [4, 4] [1, 1] : memref<8x8xi32> to memref<4x4xi32, strided<[8, 1], offset: ?>>
  %0 = vector.mask %mask { vector.transfer_read %view[%c1, %c0], %pad {in_bounds = [true]}
    : memref<4x4xi32, strided<[8, 1], offset: ?>>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  return %0 : vector<4xi32>
}
