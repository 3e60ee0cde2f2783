// Functions on which the rules of `vector` are sampled that need positions, slices or masks.

!pair = vector<2xi32>
!row = vector<4xi32>
!grid = vector<3x4xi32>
!square = vector<2x2xi32>

func.func @extracts(%g: !grid, %r: !row, %x: i32) -> (!row, i32, i32, i32, i32, i32) {
  %c2 = arith.constant 2 : index
  %0 = vector.extract %r[] : !row from !row
  %1 = vector.extract %r[-1] : i32 from !row
  %2 = vector.extract %g[1, %c2] : i32 from !grid
  %row = vector.extract %g[2] : !row from !grid
  %3 = vector.extract %row[1] : i32 from !row
  %changed = vector.insert %r, %g[1] : !row into !grid
  %4 = vector.extract %changed[1, 3] : i32 from !grid
  %5 = vector.extract %changed[0, 3] : i32 from !grid
  return %0, %1, %2, %3, %4, %5 : !row, i32, i32, i32, i32, i32
}

func.func @extracts_from_slices(%g: !grid, %s: !square, %x: i32, %y: i32) -> (i32, !row, !pair, vector<1x2xi32>, vector<1x2xi32>) {
  %changed = vector.insert_strided_slice %s, %g {offsets = [1, 2], strides = [1, 1]} : !square into !grid
  %0 = vector.extract %changed[2, 2] : i32 from !grid
  %rows = vector.extract_strided_slice %g {offsets = [1], sizes = [2], strides = [1]} : !grid to vector<2x4xi32>
  %1 = vector.extract %rows[1] : !row from vector<2x4xi32>
  %listed = vector.from_elements %x, %y, %y, %0 : !square
  %2 = vector.extract %listed[1] : !pair from !square
  %3 = vector.extract_strided_slice %changed {offsets = [0, 0], sizes = [1, 2], strides = [1, 1]} : !grid to vector<1x2xi32>
  %4 = vector.extract_strided_slice %changed {offsets = [2, 2], sizes = [1, 2], strides = [1, 1]} : !grid to vector<1x2xi32>
  return %0, %1, %2, %3, %4 : i32, !row, !pair, vector<1x2xi32>, vector<1x2xi32>
}

func.func @extracts_from_copies(%r: !row, %s: !square) -> (!row, !row, i32, i32, !row) {
  %wide = vector.broadcast %r : !row to !grid
  %tall = vector.shape_cast %r : !row to vector<1x4xi32>
  %flat = vector.shape_cast %s : !square to vector<1x4xi32>
  %0 = vector.extract %wide[2] : !row from !grid
  %1 = vector.extract %tall[0] : !row from vector<1x4xi32>
  %2 = vector.extract %wide[2, 1] : i32 from !grid
  %3 = vector.extract %tall[0, 1] : i32 from vector<1x4xi32>
  %4 = vector.extract %flat[0] : !row from vector<1x4xi32>
  return %0, %1, %2, %3, %4 : !row, !row, i32, i32, !row
}

func.func @inserts(%r: !row, %s: !row, %x: i32, %t: vector<1x4xi32>) -> (!row, !row, vector<1x4xi32>, !row, !row, !row) {
  %c2 = arith.constant 2 : index
  %splat = vector.broadcast %x : i32 to !row
  %pair = vector.broadcast %x : i32 to !pair
  %0 = vector.insert %x, %r[-1] : i32 into !row
  %1 = vector.insert %x, %r[%c2] : i32 into !row
  %2 = vector.insert %s, %t[0] : !row into vector<1x4xi32>
  %3 = vector.insert %x, %splat[1] : i32 into !row
  %4 = vector.insert_strided_slice %pair, %splat {offsets = [1], strides = [1]} : !pair into !row
  %part = vector.extract_strided_slice %r {offsets = [1], sizes = [2], strides = [1]} : !row to !pair
  %5 = vector.insert_strided_slice %part, %r {offsets = [1], strides = [1]} : !pair into !row
  return %0, %1, %2, %3, %4, %5 : !row, !row, vector<1x4xi32>, !row, !row, !row
}

