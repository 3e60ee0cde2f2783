// --linalg-fold-unit-extent-dims. A Rust test runs each function before and after, as for canonicalize.mlir.
// RUN: spirula-opt %s --linalg-generalize-named-ops --linalg-fold-unit-extent-dims | diff - %S/unit-dims.expected
// RUN: spirula-opt %s --linalg-generalize-named-ops --linalg-fold-unit-extent-dims=use-rank-reducing-slices | diff - %S/unit-dims-slices.expected

!row = tensor<1x?xi32>
!column = tensor<?x1xi32>

func.func @outer_product(%a: !column, %b: !row, %c: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %0 = linalg.matmul ins(%a, %b : !column, !row) outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %0 : tensor<?x?xi32>
}

func.func @indices(%init: tensor<1x?x1xindex>) -> tensor<1x?x1xindex> {
  %0 = linalg.map outs(%init : tensor<1x?x1xindex>) (%out: index) {
    %i = linalg.index 1 : index
    linalg.yield %i : index
  }
  return %0 : tensor<1x?x1xindex>
}

func.func @buffers(%a: memref<1x4xi32>, %b: memref<1x4xi32>, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  linalg.add ins(%a, %b : memref<1x4xi32>, memref<1x4xi32>) outs(%b : memref<1x4xi32>)
  %0 = memref.load %b[%c0, %i] : memref<1x4xi32>
  return %0 : i32
}

// Without the loop over the filter, the input, which is longer, would give the size of the other loop.
func.func @window_of_one(%input: tensor<?xi32>, %filter: tensor<1xi32>, %init: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.conv_1d ins(%input, %filter : tensor<?xi32>, tensor<1xi32>) outs(%init : tensor<3xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

func.func @pads_and_slices(%m: tensor<4x4xi32>, %x: i32) -> tensor<4x4xi32> {
  %0 = tensor.extract_slice %m[1, 0] [1, 3] [1, 1] : tensor<4x4xi32> to tensor<1x3xi32>
  %1 = tensor.pad %0 low[0, 1] high[0, 0] { ^bb0(%i: index, %j: index): tensor.yield %x : i32 } : tensor<1x3xi32> to tensor<1x4xi32>
  %2 = tensor.insert_slice %1 into %m[2, 0] [1, 4] [1, 1] : tensor<1x4xi32> into tensor<4x4xi32>
  return %2 : tensor<4x4xi32>
}
