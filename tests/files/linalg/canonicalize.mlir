// What --canonicalize makes of linalg ops. A Rust test runs each function before and after, with 4 for each dynamic
// size and 2 for each index, but for those whose name starts with `undefined`.
// RUN: spirula-opt %s --canonicalize | diff - %S/canonicalize.expected

!v = tensor<4xi32>
!d = tensor<?xi32>
!m = tensor<4x4xi32>
!dd = tensor<?x?xi32>
!cube = tensor<4x4x4xi32>
!tiles = tensor<2x2xi32>
#id = affine_map<(i) -> (i)>
#id2 = affine_map<(i, j) -> (i, j)>
#diagonal = affine_map<(i) -> (i, i)>

func.func @identities(%v: !v, %d: !d, %m: !m, %other: !m) -> (!d, !v, !m, !v, !m) {
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%v : !v) outs(%d : !d) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> !d
  %1 = linalg.copy ins(%v : !v) outs(%v : !v) -> !v
  %2 = linalg.transpose ins(%m : !m) outs(%other : !m) permutation = [0, 1]
  %3 = linalg.broadcast ins(%v : !v) outs(%1 : !v) dimensions = []
  // This one copies only the diagonal.
  %4 = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]} ins(%m : !m) outs(%other : !m) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> !m
  return %0, %1, %2, %3, %4 : !d, !v, !m, !v, !m
}

