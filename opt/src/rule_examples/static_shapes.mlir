// Functions on which the rules are sampled that make tensors more static, or join their reshapes and pads.

!grid = tensor<2x3xi32>
!open = tensor<?x3xi32>
!any = tensor<?x?xi32>

func.func @new_tensors(%t: !grid, %x: i32, %few: i2) -> (!open, !any, !grid, !open, index, index, tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n = arith.index_castui %few : i2 to index
  %empty = tensor.empty(%c2) : !open
  %0 = linalg.fill ins(%x : i32) outs(%empty : !open) -> !open
  %1 = tensor.generate %n, %c3 {
  ^bb0(%i: index, %j: index):
    %difference = arith.subi %i, %j : index
    %element = arith.index_cast %difference : index to i32
    tensor.yield %element : i32
  } : !any
  %known = tensor.cast %empty : !open to !grid
  %2 = linalg.fill ins(%x : i32) outs(%known : !grid) -> !grid
  %allocated = bufferization.alloc_tensor(%c2) : !open
  %3 = linalg.fill ins(%x : i32) outs(%allocated : !open) -> !open
  %4 = tensor.dim %allocated, %c0 : !open
  %copy = bufferization.alloc_tensor() copy(%1) : !any
  %5 = tensor.dim %copy, %c0 : !any
  %6 = tensor.concat dim(0) %t, %1 : (!grid, !any) -> !any
  return %0, %1, %2, %3, %4, %5, %6 : !open, !any, !grid, !open, index, index, !any
}

func.func @reshapes_in_a_row(%t: tensor<2x3x2xi32>) -> (tensor<12xi32>, tensor<2x3x2x1xi32>, tensor<?x2xi32>, tensor<2x1x3x2xi32>) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %rows = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x2xi32> into tensor<6x2xi32>
  %0 = tensor.collapse_shape %rows [[0, 1]] : tensor<6x2xi32> into tensor<12xi32>
  %1 = tensor.expand_shape %rows [[0, 1], [2, 3]] output_shape [2, 3, 2, 1] : tensor<6x2xi32> into tensor<2x3x2x1xi32>
  %line = tensor.cast %0 : tensor<12xi32> to tensor<?xi32>
  %cube = tensor.expand_shape %line [[0, 1, 2]] output_shape [%c2, %c3, 2] : tensor<?xi32> into tensor<?x?x2xi32>
  %2 = tensor.collapse_shape %cube [[0, 1], [2]] : tensor<?x?x2xi32> into tensor<?x2xi32>
  %split = tensor.expand_shape %rows [[0, 1], [2]] output_shape [2, 3, 2] : tensor<6x2xi32> into tensor<2x3x2xi32>
  %3 = tensor.expand_shape %split [[0, 1], [2], [3]] output_shape [2, 1, 3, 2] : tensor<2x3x2xi32> into tensor<2x1x3x2xi32>
  return %0, %1, %2, %3 : tensor<12xi32>, tensor<2x3x2x1xi32>, tensor<?x2xi32>, tensor<2x1x3x2xi32>
}

func.func @slices(%t: !grid, %wide: tensor<4x5xi32>) -> (tensor<?xi32>, tensor<2xi32>, !any, tensor<?xi32>, tensor<4x5xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %open = tensor.cast %t : !grid to !open
  %any = tensor.cast %wide : tensor<4x5xi32> to !any
  %0 = tensor.extract_slice %any[%c1, 0] [1, %c2] [1, %c2] : !any to tensor<?xi32>
  %1 = tensor.cast %0 : tensor<?xi32> to tensor<2xi32>
  %2 = tensor.insert_slice %open into %any[%c1, 1] [%c2, 3] [%c2, 1] : !open into !any
  %3 = tensor.collapse_shape %open [[0, 1]] : !open into tensor<?xi32>
  %4 = scf.forall (%i) in (2) shared_outs(%out = %wide) -> tensor<4x5xi32> {
    %row = arith.muli %i, %c2 : index
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %open into %out[%row, %c1] [%c2, 3] [1, 1] : !open into tensor<4x5xi32>
    }
  }
  return %0, %1, %2, %3, %4 : tensor<?xi32>, tensor<2xi32>, !any, tensor<?xi32>, tensor<4x5xi32>
}

