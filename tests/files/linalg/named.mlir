// Each named op has the maps, the iterators and the body that it has in MLIR.
// RUN: spirula-opt %s --linalg-generalize-named-ops | diff - %S/named.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | spirula-opt --linalg-generalize-named-ops | diff - %S/named.out

!o0 = memref<i32>
!i1 = memref<?xi8>
!o1 = memref<?xi32>
!i2 = memref<?x?xi8>
!o2 = memref<?x?xi32>
!i3 = memref<?x?x?xi8>
!o3 = memref<?x?x?xi32>
!i4 = memref<?x?x?x?xi8>
!o4 = memref<?x?x?x?xi32>
!i5 = memref<?x?x?x?x?xi8>
!o5 = memref<?x?x?x?x?xi32>
!i6 = memref<?x?x?x?x?x?xi8>
!o6 = memref<?x?x?x?x?x?xi32>
!f = memref<?xf32>

func.func @contractions(%i1: !i1, %i2: !i2, %i3: !i3, %i4: !i4, %i5: !i5, %i6: !i6,
    %o0: !o0, %o1: !o1, %o2: !o2, %o3: !o3, %o4: !o4, %o5: !o5, %o6: !o6, %z: i32) {
  linalg.matmul ins(%i2, %i2 : !i2, !i2) outs(%o2 : !o2)
  linalg.batch_matmul ins(%i3, %i3 : !i3, !i3) outs(%o3 : !o3)
  linalg.batch_reduce_matmul ins(%i3, %i3 : !i3, !i3) outs(%o2 : !o2)
  linalg.quantized_matmul ins(%i2, %i2, %z, %z : !i2, !i2, i32, i32) outs(%o2 : !o2)
  linalg.quantized_batch_matmul ins(%i3, %i3, %z, %z : !i3, !i3, i32, i32) outs(%o3 : !o3)
  linalg.mmt4d ins(%i4, %i4 : !i4, !i4) outs(%o4 : !o4)
  linalg.batch_mmt4d ins(%i5, %i5 : !i5, !i5) outs(%o5 : !o5)
  linalg.matvec ins(%i2, %i1 : !i2, !i1) outs(%o1 : !o1)
  linalg.vecmat ins(%i1, %i2 : !i1, !i2) outs(%o1 : !o1)
  linalg.batch_matvec ins(%i3, %i2 : !i3, !i2) outs(%o2 : !o2)
  linalg.batch_vecmat ins(%i2, %i3 : !i2, !i3) outs(%o2 : !o2)
  linalg.dot ins(%i1, %i1 : !i1, !i1) outs(%o0 : !o0)
  linalg.conv_1d ins(%i1, %i1 : !i1, !i1) outs(%o1 : !o1)
  linalg.conv_2d ins(%i2, %i2 : !i2, !i2) outs(%o2 : !o2)
  linalg.conv_3d ins(%i3, %i3 : !i3, !i3) outs(%o3 : !o3)
  linalg.conv_1d_nwc_wcf {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i3 : !i3, !i3) outs(%o3 : !o3)
  linalg.conv_1d_ncw_fcw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i3 : !i3, !i3) outs(%o3 : !o3)
  linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i4 : !i4, !i4) outs(%o4 : !o4)
  linalg.conv_2d_nhwc_hwcf_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i4, %z, %z : !i4, !i4, i32, i32) outs(%o4 : !o4)
  linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i4 : !i4, !i4) outs(%o4 : !o4)
  linalg.conv_2d_nhwc_fhwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i4, %z, %z : !i4, !i4, i32, i32) outs(%o4 : !o4)
  linalg.conv_2d_nchw_fchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i4 : !i4, !i4) outs(%o4 : !o4)
  linalg.conv_2d_nchw_fchw_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i4, %z, %z : !i4, !i4, i32, i32) outs(%o4 : !o4)
  linalg.conv_2d_ngchw_fgchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i5, %i5 : !i5, !i5) outs(%o5 : !o5)
  linalg.conv_2d_ngchw_gfchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i5, %i5 : !i5, !i5) outs(%o5 : !o5)
  linalg.conv_2d_ngchw_gfchw_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i5, %i5, %z, %z : !i5, !i5, i32, i32) outs(%o5 : !o5)
  linalg.conv_2d_nhwgc_gfhwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i5, %i5 : !i5, !i5) outs(%o5 : !o5)
  linalg.conv_2d_nhwgc_gfhwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i5, %i5, %z, %z : !i5, !i5, i32, i32) outs(%o5 : !o5)
  linalg.conv_3d_ndhwc_dhwcf {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%i5, %i5 : !i5, !i5) outs(%o5 : !o5)
  linalg.conv_3d_ndhwc_dhwcf_q {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%i5, %i5, %z, %z : !i5, !i5, i32, i32) outs(%o5 : !o5)
  linalg.conv_3d_ncdhw_fcdhw {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%i5, %i5 : !i5, !i5) outs(%o5 : !o5)
  linalg.depthwise_conv_1d_nwc_wc {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i2 : !i3, !i2) outs(%o3 : !o3)
  linalg.depthwise_conv_1d_ncw_cw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i2 : !i3, !i2) outs(%o3 : !o3)
  linalg.depthwise_conv_1d_nwc_wcm {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i3 : !i3, !i3) outs(%o4 : !o4)
  linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i3 : !i4, !i3) outs(%o4 : !o4)
  linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i3, %z, %z : !i4, !i3, i32, i32) outs(%o4 : !o4)
  linalg.depthwise_conv_2d_nchw_chw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i3 : !i4, !i3) outs(%o4 : !o4)
  linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i4 : !i4, !i4) outs(%o5 : !o5)
  linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i4, %z, %z : !i4, !i4, i32, i32) outs(%o5 : !o5)
  linalg.depthwise_conv_3d_ndhwc_dhwc {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%i5, %i4 : !i5, !i4) outs(%o5 : !o5)
  linalg.depthwise_conv_3d_ncdhw_cdhw {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%i5, %i4 : !i5, !i4) outs(%o5 : !o5)
  linalg.depthwise_conv_3d_ndhwc_dhwcm {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%i5, %i5 : !i5, !i5) outs(%o6 : !o6)
  linalg.pooling_nwc_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i1 : !i3, !i1) outs(%o3 : !o3)
  linalg.pooling_nwc_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i1 : !i3, !i1) outs(%o3 : !o3)
  linalg.pooling_nwc_max_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i1 : !i3, !i1) outs(%o3 : !o3)
  linalg.pooling_nwc_min {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i1 : !i3, !i1) outs(%o3 : !o3)
  linalg.pooling_nwc_min_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i1 : !i3, !i1) outs(%o3 : !o3)
  linalg.pooling_ncw_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i1 : !i3, !i1) outs(%o3 : !o3)
  linalg.pooling_ncw_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%i3, %i1 : !i3, !i1) outs(%o3 : !o3)
  linalg.pooling_nhwc_sum {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i2 : !i4, !i2) outs(%o4 : !o4)
  linalg.pooling_nhwc_max {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i2 : !i4, !i2) outs(%o4 : !o4)
  linalg.pooling_nhwc_max_unsigned {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i2 : !i4, !i2) outs(%o4 : !o4)
  linalg.pooling_nhwc_min {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i2 : !i4, !i2) outs(%o4 : !o4)
  linalg.pooling_nhwc_min_unsigned {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i2 : !i4, !i2) outs(%o4 : !o4)
  linalg.pooling_nchw_sum {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i2 : !i4, !i2) outs(%o4 : !o4)
  linalg.pooling_nchw_max {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%i4, %i2 : !i4, !i2) outs(%o4 : !o4)
  linalg.pooling_ndhwc_sum {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%i5, %i3 : !i5, !i3) outs(%o5 : !o5)
  linalg.pooling_ndhwc_max {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%i5, %i3 : !i5, !i3) outs(%o5 : !o5)
  linalg.pooling_ndhwc_min {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%i5, %i3 : !i5, !i3) outs(%o5 : !o5)
  return
}

