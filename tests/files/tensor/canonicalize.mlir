// What --canonicalize makes of tensor ops. A Rust test runs each function before and after, with 4 for each dynamic
// size and 2 for each index, but for those whose name starts with `undefined`.
// RUN: spirula-opt %s --canonicalize | diff - %S/canonicalize.expected

!v = tensor<4xi32>
!d = tensor<?xi32>
!m = tensor<4x4xi32>
!dd = tensor<?x?xi32>

func.func @casts(%v: !v, %d: !d) -> (!v, !v, !d, !v, tensor<?xf32>) {
  %0 = tensor.cast %v : !v to !d
  %1 = tensor.cast %0 : !d to !v
  %2 = tensor.bitcast %v : !v to tensor<4xf32>
  %3 = tensor.bitcast %2 : tensor<4xf32> to !v
  %4 = tensor.cast %d : !d to !v
  %5 = tensor.cast %4 : !v to !d
  %6 = tensor.concat dim(0) %d : (!d) -> !v
  %7 = tensor.bitcast %d : !d to tensor<?xf32>
  return %1, %3, %5, %6, %7 : !v, !v, !d, !v, tensor<?xf32>
}

func.func @sizes(%v: !v, %d: !d, %m: !dd, %n: index, %x: i32) -> (index, index, index, index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rank = tensor.rank %m : !dd
  %cast = tensor.cast %v : !v to !d
  %0 = tensor.dim %cast, %c0 : !d
  %empty = tensor.empty(%n) : tensor<3x?xi32>
  %1 = tensor.dim %empty, %c1 : tensor<3x?xi32>
  %row = tensor.extract_slice %m[0, 1] [1, %n] [1, 1] : !dd to !d
  %2 = tensor.dim %row, %c0 : !d
  %inserted = tensor.insert %x into %d[%n] : !d
  %3 = tensor.dim %inserted, %c0 : !d
  %shape = tensor.from_elements %n, %n : tensor<2xindex>
  %square = tensor.reshape %d(%shape) : (!d, tensor<2xindex>) -> !dd
  %4 = tensor.dim %square, %c1 : !dd
  %narrow = arith.index_cast %shape : tensor<2xindex> to tensor<2xi32>
  %other = tensor.reshape %d(%narrow) : (!d, tensor<2xi32>) -> !dd
  %5 = tensor.dim %other, %c1 : !dd
  %column = tensor.extract_slice %m[0, 1] [%n, 1] [1, 1] : !dd to tensor<?x1xi32>
  %flat = tensor.collapse_shape %column [[0, 1]] : tensor<?x1xi32> into !d
  %6 = tensor.dim %flat, %c0 : !d
  return %rank, %0, %1, %2, %3, %4, %5, %6 : index, index, index, index, index, index, index, index
}

func.func @elements(%v: !v, %i: index, %x: i32, %y: i32) -> (i32, i32, i32, i32, i32, i32, i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sevens = arith.constant dense<7> : !v
  %table = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %0 = tensor.extract %sevens[%i] : !v
  %1 = tensor.extract %table[%c1, %c0] : tensor<2x2xi32>
  %splat = tensor.splat %x : !v
  %2 = tensor.extract %splat[%i] : !v
  %pair = tensor.from_elements %x, %y : tensor<2xi32>
  %3 = tensor.extract %pair[%c1] : tensor<2xi32>
  %inserted = tensor.insert %x into %v[%i] : !v
  %4 = tensor.extract %inserted[%i] : !v
  %5 = tensor.extract %inserted[%c1] : !v
  %cast = tensor.cast %v : !v to !d
  %6 = tensor.extract %cast[%i] : !d
  %generated = tensor.generate {
  ^bb0(%j: index):
    %e = tensor.extract %v[%j] : !v
    %s = arith.addi %e, %x : i32
    tensor.yield %s : i32
  } : !v
  %7 = tensor.extract %generated[%i] : !v
  %8 = tensor.extract %table[%c1, %c1] : tensor<2x2xi32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : i32, i32, i32, i32, i32, i32, i32, i32, i32
}

