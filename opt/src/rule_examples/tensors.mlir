// Functions on which the rules of `tensor` and `linalg` are sampled.

!row = tensor<6xi32>
!grid = tensor<2x3xi32>
!turned = tensor<3x2xi32>
!open = tensor<?x3xi32>

func.func @casts(%t: !grid, %r: !row) -> (!grid, !grid, tensor<2x3xui32>, !grid, !grid, !grid, !row) {
  %0 = tensor.cast %t : !grid to !grid
  %1 = tensor.bitcast %t : !grid to !grid
  %2 = tensor.bitcast %t : !grid to tensor<2x3xf32>
  %3 = tensor.bitcast %2 : tensor<2x3xf32> to tensor<2x3xui32>
  %4 = tensor.cast %t : !grid to !open
  %5 = tensor.cast %4 : !open to !grid
  %6 = tensor.concat dim(0) %t : (!grid) -> !grid
  %7 = tensor.collapse_shape %t [[0], [1]] : !grid into !grid
  %8 = tensor.expand_shape %r [[0]] output_shape [6] : !row into !row
  return %0, %1, %3, %5, %6, %7, %8 : !grid, !grid, tensor<2x3xui32>, !grid, !grid, !grid, !row
}

func.func @sizes(%t: !grid, %x: i32, %few: i2) -> (index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %few : i2 to index
  %open = tensor.cast %t : !grid to !open
  %new = tensor.empty(%n) : !open
  %filled = linalg.fill ins(%x : i32) outs(%new : !open) -> !open
  %0 = tensor.rank %t : !grid
  %1 = tensor.dim %t, %c1 : !grid
  %2 = tensor.dim %new, %c0 : !open
  %3 = tensor.dim %open, %c0 : !open
  %4 = tensor.dim %filled, %c0 : !open
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}

func.func @sizes_of_reshapes(%t: !grid, %few: i2) -> (index, index) {
  %c0 = arith.constant 0 : index
  %n = arith.index_castui %few : i2 to index
  %shape = arith.constant dense<[3, 2]> : tensor<2xi32>
  %reshaped = tensor.reshape %t(%shape) : (!grid, tensor<2xi32>) -> tensor<?x?xi32>
  %0 = tensor.dim %reshaped, %c0 : tensor<?x?xi32>
  %new = tensor.empty(%n) : tensor<?x2x3xi32>
  %collapsed = tensor.collapse_shape %new [[0], [1, 2]] : tensor<?x2x3xi32> into tensor<?x6xi32>
  %1 = tensor.dim %collapsed, %c0 : tensor<?x6xi32>
  return %0, %1 : index, index
}