func.func @pads(%t: !grid, %x: i32, %few: i2) -> (tensor<5x4xi32>, !any) {
  %c2 = arith.constant 2 : index
  %n = arith.index_castui %few : i2 to index
  %open = tensor.cast %t : !grid to !open
  %padded = tensor.pad %open low[%c2, 0] high[1, 1] {
  ^bb0(%i: index, %j: index):
    %element = arith.index_cast %i : index to i32
    tensor.yield %element : i32
  } : !open to tensor<?x4xi32>
  %0 = tensor.cast %padded : tensor<?x4xi32> to tensor<5x4xi32>
  %inner = tensor.pad %t low[%n, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : !grid to tensor<?x6xi32>
  %1 = tensor.pad %inner low[1, 0] high[%c2, %n] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : tensor<?x6xi32> to !any
  return %0, %1 : tensor<5x4xi32>, !any
}

func.func @pads_of_tiles(%t: tensor<4x5xi32>, %x: i32) -> tensor<3x4xi32> {
  %rows = tensor.extract_slice %t[1, 0] [2, 5] [1, 1] : tensor<4x5xi32> to tensor<2x5xi32>
  %tall = tensor.pad %rows low[0, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : tensor<2x5xi32> to tensor<3x5xi32>
  %columns = tensor.extract_slice %tall[0, 2] [3, 3] [1, 1] : tensor<3x5xi32> to tensor<3x3xi32>
  %0 = tensor.pad %columns low[0, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : tensor<3x3xi32> to tensor<3x4xi32>
  return %0 : tensor<3x4xi32>
}

func.func @fills(%t: !grid, %wide: tensor<6x5xi32>, %x: i32, %few: i2) -> (!open, tensor<4x3xi32>, tensor<6x5xi32>) {
  %n = arith.index_castui %few : i2 to index
  %filled = linalg.fill ins(%x : i32) outs(%t : !grid) -> !grid
  %0 = tensor.pad %filled low[%n, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : !grid to !open
  %1 = tensor.concat dim(0) %filled, %filled : (!grid, !grid) -> tensor<4x3xi32>
  %ground = linalg.fill ins(%x : i32) outs(%wide : tensor<6x5xi32>) -> tensor<6x5xi32>
  %apart = tensor.insert_slice %t into %ground[0, 0] [2, 3] [1, 1] : !grid into tensor<6x5xi32>
  %padded = tensor.pad %t low[1, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : !grid to tensor<3x4xi32>
  %2 = tensor.insert_slice %padded into %apart[2, 1] [3, 4] [1, 1] : tensor<3x4xi32> into tensor<6x5xi32>
  return %0, %1, %2 : !open, tensor<4x3xi32>, tensor<6x5xi32>
}

func.func @moves(%t: !grid, %u: !grid, %cube: tensor<2x4x3xi32>, %turned: tensor<3x2x4xi32>) -> (!grid, !grid, tensor<3x2x4xi32>) {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]}
      ins(%t : !grid) outs(%u : !grid) {
  ^bb0(%element: i32, %old: i32):
    linalg.yield %element : i32
  } -> !grid
  %1 = linalg.broadcast ins(%t : !grid) outs(%u : !grid) dimensions = []
  %wide = linalg.broadcast ins(%t : !grid) outs(%cube : tensor<2x4x3xi32>) dimensions = [1]
  %2 = linalg.transpose ins(%wide : tensor<2x4x3xi32>) outs(%turned : tensor<3x2x4xi32>) permutation = [2, 0, 1]
  return %0, %1, %2 : !grid, !grid, tensor<3x2x4xi32>
}

func.func @softmax(%t: tensor<3xf32>, %u: tensor<3xf32>) -> tensor<?xf32> {
  %input = tensor.cast %t : tensor<3xf32> to tensor<?xf32>
  %output = tensor.cast %u : tensor<3xf32> to tensor<?xf32>
  %0 = linalg.softmax dimension(0) ins(%input : tensor<?xf32>) outs(%output : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @packs(%t: tensor<3x4xi32>, %tiles: tensor<2x3x2xi32>, %x: i32) -> (tensor<2x?x2xi32>, tensor<?x4xi32>, tensor<3x3xi32>) {
  %open = tensor.cast %tiles : tensor<2x3x2xi32> to tensor<2x?x2xi32>
  %0 = linalg.pack %t padding_value(%x : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %open : tensor<3x4xi32> -> tensor<2x?x2xi32>
  %plain = tensor.cast %t : tensor<3x4xi32> to tensor<?x4xi32>
  %1 = linalg.unpack %tiles outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %plain : tensor<2x3x2xi32> -> tensor<?x4xi32>
  %whole = linalg.unpack %tiles outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %t : tensor<2x3x2xi32> -> tensor<3x4xi32>
  %2 = tensor.extract_slice %whole[0, 0] [3, 3] [1, 1] : tensor<3x4xi32> to tensor<3x3xi32>
  return %0, %1, %2 : tensor<2x?x2xi32>, tensor<?x4xi32>, tensor<3x3xi32>
}

func.func @transfer_into_a_slice(%v: vector<2x3xi32>, %t: !grid, %wide: tensor<4x5xi32>) -> tensor<4x5xi32> {
  %c0 = arith.constant 0 : index
  %written = vector.transfer_write %v, %t[%c0, %c0] {in_bounds = [true, true]} : vector<2x3xi32>, !grid
  %corner = tensor.extract_slice %written[0, 0] [2, 2] [1, 1] : !grid to tensor<2x2xi32>
  %0 = tensor.insert_slice %corner into %wide[1, 2] [2, 2] [1, 1] : tensor<2x2xi32> into tensor<4x5xi32>
  return %0 : tensor<4x5xi32>
}