func.func @undefined_or_sparse() -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %sparse = arith.constant sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi32>
  %0 = tensor.extract %sparse[%c1, %c0] : tensor<2x2xi32>
  %1 = tensor.extract %sparse[%c1, %c1] : tensor<2x2xi32>
  %2 = tensor.extract %sparse[%c0, %c2] : tensor<2x2xi32>
  return %0, %1, %2 : i32, i32, i32
}

// The region would read what the store wrote.
func.func @generate_reads_memory(%buffer: memref<4xi32>, %i: index, %x: i32) -> i32 {
  %0 = tensor.generate {
  ^bb0(%j: index):
    %e = memref.load %buffer[%j] : memref<4xi32>
    tensor.yield %e : i32
  } : !v
  memref.store %x, %buffer[%i] : memref<4xi32>
  %1 = tensor.extract %0[%i] : !v
  return %1 : i32
}

func.func @constants(%v: !v, %i: index, %at: tensor<0x1xindex>) -> (!v, !d, tensor<2xi32>, !v, tensor<2xi32>, tensor<0x1xi32>) {
  %c7 = arith.constant 7 : i32
  %c8 = arith.constant 8 : i32
  %sevens = arith.constant dense<7> : !v
  %0 = tensor.insert %c7 into %sevens[%i] : !v
  %cast = tensor.cast %v : !v to !d
  %1 = tensor.insert %c7 into %cast[%i] : !d
  %2 = tensor.from_elements %c7, %c8 : tensor<2xi32>
  %3 = tensor.splat %c8 : !v
  %4 = tensor.extract_slice %sevens[%i] [2] [1] : !v to tensor<2xi32>
  %5 = tensor.gather %sevens[%at] gather_dims([0]) : (!v, tensor<0x1xindex>) -> tensor<0x1xi32>
  return %0, %1, %2, %3, %4, %5 : !v, !d, tensor<2xi32>, !v, tensor<2xi32>, tensor<0x1xi32>
}

!s = tensor<2x2xi32>

func.func @reshapes_of_known_elements(%x: i32, %y: i32) -> (!s, !s, !s, !v, !v, !v, !s, !s, !s) {
  %shape = arith.constant dense<2> : tensor<2xindex>
  %a = arith.constant dense<[1, 2, 3, 4]> : !v
  %b = tensor.splat %x : !v
  %c = tensor.from_elements %x, %y, %y, %y : !v
  %0 = tensor.expand_shape %a [[0, 1]] output_shape [2, 2] : !v into !s
  %1 = tensor.expand_shape %b [[0, 1]] output_shape [2, 2] : !v into !s
  %2 = tensor.expand_shape %c [[0, 1]] output_shape [2, 2] : !v into !s
  %3 = tensor.collapse_shape %0 [[0, 1]] : !s into !v
  %4 = tensor.collapse_shape %1 [[0, 1]] : !s into !v
  %5 = tensor.collapse_shape %2 [[0, 1]] : !s into !v
  %6 = tensor.reshape %a(%shape) : (!v, tensor<2xindex>) -> !s
  %7 = tensor.reshape %b(%shape) : (!v, tensor<2xindex>) -> !s
  %8 = tensor.reshape %c(%shape) : (!v, tensor<2xindex>) -> !s
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : !s, !s, !s, !v, !v, !v, !s, !s, !s
}

