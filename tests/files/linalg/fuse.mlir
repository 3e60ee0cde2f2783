// --linalg-fuse-elementwise-ops. A Rust test runs each function before and after, as for canonicalize.mlir.
// RUN: spirula-opt %s --linalg-generalize-named-ops --linalg-fuse-elementwise-ops | diff - %S/fuse.expected

!v = tensor<4xi32>
!d = tensor<?xi32>
!m = tensor<4x4xi32>
!dd = tensor<?x?xi32>
!iv = tensor<4xindex>
#id = affine_map<(i) -> (i)>
#diagonal = affine_map<(i) -> (i, i)>

func.func @chain_into_a_product(%a: !m, %b: !m, %v: !v) -> !m {
  %0 = linalg.broadcast ins(%v : !v) outs(%a : !m) dimensions = [0]
  %1 = linalg.add ins(%a, %0 : !m, !m) outs(%a : !m) -> !m
  %2 = linalg.transpose ins(%1 : !m) outs(%a : !m) permutation = [1, 0]
  %3 = linalg.matmul ins(%2, %b : !m, !m) outs(%b : !m) -> !m
  return %3 : !m
}

func.func @reduction_and_second_use_stay(%a: !m, %v: !v) -> (!v, !v) {
  %0 = linalg.reduce { arith.addi } ins(%a : !m) outs(%v : !v) dimensions = [1]
  %1 = linalg.mul ins(%0, %v : !v, !v) outs(%v : !v) -> !v
  %2 = linalg.sub ins(%1, %v : !v, !v) outs(%v : !v) -> !v
  return %1, %2 : !v, !v
}

// The producer adds to its init once, however often the consumer reads an element.
func.func @producer_reads_its_init(%v: !v, %w: !v, %m: !m) -> !m {
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%v : !v) outs(%w : !v) {
  ^bb0(%in: i32, %out: i32):
    %sum = arith.addi %in, %out : i32
    linalg.yield %sum : i32
  } -> !v
  %1 = linalg.broadcast ins(%0 : !v) outs(%m : !m) dimensions = [1]
  return %1 : !m
}

// Only the producer's init tells the size of the reduction.
func.func @indices(%init: tensor<?xindex>, %total: tensor<index>) -> tensor<index> {
  %0 = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%init : tensor<?xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> tensor<?xindex>
  %1 = linalg.reduce { arith.addi } ins(%0 : tensor<?xindex>) outs(%total : tensor<index>) dimensions = [0]
  return %1 : tensor<index>
}

// The load must come before the store.
func.func @producer_reads_memory(%buffer: memref<i32>, %v: !v, %x: i32) -> !v {
  %0 = linalg.map outs(%v : !v) (%init: i32) {
    %e = memref.load %buffer[] : memref<i32>
    linalg.yield %e : i32
  }
  memref.store %x, %buffer[] : memref<i32>
  %1 = linalg.add ins(%0, %v : !v, !v) outs(%v : !v) -> !v
  return %1 : !v
}

// All but the diagonal comes from the init, although the body does not read it.
func.func @partly_written_init(%v: !v, %m: !m) -> !m {
  %0 = linalg.generic {indexing_maps = [#id, #diagonal], iterator_types = ["parallel"]} ins(%v : !v) outs(%m : !m) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> !m
  return %0 : !m
}

func.func @needless_operands(%v: !v, %w: !v, %x: i32) -> !v {
  %sevens = arith.constant dense<7> : !v
  %splat = tensor.splat %x : !v
  %0:2 = linalg.generic {indexing_maps = [#id, #id, #id, #id, #id, #id], iterator_types = ["parallel"]}
      ins(%v, %v, %sevens, %splat : !v, !v, !v, !v) outs(%w, %w : !v, !v) {
  ^bb0(%a: i32, %b: i32, %c: i32, %d: i32, %first: i32, %second: i32):
    %1 = arith.muli %a, %c : i32
    %2 = arith.subi %b, %d : i32
    %3 = arith.addi %1, %2 : i32
    %4 = arith.addi %first, %3 : i32
    linalg.yield %4, %3 : i32, i32
  } -> (!v, !v)
  return %0#1 : !v
}

func.func @transposed_constant(%init: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %0 = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %1 = linalg.transpose ins(%0 : tensor<2x3xi32>) outs(%init : tensor<3x2xi32>) permutation = [1, 0]
  return %1 : tensor<3x2xi32>
}

func.func @through_reshapes(%a: !dd, %n: index) -> !dd {
  %0 = linalg.mul ins(%a, %a : !dd, !dd) outs(%a : !dd) -> !dd
  %flat = tensor.collapse_shape %0 [[0, 1]] : !dd into !d
  %1 = linalg.map ins(%flat : !d) outs(%flat : !d) (%in: i32, %init: i32) {
    %i = linalg.index 0 : index
    %narrow = arith.index_cast %i : index to i32
    %sum = arith.addi %in, %narrow : i32
    linalg.yield %sum : i32
  }
  %c4 = arith.constant 4 : index
  %eight = arith.muli %n, %c4 : index
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [%n, %eight] : !d into !dd
  return %2 : !dd
}

// The cast contradicts the sizes of the `tensor.empty`, and so stays. The pass still ends.
func.func @undefined_init(%v: !v) -> !v {
  %c3 = arith.constant 3 : index
  %empty = tensor.empty(%c3) : !d
  %init = tensor.cast %empty : !d to !v
  %0 = linalg.add ins(%v, %v : !v, !v) outs(%init : !v) -> !v
  return %0 : !v
}

// The verifier lets a size of zero pass, although it contradicts the input's.
func.func @undefined_transpose(%init: tensor<0x2xi32>) -> tensor<0x2xi32> {
  %0 = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]}
      ins(%0 : tensor<2x2xi32>) outs(%init : tensor<0x2xi32>) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> tensor<0x2xi32>
  return %1 : tensor<0x2xi32>
}