func.func @elements_of_constants(%x: i32, %y: i32, %z: i32) -> (i32, i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sevens = arith.constant dense<7> : !grid
  %numbers = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !grid
  %splat = tensor.splat %x : !grid
  %listed = tensor.from_elements %x, %y, %z, %z, %x, %y : !grid
  %0 = tensor.extract %sevens[%c1, %c0] : !grid
  %1 = tensor.extract %numbers[%c1, %c0] : !grid
  %2 = tensor.extract %splat[%c1, %c0] : !grid
  %3 = tensor.extract %listed[%c1, %c0] : !grid
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

func.func @elements_of_results(%t: !grid, %x: i32, %row: i1, %column: i1) -> (i32, i32, index, index, i32) {
  %i = arith.index_castui %row : i1 to index
  %j = arith.index_castui %column : i1 to index
  %changed = tensor.insert %x into %t[%i, %j] : !grid
  %open = tensor.cast %t : !grid to !open
  %made = tensor.generate {
  ^bb0(%a: index, %b: index):
    %difference = arith.subi %a, %b : index
    tensor.yield %difference : index
  } : tensor<2x3xindex>
  %indices = arith.index_cast %t : !grid to tensor<2x3xindex>
  %filled = linalg.fill ins(%x : i32) outs(%t : !grid) -> !grid
  %0 = tensor.extract %changed[%i, %j] : !grid
  %1 = tensor.extract %open[%i, %j] : !open
  %2 = tensor.extract %made[%i, %j] : tensor<2x3xindex>
  %3 = tensor.extract %indices[%i, %j] : tensor<2x3xindex>
  %4 = tensor.extract %filled[%i, %j] : !grid
  return %0, %1, %2, %3, %4 : i32, i32, index, index, i32
}

func.func @new_elements(%t: !grid, %x: i32) -> (!grid, !open, tensor<2xi32>, !grid, tensor<2x2xi32>, tensor<2x1x1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %three = arith.constant 3 : i32
  %seven = arith.constant 7 : i32
  %sevens = arith.constant dense<7> : !grid
  %open = tensor.cast %t : !grid to !open
  %0 = tensor.insert %seven into %sevens[%c1, %c0] : !grid
  %1 = tensor.insert %x into %open[%c1, %c0] : !open
  %2 = tensor.from_elements %three, %seven : tensor<2xi32>
  %3 = tensor.splat %three : !grid
  %4 = tensor.extract_slice %sevens[0, 1] [2, 2] [1, 1] : !grid to tensor<2x2xi32>
  %picks = arith.constant dense<[[1, 2], [0, 1]]> : tensor<2x2xindex>
  %5 = tensor.gather %sevens[%picks] gather_dims([0, 1]) : (!grid, tensor<2x2xindex>) -> tensor<2x1x1xi32>
  return %0, %1, %2, %3, %4, %5 : !grid, !open, tensor<2xi32>, !grid, tensor<2x2xi32>, tensor<2x1x1xi32>
}

func.func @reshapes_of_a_constant() -> (!row, tensor<2x1x3xi32>, !turned) {
  %grid = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !grid
  %shape = arith.constant dense<[3, 2]> : tensor<2xi32>
  %0 = tensor.collapse_shape %grid [[0, 1]] : !grid into !row
  %1 = tensor.expand_shape %grid [[0, 1], [2]] output_shape [2, 1, 3] : !grid into tensor<2x1x3xi32>
  %2 = tensor.reshape %grid(%shape) : (!grid, tensor<2xi32>) -> !turned
  return %0, %1, %2 : !row, tensor<2x1x3xi32>, !turned
}

func.func @reshapes_of_a_splat(%x: i32) -> (!row, tensor<2x1x3xi32>, !turned) {
  %grid = tensor.splat %x : !grid
  %shape = arith.constant dense<[3, 2]> : tensor<2xi32>
  %0 = tensor.collapse_shape %grid [[0, 1]] : !grid into !row
  %1 = tensor.expand_shape %grid [[0, 1], [2]] output_shape [2, 1, 3] : !grid into tensor<2x1x3xi32>
  %2 = tensor.reshape %grid(%shape) : (!grid, tensor<2xi32>) -> !turned
  return %0, %1, %2 : !row, tensor<2x1x3xi32>, !turned
}

func.func @reshapes_of_elements(%x: i32, %y: i32, %z: i32) -> (!row, tensor<2x1x3xi32>, !turned) {
  %grid = tensor.from_elements %x, %y, %z, %z, %x, %y : !grid
  %shape = arith.constant dense<[3, 2]> : tensor<2xi32>
  %0 = tensor.collapse_shape %grid [[0, 1]] : !grid into !row
  %1 = tensor.expand_shape %grid [[0, 1], [2]] output_shape [2, 1, 3] : !grid into tensor<2x1x3xi32>
  %2 = tensor.reshape %grid(%shape) : (!grid, tensor<2xi32>) -> !turned
  return %0, %1, %2 : !row, tensor<2x1x3xi32>, !turned
}

func.func @reshapes_that_cancel(%t: !grid, %r: !row) -> (!row, !row, tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %shape = arith.constant dense<[3, 2]> : tensor<2xi32>
  %length = arith.constant dense<6> : tensor<1xi32>
  %turned = tensor.reshape %t(%shape) : (!grid, tensor<2xi32>) -> !turned
  %0 = tensor.reshape %turned(%length) : (!turned, tensor<1xi32>) -> !row
  %1 = tensor.reshape %r(%length) : (!row, tensor<1xi32>) -> !row
  %open = tensor.cast %t : !grid to tensor<?x?xi32>
  %rows = tensor.dim %open, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %open, %c1 : tensor<?x?xi32>
  %own = tensor.from_elements %rows, %columns : tensor<2xindex>
  %2 = tensor.reshape %open(%own) : (tensor<?x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  return %0, %1, %2 : !row, !row, tensor<?x?xi32>
}

func.func @slices_of_tensors(%r: !row, %s: !row, %p: tensor<2xi32>, %q: tensor<2xi32>) -> (!row, !row, !row, tensor<2xi32>, !row, !row, !row) {
  %nothing = tensor.empty() : tensor<0xi32>
  %0 = tensor.extract_slice %r[0] [6] [1] : !row to !row
  %1 = tensor.insert_slice %s into %r[0] [6] [1] : !row into !row
  %2 = tensor.insert_slice %nothing into %r[2] [0] [1] : tensor<0xi32> into !row
  %with = tensor.insert_slice %p into %r[1] [2] [2] : tensor<2xi32> into !row
  %3 = tensor.extract_slice %with[1] [2] [2] : !row to tensor<2xi32>
  %part = tensor.extract_slice %r[1] [2] [2] : !row to tensor<2xi32>
  %4 = tensor.insert_slice %part into %r[1] [2] [2] : tensor<2xi32> into !row
  %5 = tensor.insert_slice %q into %with[1] [2] [2] : tensor<2xi32> into !row
  %zero = arith.constant 0 : i32
  %6 = tensor.pad %r low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : i32
  } : !row to !row
  return %0, %1, %2, %3, %4, %5, %6 : !row, !row, !row, tensor<2xi32>, !row, !row, !row
}

func.func @rearrangements(%t: tensor<2x3x4xi32>, %p: tensor<2xi32>, %r: !row) -> (tensor<3x2x4xi32>, tensor<3x2x2xi32>, !row) {
  %a = tensor.empty() : tensor<3x4x2xi32>
  %b = tensor.empty() : tensor<3x2x4xi32>
  %c = tensor.empty() : !turned
  %d = tensor.empty() : tensor<3x2x2xi32>
  %once = linalg.transpose ins(%t : tensor<2x3x4xi32>) outs(%a : tensor<3x4x2xi32>) permutation = [1, 2, 0]
  %0 = linalg.transpose ins(%once : tensor<3x4x2xi32>) outs(%b : tensor<3x2x4xi32>) permutation = [0, 2, 1]
  %wider = linalg.broadcast ins(%p : tensor<2xi32>) outs(%c : !turned) dimensions = [0]
  %1 = linalg.broadcast ins(%wider : !turned) outs(%d : tensor<3x2x2xi32>) dimensions = [1]
  %2 = linalg.copy ins(%r : !row) outs(%r : !row) -> !row
  return %0, %1, %2 : tensor<3x2x4xi32>, tensor<3x2x2xi32>, !row
}

func.func @fills(%x: i32, %t: !grid, %u: !turned, %r: !row) -> (!turned, !grid, !grid, !row, !grid, !turned) {
  %filled = linalg.fill ins(%x : i32) outs(%t : !grid) -> !grid
  %line = linalg.fill ins(%x : i32) outs(%r : !row) -> !row
  %0 = linalg.transpose ins(%filled : !grid) outs(%u : !turned) permutation = [1, 0]
  %1 = linalg.copy ins(%filled : !grid) outs(%t : !grid) -> !grid
  %2 = linalg.copy ins(%t : !grid) outs(%filled : !grid) -> !grid
  %3 = tensor.collapse_shape %filled [[0, 1]] : !grid into !row
  %4 = tensor.expand_shape %line [[0, 1]] output_shape [2, 3] : !row into !grid
  %5 = linalg.pack %line inner_dims_pos = [0] inner_tiles = [2] into %u : !row -> !turned
  return %0, %1, %2, %3, %4, %5 : !turned, !grid, !grid, !row, !grid, !turned
}

func.func @packs(%x: i32, %r: !row, %u: !turned) -> (!turned, !row, !row, !turned, !row) {
  %line = arith.constant dense<7> : !row
  %tiles = arith.constant dense<9> : !turned
  %filled = linalg.fill ins(%x : i32) outs(%r : !row) -> !row
  %0 = linalg.pack %line inner_dims_pos = [0] inner_tiles = [2] into %u : !row -> !turned
  %1 = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [2] into %r : !turned -> !row
  %unpacked = linalg.unpack %u inner_dims_pos = [0] inner_tiles = [2] into %filled : !turned -> !row
  %2 = linalg.pack %unpacked inner_dims_pos = [0] inner_tiles = [2] into %tiles : !row -> !turned
  %packed = linalg.pack %r inner_dims_pos = [0] inner_tiles = [2] into %u : !row -> !turned
  %3 = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %line : !turned -> !row
  return %0, %1, %unpacked, %2, %3 : !turned, !row, !row, !turned, !row
}

func.func @loop_of_one_trip(%t: tensor<1x3xindex>) -> tensor<1x3xindex> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%t : tensor<1x3xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %difference = arith.subi %i, %j : index
    linalg.yield %difference : index
  } -> tensor<1x3xindex>
  return %0 : tensor<1x3xindex>
}

func.func @size_after_forall(%few: i2) -> index {
  %c0 = arith.constant 0 : index
  %n = arith.index_castui %few : i2 to index
  %new = tensor.empty(%n) : !open
  %result = scf.forall (%i) in (2) shared_outs(%shared = %new) -> !open {
    scf.forall.in_parallel {
    }
  }
  %0 = tensor.dim %result, %c0 : !open
  return %0 : index
}