func.func @idle_reshapes(%v: !v, %m: !dd) -> (!v, !v, !v, !dd, !dd) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %square = arith.constant dense<2> : tensor<2xindex>
  %line = arith.constant dense<4> : tensor<1xindex>
  %0 = tensor.collapse_shape %v [[0]] : !v into !v
  %1 = tensor.expand_shape %v [[0]] output_shape [4] : !v into !v
  %there = tensor.reshape %v(%square) : (!v, tensor<2xindex>) -> !s
  %2 = tensor.reshape %there(%line) : (!s, tensor<1xindex>) -> !v
  %rows = tensor.dim %m, %c0 : !dd
  %columns = tensor.dim %m, %c1 : !dd
  %same = tensor.from_elements %rows, %columns : tensor<2xindex>
  %3 = tensor.reshape %m(%same) : (!dd, tensor<2xindex>) -> !dd
  %swapped = tensor.from_elements %columns, %rows : tensor<2xindex>
  %4 = tensor.reshape %m(%swapped) : (!dd, tensor<2xindex>) -> !dd
  return %0, %1, %2, %3, %4 : !v, !v, !v, !dd, !dd
}

func.func @reshapes_in_a_row(%a: tensor<2x3x4xi32>, %d: !d, %n: index)
    -> (tensor<24xi32>, tensor<6x4xi32>, tensor<2x3x2x2xi32>, tensor<4x6xi32>, tensor<1x?x?xi32>, tensor<?x?xi32>) {
  %wide = tensor.collapse_shape %a [[0], [1, 2]] : tensor<2x3x4xi32> into tensor<2x12xi32>
  %0 = tensor.collapse_shape %wide [[0, 1]] : tensor<2x12xi32> into tensor<24xi32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [6, 4] : tensor<24xi32> into tensor<6x4xi32>
  %2 = tensor.expand_shape %wide [[0], [1, 2, 3]] output_shape [2, 3, 2, 2] : tensor<2x12xi32> into tensor<2x3x2x2xi32>
  %3 = tensor.expand_shape %0 [[0, 1]] output_shape [4, 6] : tensor<24xi32> into tensor<4x6xi32>
  %split = tensor.expand_shape %d [[0, 1]] output_shape [%n, %n] : !d into !dd
  %4 = tensor.expand_shape %split [[0, 1], [2]] output_shape [1, %n, %n] : !dd into tensor<1x?x?xi32>
  %5 = tensor.collapse_shape %4 [[0, 1], [2]] : tensor<1x?x?xi32> into !dd
  return %0, %1, %2, %3, %4, %5 : tensor<24xi32>, tensor<6x4xi32>, tensor<2x3x2x2xi32>, tensor<4x6xi32>, tensor<1x?x?xi32>, !dd
}

// The types are the same, but 4 x 4 becomes 2 x 8.
func.func @reshape_to_other_dynamic_sizes(%m: !dd, %n: index) -> !dd {
  %c4 = arith.constant 4 : index
  %eight = arith.muli %n, %c4 : index
  %0 = tensor.collapse_shape %m [[0, 1]] : !dd into !d
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%n, %eight] : !d into !dd
  return %1 : !dd
}

func.func @reshapes_of_casts(%m: !m, %v: !v, %n: index) -> (!d, tensor<?x2xi32>) {
  %0 = tensor.cast %m : !m to !dd
  %1 = tensor.collapse_shape %0 [[0, 1]] : !dd into !d
  %2 = tensor.cast %v : !v to !d
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [%n, 2] : !d into tensor<?x2xi32>
  return %1, %3 : !d, tensor<?x2xi32>
}

func.func @slices(%v: !v, %w: !v, %p: tensor<2xi32>, %none: tensor<0xi32>, %i: index) -> (!v, !v, !v, tensor<2xi32>, !v, !v, !v) {
  %0 = tensor.extract_slice %v[0] [4] [1] : !v to !v
  %1 = tensor.insert_slice %w into %v[0] [4] [1] : !v into !v
  %2 = tensor.insert_slice %none into %v[1] [0] [1] : tensor<0xi32> into !v
  %with = tensor.insert_slice %p into %v[%i] [2] [1] : tensor<2xi32> into !v
  %3 = tensor.extract_slice %with[%i] [2] [1] : !v to tensor<2xi32>
  %part = tensor.extract_slice %w[%i] [2] [1] : !v to tensor<2xi32>
  %4 = tensor.insert_slice %part into %w[%i] [2] [1] : tensor<2xi32> into !v
  %5 = tensor.insert_slice %part into %with[%i] [2] [1] : tensor<2xi32> into !v
  %6 = tensor.insert_slice %part into %with[1] [2] [1] : tensor<2xi32> into !v
  return %0, %1, %2, %3, %4, %5, %6 : !v, !v, !v, tensor<2xi32>, !v, !v, !v
}

