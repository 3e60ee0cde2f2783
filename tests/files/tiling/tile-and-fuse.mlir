// RUN: spirula-opt %s --linalg-tile="tile-sizes=4,8,16 fuse loop-type=forall" | FileCheck %s
// RUN: spirula-opt %s --linalg-tile="tile-sizes=0,2,0,2 reorder-reductions" | FileCheck %s --check-prefix=REORDERED
// RUN: not spirula-opt %s --linalg-tile=tile-sizes=-1 2>&1 | FileCheck %s --check-prefix=SIZES
// SIZES: needs whole numbers as its `tile-sizes`

// CHECK-LABEL: func.func @layer
// CHECK-NOT: linalg
// CHECK: scf.forall ({{.*}}) = (0, 0) to (%{{.*}}, 16) step (4, 8) shared_outs(%[[SHARED:.*]] = %arg2)
// CHECK: affine.min
// CHECK-DAG: linalg.exp
// CHECK-DAG: %[[TILE:.*]] = tensor.extract_slice %[[SHARED]]
// CHECK-DAG: %[[ZEROS:.*]] = linalg.fill {{.*}} outs(%[[TILE]] : tensor<?x8xf32>)
// CHECK: scf.for {{.*}} iter_args(%{{.*}} = %[[ZEROS]])
// CHECK: linalg.matmul ins({{.*}} : tensor<?x16xf32>, tensor<16x8xf32>)
// CHECK: tensor.parallel_insert_slice
func.func @layer(%a: tensor<?x32xf32>, %b: tensor<32x16xf32>, %out: tensor<?x16xf32>, %zero: f32) -> tensor<?x16xf32> {
  %0 = linalg.exp ins(%a : tensor<?x32xf32>) outs(%a : tensor<?x32xf32>) -> tensor<?x32xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%out : tensor<?x16xf32>) -> tensor<?x16xf32>
  %2 = linalg.matmul ins(%0, %b : tensor<?x32xf32>, tensor<32x16xf32>) outs(%1 : tensor<?x16xf32>) -> tensor<?x16xf32>
  return %2 : tensor<?x16xf32>
}

// CHECK-LABEL: func.func @window
// CHECK: tensor.extract_slice %arg0[{{.*}}, 0] [6, 9] [1, 1]
// REORDERED-LABEL: func.func @window
// REORDERED: linalg.conv_2d ins({{.*}} : tensor<10x3xf32>, tensor<3x2xf32>)
func.func @window(%image: tensor<10x9xf32>, %filter: tensor<3x4xf32>, %out: tensor<8x6xf32>) -> tensor<8x6xf32> {
  %0 = linalg.conv_2d ins(%image, %filter : tensor<10x9xf32>, tensor<3x4xf32>) outs(%out : tensor<8x6xf32>) -> tensor<8x6xf32>
  return %0 : tensor<8x6xf32>
}
