// Each linalg op prints as MLIR prints it.
// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out

!m = tensor<4x4xf32>
!v = tensor<4xf32>

func.func @structured(%a: !m, %b: !v, %s: f32, %m: memref<4x4xf32>, %i: tensor<4x4xi8>, %c: tensor<1x4x4x1xf32>, %k: tensor<1x1x1x1xf32>, %d: f64, %z: i32, %t: tensor<4x4xi1>, %bb: tensor<4x4x4xf32>) {
  %0 = linalg.matmul {note} ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  %1 = linalg.matmul indexing_maps = [affine_map<(a,b,c)->(c,a)>, affine_map<(a,b,c)->(c,b)>, affine_map<(a,b,c)->(a,b)>] {cast = #linalg.type_fn<cast_unsigned>} ins(%i, %i : tensor<4x4xi8>, tensor<4x4xi8>) outs(%a : !m) -> !m
  %2 = linalg.contract indexing_maps = [affine_map<(a,b,c)->(c,a)>, affine_map<(a,b,c)->(c,b)>, affine_map<(a,b,c)->(a,b)>] {cast = #linalg.type_fn<cast_signed>} ins(%t, %t : tensor<4x4xi1>, tensor<4x4xi1>) outs(%t : tensor<4x4xi1>) -> tensor<4x4xi1>
  linalg.copy ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  %3 = linalg.map { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%a, %a : !m, !m) outs(%a : !m) {note}
  %4 = linalg.map { arith.addf } ins(%a, %a : !m, !m) outs(%a : !m)
  %5 = linalg.map outs(%a : !m) {note} (%o: f32) { linalg.yield %s : f32 }
  %6 = linalg.reduce { arith.subf } ins(%a : !m) outs(%b : !v) dimensions = [0] {note}
  %7 = linalg.reduce ins(%a : !m) outs(%b : !v) dimensions = [0] (%p: f32, %q: f32) { %r = arith.subf %p, %q : f32
   linalg.yield %r : f32 }
  %8:2 = linalg.reduce ins(%a, %a : !m, !m) outs(%b, %b : !v, !v) dimensions = [0] (%p: f32, %q: f32, %u: f32, %v: f32) { linalg.yield %p, %q {x} : f32, f32 }
  %9 = linalg.transpose ins(%a : !m) outs(%a : !m) permutation = [1, 0] {note}
  %10 = linalg.broadcast ins(%b : !v) outs(%a : !m) dimensions = [1]
  %11 = linalg.elementwise kind=#linalg.elementwise_kind<reciprocal> {note} ins(%a : !m) outs(%a : !m) -> !m
  %12 = linalg.elementwise kind=#linalg.elementwise_kind<square> indexing_maps = [affine_map<(a,b)->(a)>, affine_map<(a,b)->(a,b)>] ins(%b : !v) outs(%a : !m) -> !m
  %13 = linalg.conv_2d_nhwc_hwcf {strides = dense<1> : vector<2xi64>} ins(%c, %k : tensor<1x4x4x1xf32>, tensor<1x1x1x1xf32>) outs(%c : tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  %14 = linalg.fill_rng_2d ins(%d, %d, %z : f64, f64, i32) outs(%a : !m) -> !m
  %15:2 = linalg.generic {indexing_maps = [affine_map<(a)->()>, affine_map<(a)->(a)>, affine_map<(a)->(a)>], iterator_types = ["parallel"], doc = "x"} ins(%s : f32) outs(%b, %b : !v, !v) attrs = {note} { ^bb0(%p: f32, %q: f32, %r: f32): linalg.yield %p, %p : f32, f32 } -> (!v, !v)
  %17 = linalg.batch_matmul ins(%bb, %bb : tensor<4x4x4xf32>, tensor<4x4x4xf32>) outs(%bb : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  %18 = linalg.batch_reduce_matmul ins(%bb, %bb : tensor<4x4x4xf32>, tensor<4x4x4xf32>) outs(%a : !m) -> !m
  %19 = linalg.fill ins(%s : f32) outs(%a : !m) -> !m
  %22 = linalg.softmax dimension(0) ins(%b : !v) outs(%b : !v) -> !v
  return
}

func.func @others(%a: tensor<5x4xf32>, %t: tensor<4x?x?xf32>, %s: f32, %n: index, %m: memref<4xf32>) {
  %0 = linalg.pack %a padding_value(%s : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%n] into %t : tensor<5x4xf32> -> tensor<4x?x?xf32>
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%n] into %a {note} : tensor<4x?x?xf32> -> tensor<5x4xf32>
  linalg.softmax dimension(0) ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return
}

func.func @winograd(%filter: tensor<2x3x3x5xf32>, %f: tensor<6x6x5x2xf32>, %input: tensor<1x10x10x2xf32>, %i: tensor<6x6x2x2x1x2xf32>, %out: tensor<1x8x8x2xf32>) {
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%filter : tensor<2x3x3x5xf32>) outs(%f : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  %1 = linalg.winograd_input_transform fmr(F_4_3) ins(%input : tensor<1x10x10x2xf32>) outs(%i : tensor<6x6x2x2x1x2xf32>) -> tensor<6x6x2x2x1x2xf32>
  %2 = linalg.winograd_output_transform fmr(F_4_3) ins(%1 : tensor<6x6x2x2x1x2xf32>) outs(%out : tensor<1x8x8x2xf32>) -> tensor<1x8x8x2xf32>
  return
}
