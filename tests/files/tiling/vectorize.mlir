// RUN: spirula-opt %s --linalg-tile=tile-sizes=4 --linalg-vectorize | FileCheck %s
// RUN: not spirula-opt %s --linalg-vectorize=require-all 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: spirula-opt %s --linalg-tile=tile-sizes=4 --linalg-vectorize --run quotients --args [8,9,10,11,12] [2,3,5,1,4] | FileCheck %s --check-prefix=RUNS

// CHECK-LABEL: func.func @matmul
// CHECK: vector.contract {{.*}} : vector<4x2xf32>, vector<3x2xf32> into vector<4x3xf32>
func.func @matmul(%a: memref<4x2xf32>, %b: memref<2x3xf32>, %c: memref<4x3xf32>) {
  linalg.matmul ins(%a, %b : memref<4x2xf32>, memref<2x3xf32>) outs(%c : memref<4x3xf32>)
  return
}

// The lanes past the end of the last tile divide by one, and are left out of the sum.
// CHECK-LABEL: func.func @quotients
// CHECK: %[[MASK:.*]] = vector.create_mask
// CHECK: arith.select %[[MASK]]
// CHECK: vector.mask %[[MASK]] { vector.multi_reduction <add>
// WHY: 'linalg.generic' op cannot be vectorized: a loop has no static bound
// RUNS: dense<23> : tensor<i32>
func.func @quotients(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<i32> {
  %zero = arith.constant dense<0> : tensor<i32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a, %b : tensor<?xi32>, tensor<?xi32>) outs(%zero : tensor<i32>) {
  ^bb0(%x: i32, %y: i32, %sum: i32):
    %1 = arith.divsi %x, %y : i32
    %2 = arith.addi %sum, %1 : i32
    linalg.yield %2 : i32
  } -> tensor<i32>
  return %0 : tensor<i32>
}