func.func @static_sizes(%m: !m, %d: !d, %dd: !dd, %n: index, %x: i32) -> (!d, tensor<2xi32>, !dd, !d, !dd, index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %cast = tensor.cast %m : !m to !dd
  %0 = tensor.extract_slice %cast[%c1, 0] [1, %c4] [1, %c1] : !dd to !d
  %part = tensor.extract_slice %d[1] [%n] [1] : !d to !d
  %1 = tensor.cast %part : !d to tensor<2xi32>
  %2 = tensor.insert_slice %d into %cast[%c1, 0] [1, %c4] [1, 1] : !d into !dd
  %3 = tensor.generate %c4 {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : !d
  %4 = tensor.concat dim(0) %m, %dd : (!m, !dd) -> !dd
  %empty = tensor.empty(%n, %c4) : !dd
  %known = tensor.cast %empty : !dd to tensor<2x4xi32>
  %5 = tensor.rank %known : tensor<2x4xi32>
  return %0, %1, %2, %3, %4, %5 : !d, tensor<2xi32>, !dd, !d, !dd, index
}

// Static, these would not verify.
func.func @undefined_sizes(%v: !v) -> (!d, !d) {
  %c9 = arith.constant 9 : index
  %negative = arith.constant -1 : index
  %0 = tensor.extract_slice %v[0] [%c9] [1] : !v to !d
  %1 = tensor.empty(%negative) : !d
  return %0, %1 : !d, !d
}

func.func @pads(%v: !v, %n: index, %x: i32, %y: i32) -> (!d, !v, !d, !d, tensor<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.pad %v low[%c0] high[0] { ^bb0(%i: index): tensor.yield %x : i32 } : !v to !d
  %1 = tensor.pad %v nofold low[0] high[0] { ^bb0(%i: index): tensor.yield %x : i32 } : !v to !v
  %first = tensor.pad %0 low[%c1] high[%n] { ^bb0(%i: index): tensor.yield %x : i32 } : !d to !d
  %2 = tensor.pad %first low[2] high[1] { ^bb0(%i: index): tensor.yield %x : i32 } : !d to !d
  %3 = tensor.pad %first low[2] high[1] { ^bb0(%i: index): tensor.yield %y : i32 } : !d to !d
  %vague = tensor.pad %v low[%n] high[%n] { ^bb0(%i: index): tensor.yield %x : i32 } : !v to !d
  %4 = tensor.cast %vague : !d to tensor<8xi32>
  return %0, %1, %2, %3, %4 : !d, !v, !d, !d, tensor<8xi32>
}

func.func @pads_of_a_tile(%m: !m, %n: index, %x: i32) -> !m {
  %0 = tensor.extract_slice %m[1, 0] [%n, 4] [1, 1] : !m to tensor<?x4xi32>
  %1 = tensor.pad %0 low[0, 0] high[%n, 0] { ^bb0(%i: index, %j: index): tensor.yield %x : i32 } : tensor<?x4xi32> to !m
  %2 = tensor.extract_slice %1[0, 2] [4, %n] [1, 1] : !m to tensor<4x?xi32>
  %3 = tensor.pad %2 low[0, 0] high[0, %n] { ^bb0(%i: index, %j: index): tensor.yield %x : i32 } : tensor<4x?xi32> to !m
  return %3 : !m
}

func.func @parallel_insertion(%m: !m, %d: !d) -> !m {
  %c4 = arith.constant 4 : index
  %0 = scf.forall (%i) in (4) shared_outs(%out = %m) -> (!m) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %d into %out[%i, 0] [1, %c4] [1, 1] : !d into !m
    }
  }
  return %0 : !m
}
