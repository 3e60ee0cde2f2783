#map = affine_map<(d0)[s0] -> (-d0 + s0, 4)>
#map1 = affine_map<(d0) -> (-d0 + 3, 2)>
#map2 = affine_map<(d0) -> (0, d0)>
#map3 = affine_map<(d0, d1) -> (d1, d0)>
#map4 = affine_map<(d0, d1, d2) -> (d0, d2)>
#map5 = affine_map<(d0, d1, d2) -> (d1, d2)>
#map6 = affine_map<(d0, d1, d2) -> (d0, d1)>
module {
  memref.global "private" constant @__constant_3xf32 : memref<3xf32> = dense<[0.000000e+00, 5.000000e-01, 5.000000e-01]> {alignment = 64 : i64}
  memref.global "private" constant @__constant_2x3xf32 : memref<2x3xf32> = dense<[[2.000000e+00, -1.000000e+00, -1.000000e+00], [0.000000e+00, 2.000000e+00, -2.000000e+00]]> {alignment = 64 : i64}
  func.func @main(%arg0: tensor<?x2xf32>) -> tensor<?x3xf32> {
    %c2 = arith.constant 2 : index
    %cst = arith.constant 0.000000e+00 : f32
    %c0 = arith.constant 0 : index
    %0 = bufferization.to_buffer %arg0 read_only : tensor<?x2xf32> to memref<?x2xf32, strided<[?, ?], offset: ?>>
    %1 = memref.get_global @__constant_2x3xf32 : memref<2x3xf32>
    %2 = memref.get_global @__constant_3xf32 : memref<3xf32>
    %dim = tensor.dim %arg0, %c0 : tensor<?x2xf32>
    %alloc = memref.alloc(%dim) {alignment = 64 : i64} : memref<?x3xf32>
    scf.forall (%arg1, %arg2) = (0, 0) to (%dim, 3) step (4, 2) {
      %4 = affine.min #map(%arg1)[%dim]
      %5 = affine.min #map1(%arg2)
      %subview = memref.subview %2[%arg2] [%5] [1] : memref<3xf32> to memref<?xf32, strided<[1], offset: ?>>
      %subview_2 = memref.subview %alloc[%arg1, %arg2] [%4, %5] [1, 1] : memref<?x3xf32> to memref<?x?xf32, strided<[3, 1], offset: ?>>
      %6 = vector.transfer_read %subview[%c0], %cst {in_bounds = [true, false], permutation_map = #map2} : memref<?xf32, strided<[1], offset: ?>>, vector<4x2xf32>
      vector.transfer_write %6, %subview_2[%c0, %c0] : vector<4x2xf32>, memref<?x?xf32, strided<[3, 1], offset: ?>>
    }
    %dim_0 = tensor.dim %arg0, %c0 : tensor<?x2xf32>
    scf.forall (%arg1, %arg2) = (0, 0) to (%dim_0, 3) step (4, 2) {
      %4 = affine.min #map(%arg1)[%dim_0]
      %5 = affine.min #map1(%arg2)
      %subview = memref.subview %0[%arg1, 0] [%4, 2] [1, 1] : memref<?x2xf32, strided<[?, ?], offset: ?>> to memref<?x2xf32, strided<[?, ?], offset: ?>>
      %subview_2 = memref.subview %1[0, %arg2] [2, %5] [1, 1] : memref<2x3xf32> to memref<2x?xf32, strided<[3, 1], offset: ?>>
      %subview_3 = memref.subview %alloc[%arg1, %arg2] [%4, %5] [1, 1] : memref<?x3xf32> to memref<?x?xf32, strided<[3, 1], offset: ?>>
      %6 = vector.create_mask %4, %5, %c2 : vector<4x2x2xi1>
      %7 = vector.transfer_read %subview_3[%c0, %c0], %cst : memref<?x?xf32, strided<[3, 1], offset: ?>>, vector<4x2xf32>
      %8 = vector.transfer_read %subview[%c0, %c0], %cst {in_bounds = [false, true]} : memref<?x2xf32, strided<[?, ?], offset: ?>>, vector<4x2xf32>
      %9 = vector.transfer_read %subview_2[%c0, %c0], %cst {in_bounds = [false, true], permutation_map = #map3} : memref<2x?xf32, strided<[3, 1], offset: ?>>, vector<2x2xf32>
      %10 = vector.mask %6 { vector.contract {indexing_maps = [#map4, #map5, #map6], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %8, %9, %7 : vector<4x2xf32>, vector<2x2xf32> into vector<4x2xf32> } : vector<4x2x2xi1> -> vector<4x2xf32>
      vector.transfer_write %10, %subview_3[%c0, %c0] : vector<4x2xf32>, memref<?x?xf32, strided<[3, 1], offset: ?>>
    }
    %alloc_1 = memref.alloc(%dim) {alignment = 64 : i64} : memref<?x3xf32>
    linalg.softmax dimension(1) ins(%alloc : memref<?x3xf32>) outs(%alloc_1 : memref<?x3xf32>)
    %3 = bufferization.to_tensor %alloc_1 : memref<?x3xf32> to tensor<?x3xf32>
    return %3 : tensor<?x3xf32>
  }
}

