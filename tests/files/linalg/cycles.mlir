// In a module, ops may use each other's results. The passes end, and leave valid IR.
// RUN: spirula-opt %s --allow-unregistered-dialect --canonicalize --linalg-generalize-named-ops --linalg-fuse-elementwise-ops --linalg-fold-unit-extent-dims | FileCheck %s

!v = tensor<2xf32>
!column = tensor<2x1xf32>
!tile = tensor<1x2xf32>

// CHECK: linalg.generic
%0 = linalg.exp ins(%1 : !v) outs(%2 : !v) -> !v
%1 = linalg.exp ins(%0 : !v) outs(%2 : !v) -> !v
%2 = tensor.empty() : !v

// CHECK: tensor.collapse_shape
%3 = tensor.collapse_shape %4 [[0, 1]] : !column into !v
%4 = tensor.expand_shape %3 [[0, 1]] output_shape [2, 1] : !v into !column

// CHECK: linalg.pack
%5 = tensor.empty() : !tile
%6 = linalg.pack %7 inner_dims_pos = [0] inner_tiles = [2] into %5 : !v -> !tile
%7 = linalg.unpack %6 inner_dims_pos = [0] inner_tiles = [2] into %2 : !tile -> !v

"test.use"(%0, %3, %6) : (!v, !v, !tile) -> ()