func.func @elementwise(%f: !f, %i: !o1, %b: memref<?xi1>) {
  linalg.exp ins(%f : !f) outs(%f : !f)
  linalg.log ins(%f : !f) outs(%f : !f)
  linalg.abs ins(%f : !f) outs(%f : !f)
  linalg.ceil ins(%f : !f) outs(%f : !f)
  linalg.floor ins(%f : !f) outs(%f : !f)
  linalg.negf ins(%f : !f) outs(%f : !f)
  linalg.reciprocal ins(%f : !f) outs(%f : !f)
  linalg.round ins(%f : !f) outs(%f : !f)
  linalg.sqrt ins(%f : !f) outs(%f : !f)
  linalg.rsqrt ins(%f : !f) outs(%f : !f)
  linalg.square ins(%f : !f) outs(%f : !f)
  linalg.tanh ins(%f : !f) outs(%f : !f)
  linalg.erf ins(%f : !f) outs(%f : !f)
  linalg.add ins(%f, %f : !f, !f) outs(%f : !f)
  linalg.add ins(%i, %i : !o1, !o1) outs(%i : !o1)
  linalg.add ins(%b, %b : memref<?xi1>, memref<?xi1>) outs(%b : memref<?xi1>)
  linalg.sub ins(%f, %f : !f, !f) outs(%f : !f)
  linalg.sub ins(%i, %i : !o1, !o1) outs(%i : !o1)
  linalg.mul ins(%f, %f : !f, !f) outs(%f : !f)
  linalg.mul ins(%i, %i : !o1, !o1) outs(%i : !o1)
  linalg.mul ins(%b, %b : memref<?xi1>, memref<?xi1>) outs(%b : memref<?xi1>)
  linalg.div ins(%f, %f : !f, !f) outs(%f : !f)
  linalg.div ins(%i, %i : !o1, !o1) outs(%i : !o1)
  linalg.div_unsigned ins(%i, %i : !o1, !o1) outs(%i : !o1)
  linalg.max ins(%f, %f : !f, !f) outs(%f : !f)
  linalg.max ins(%i, %i : !o1, !o1) outs(%i : !o1)
  linalg.min ins(%f, %f : !f, !f) outs(%f : !f)
  linalg.min ins(%i, %i : !o1, !o1) outs(%i : !o1)
  linalg.powf ins(%f, %f : !f, !f) outs(%f : !f)
  linalg.select ins(%b, %f, %f : memref<?xi1>, !f, !f) outs(%f : !f)
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%i : !o1) outs(%f : !f)
  linalg.copy ins(%f : !f) outs(%i : !o1)
  return
}