func.func @unit_loop(%init: tensor<1x4xindex>) -> tensor<1x4xindex> {
  %0 = linalg.generic {indexing_maps = [#id2], iterator_types = ["parallel", "parallel"]} outs(%init : tensor<1x4xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %sum = arith.addi %i, %j : index
    linalg.yield %sum : index
  } -> tensor<1x4xindex>
  return %0 : tensor<1x4xindex>
}

func.func @moves_in_a_row(%v: !v, %m: !m, %a: !cube, %b: !cube) -> (!cube, !cube, !cube) {
  %turned = linalg.transpose ins(%a : !cube) outs(%b : !cube) permutation = [1, 2, 0]
  %0 = linalg.transpose ins(%turned : !cube) outs(%b : !cube) permutation = [0, 2, 1]
  %wide = linalg.broadcast ins(%v : !v) outs(%m : !m) dimensions = [1]
  %1 = linalg.broadcast ins(%wide : !m) outs(%b : !cube) dimensions = [0]
  %deep = linalg.broadcast ins(%m : !m) outs(%b : !cube) dimensions = [1]
  %2 = linalg.transpose ins(%deep : !cube) outs(%a : !cube) permutation = [1, 2, 0]
  return %0, %1, %2 : !cube, !cube, !cube
}

func.func @fills(%x: i32, %i: index, %v: !v, %w: !v, %t: !tiles, %wide: tensor<4xi64>) -> (i32, !tiles, !v, tensor<4xi64>, !v, !tiles, !v, !tiles) {
  %line = linalg.fill ins(%x : i32) outs(%v : !v) -> !v
  %square = linalg.fill ins(%x : i32) outs(%t : !tiles) -> !tiles
  %0 = tensor.extract %line[%i] : !v
  %1 = linalg.transpose ins(%square : !tiles) outs(%t : !tiles) permutation = [1, 0]
  %2 = linalg.copy ins(%line : !v) outs(%w : !v) -> !v
  %3 = linalg.copy ins(%line : !v) outs(%wide : tensor<4xi64>) -> tensor<4xi64>
  %4 = linalg.copy ins(%w : !v) outs(%line : !v) -> !v
  %5 = tensor.expand_shape %line [[0, 1]] output_shape [2, 2] : !v into !tiles
  %6 = tensor.collapse_shape %square [[0, 1]] : !tiles into !v
  %7 = linalg.pack %line inner_dims_pos = [0] inner_tiles = [2] into %t : !v -> !tiles
  return %0, %1, %2, %3, %4, %5, %6, %7 : i32, !tiles, !v, tensor<4xi64>, !v, !tiles, !v, !tiles
}

func.func @joined_fills(%x: i32, %y: i32, %n: index, %v: !v, %long: tensor<9xi32>) -> (!d, !d, tensor<8xi32>, tensor<9xi32>, tensor<9xi32>) {
  %filled = linalg.fill ins(%x : i32) outs(%v : !v) -> !v
  %0 = tensor.pad %filled low[%n] high[1] { ^bb0(%i: index): tensor.yield %x : i32 } : !v to !d
  %1 = tensor.pad %filled low[%n] high[1] { ^bb0(%i: index): tensor.yield %y : i32 } : !v to !d
  %2 = tensor.concat dim(0) %filled, %filled : (!v, !v) -> tensor<8xi32>
  %ground = linalg.fill ins(%x : i32) outs(%long : tensor<9xi32>) -> tensor<9xi32>
  %padded = tensor.pad %v low[1] high[1] { ^bb0(%i: index): tensor.yield %x : i32 } : !v to tensor<6xi32>
  %3 = tensor.insert_slice %padded into %ground[2] [6] [1] : tensor<6xi32> into tensor<9xi32>
  // The padding of this one covers elements of the one before.
  %4 = tensor.insert_slice %padded into %3[0] [6] [1] : tensor<6xi32> into tensor<9xi32>
  return %0, %1, %2, %3, %4 : !d, !d, tensor<8xi32>, tensor<9xi32>, tensor<9xi32>
}

func.func @static_shapes(%m: !m, %a: !dd, %b: !dd, %f: tensor<4xf32>) -> (!dd, !m, tensor<?xf32>) {
  %cast = tensor.cast %m : !m to !dd
  %0 = linalg.matmul ins(%cast, %a : !dd, !dd) outs(%b : !dd) -> !dd
  %sum = linalg.add ins(%a, %b : !dd, !dd) outs(%b : !dd) -> !dd
  %1 = tensor.cast %sum : !dd to !m
  %floats = tensor.cast %f : tensor<4xf32> to tensor<?xf32>
  %2 = linalg.softmax dimension(0) ins(%floats : tensor<?xf32>) outs(%floats : tensor<?xf32>) -> tensor<?xf32>
  return %0, %1, %2 : !dd, !m, tensor<?xf32>
}

// Static, the sizes would not verify.
func.func @undefined_shapes(%a: !v, %b: tensor<5xi32>) -> !d {
  %0 = tensor.cast %a : !v to !d
  %1 = tensor.cast %b : tensor<5xi32> to !d
  %2 = linalg.copy ins(%0 : !d) outs(%1 : !d) -> !d
  return %2 : !d
}

func.func @buffers(%x: i32, %a: memref<4xi32>, %none: memref<0xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %0 = memref.cast %a : memref<4xi32> to memref<?xi32>
  linalg.fill ins(%x : i32) outs(%0 : memref<?xi32>)
  linalg.fill ins(%x : i32) outs(%none : memref<0xi32>)
  linalg.copy ins(%a : memref<4xi32>) outs(%a : memref<4xi32>)
  %1 = memref.load %a[%c1] : memref<4xi32>
  return %1 : i32
}

// The body that the syntax does not show keeps its constant.
func.func @hidden_body(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.reciprocal ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @packs(%x: i32, %v: !v, %w: !v, %t: !tiles, %u: !tiles) -> (!tiles, !v, !tiles, !v, !tiles, tensor<3xi32>) {
  %line = arith.constant dense<7> : !v
  %square = arith.constant dense<8> : !tiles
  %0 = linalg.pack %line inner_dims_pos = [0] inner_tiles = [2] into %t : !v -> !tiles
  %1 = linalg.unpack %square inner_dims_pos = [0] inner_tiles = [2] into %v : !tiles -> !v
  %2 = linalg.pack %v padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [2] into %t : !v -> !tiles
  %3 = linalg.unpack %2 inner_dims_pos = [0] inner_tiles = [2] into %w : !tiles -> !v
  %filled = linalg.fill ins(%x : i32) outs(%w : !v) -> !v
  %plain = linalg.unpack %u inner_dims_pos = [0] inner_tiles = [2] into %filled : !tiles -> !v
  %4 = linalg.pack %plain inner_dims_pos = [0] inner_tiles = [2] into %t : !v -> !tiles
  %5 = tensor.extract_slice %plain[0] [3] [1] : !v to tensor<3xi32>
  return %0, %1, %2, %3, %4, %5 : !tiles, !v, !tiles, !v, !tiles, tensor<3xi32>
}

// The types are the same, but the result has three of the four elements.
func.func @unpack_drops_an_element(%d: !d, %n: index) -> !d {
  %c1 = arith.constant 1 : index
  %three = arith.addi %n, %c1 : index
  %tiles = tensor.empty(%n) : tensor<?x2xi32>
  %short = tensor.empty(%three) : !d
  %0 = linalg.pack %d inner_dims_pos = [0] inner_tiles = [2] into %tiles : !d -> tensor<?x2xi32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [2] into %short : tensor<?x2xi32> -> !d
  return %1 : !d
}

func.func @static_packs(%m: !m, %dest: tensor<?x2x2xi32>) -> tensor<?x2x2xi32> {
  %0 = linalg.pack %m inner_dims_pos = [1] inner_tiles = [2] into %dest : !m -> tensor<?x2x2xi32>
  return %0 : tensor<?x2x2xi32>
}