func.func @slices_of_vectors(%g: !grid, %r: !row) -> (!row, vector<1x2xi32>, !square, !row) {
  %0 = vector.extract_strided_slice %r {offsets = [0], sizes = [4], strides = [1]} : !row to !row
  %rows = vector.extract_strided_slice %g {offsets = [1], sizes = [2], strides = [1]} : !grid to vector<2x4xi32>
  %1 = vector.extract_strided_slice %rows {offsets = [1, 2], sizes = [1, 2], strides = [1, 1]} : vector<2x4xi32> to vector<1x2xi32>
  %wide = vector.broadcast %r : !row to !grid
  %2 = vector.extract_strided_slice %wide {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : !grid to !square
  %last = vector.extract_strided_slice %g {offsets = [2], sizes = [1], strides = [1]} : !grid to vector<1x4xi32>
  %3 = vector.shape_cast %last : vector<1x4xi32> to !row
  return %0, %1, %2, %3 : !row, vector<1x2xi32>, !square, !row
}

func.func @parts_of_masks(%few: i2) -> (vector<4xi1>, vector<4xi1>, vector<4xi1>, vector<4xi1>, vector<2x2xi1>, vector<3x2xi1>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = arith.index_castui %few : i2 to index
  %fixed = vector.constant_mask [2, 3] : vector<3x4xi1>
  %made = vector.create_mask %c2, %n : vector<3x4xi1>
  %0 = vector.extract %fixed[2] : vector<4xi1> from vector<3x4xi1>
  %1 = vector.extract %fixed[1] : vector<4xi1> from vector<3x4xi1>
  %2 = vector.extract %made[2] : vector<4xi1> from vector<3x4xi1>
  %3 = vector.extract %made[1] : vector<4xi1> from vector<3x4xi1>
  %4 = vector.extract_strided_slice %fixed {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : vector<3x4xi1> to vector<2x2xi1>
  %5 = vector.extract_strided_slice %made {offsets = [0, 0], sizes = [3, 2], strides = [1, 1]} : vector<3x4xi1> to vector<3x2xi1>
  return %0, %1, %2, %3, %4, %5 : vector<4xi1>, vector<4xi1>, vector<4xi1>, vector<4xi1>, vector<2x2xi1>, vector<3x2xi1>
}

func.func @vector_shuffles(%p: !pair, %q: !pair, %r: !row, %x: i32, %y: i32) -> (vector<1xi32>, !pair, !pair, !row, !row) {
  %a = vector.broadcast %x : i32 to vector<i32>
  %b = vector.broadcast %y : i32 to vector<i32>
  %first = arith.constant dense<[1, 2]> : !pair
  %second = arith.constant dense<[3, 4]> : !pair
  %0 = vector.shuffle %a, %b [1] : vector<i32>, vector<i32>
  %1 = vector.shuffle %p, %q [-1, -1] : !pair, !pair
  %2 = vector.shuffle %first, %second [3, -1] : !pair, !pair
  %3 = vector.shuffle %p, %q [0, 2, 1, 3] : !pair, !pair
  %even, %odd = vector.deinterleave %r : !row -> !pair
  %4 = vector.interleave %even, %odd : !pair -> !row
  return %0, %1, %2, %3, %4 : vector<1xi32>, !pair, !pair, !row, !row
}

func.func @lists_of_lanes(%p: !pair, %g: !square, %x: i32, %y: i32) -> (i32, i32, i32, i32, !pair, !pair) {
  %listed = vector.from_elements %x, %y : !pair
  %0:2 = vector.to_elements %listed : !pair
  %wide = vector.broadcast %p : !pair to !square
  %1:4 = vector.to_elements %wide : !square
  %left = vector.extract %g[1, 0] : i32 from !square
  %right = vector.extract %g[1, 1] : i32 from !square
  %2 = vector.from_elements %left, %right : !pair
  %3 = vector.from_elements %x, %x : !pair
  return %0#0, %0#1, %1#1, %1#2, %2, %3 : i32, i32, i32, i32, !pair, !pair
}

func.func @reductions_of_one_lane(%v: vector<1xi32>, %t: vector<2x1xi32>, %x: i32, %p: !pair, %m: vector<1xi1>, %n: vector<2x1xi1>) -> (i32, i32, !pair, i32, !pair) {
  %0 = vector.reduction <add>, %v : vector<1xi32> into i32
  %1 = vector.reduction <minsi>, %v, %x : vector<1xi32> into i32
  %2 = vector.multi_reduction <mul>, %t, %p [1] : vector<2x1xi32> to !pair
  %3 = vector.mask %m { vector.reduction <add>, %v, %x : vector<1xi32> into i32 } : vector<1xi1> -> i32
  %4 = vector.mask %n { vector.multi_reduction <add>, %t, %p [1] : vector<2x1xi32> to !pair } : vector<2x1xi1> -> !pair
  return %0, %1, %2, %3, %4 : i32, i32, !pair, i32, !pair
}

func.func @sum_with_contraction(%p: !pair, %q: !pair, %x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %p, %q, %zero : !pair, !pair into i32
  %0 = arith.addi %dot, %x : i32
  return %0 : i32
}

func.func @float_sum_with_contraction(%p: vector<2xi8>, %q: vector<2xi8>, %n: i8) -> f32 {
  %zero = arith.constant 0.0 : f32
  %a = arith.sitofp %p : vector<2xi8> to vector<2xf32>
  %b = arith.sitofp %q : vector<2xi8> to vector<2xf32>
  %x = arith.sitofp %n : i8 to f32
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %a, %b, %zero : vector<2xf32>, vector<2xf32> into f32
  %0 = arith.addf %dot, %x fastmath<fast> : f32
  return %0 : f32
}
