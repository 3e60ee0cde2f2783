// The ops that have no twin on memrefs give the same numbers on tensors, on buffers and in loops.
// RUN: spirula-opt %s --run f --args [[1,2,3],[4,5,6]] 2 | FileCheck %s
// RUN: spirula-opt %s --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops --run f --args [[1,2,3],[4,5,6]] 2 | FileCheck %s

// CHECK: dense<{{\[\[}}3, 6], [1, 4]]>
// CHECK-NEXT: dense<{{\[\[}}2, 2, 6], [8, 5, 12]]>
// CHECK-NEXT: dense<{{\[\[\[}}1, 2], [4, 5]], {{\[\[}}3, 9], [6, 9]]]>
// CHECK-NEXT: dense<{{\[\[}}1, 2, 3], [4, 5, 6]]>
// CHECK-NEXT: dense<[0, 1, 4, 9, 9, 5, 6]>
// CHECK-NEXT: dense<{{\[\[}}1, 2], [3, 4], [5, 6]]>
func.func @f(%t: tensor<2x3xi32>, %two: index) -> (tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x2x?xi32>, tensor<2x3xi32>, tensor<?xi32>, tensor<?x?xi32>) {
  %nine = arith.constant 9 : i32
  %three = arith.constant 3 : index
  %at = arith.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %columns = tensor.gather %t[%at] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x2xi32>
  %doubled = arith.addi %columns, %columns : tensor<2x2xi32>
  %scattered = tensor.scatter %doubled into %t[%at] scatter_dims([1]) unique : (tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>

  %tiles = tensor.empty(%two) : tensor<2x2x?xi32>
  %packed = linalg.pack %t padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [%two] into %tiles : tensor<2x3xi32> -> tensor<2x2x?xi32>
  %plain = bufferization.alloc_tensor() : tensor<2x3xi32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [%two] into %plain : tensor<2x2x?xi32> -> tensor<2x3xi32>

  %squares = tensor.generate %three {
  ^bb0(%i: index):
    %0 = arith.index_cast %i : index to i32
    %1 = arith.muli %0, %0 : i32
    tensor.yield %1 : i32
  } : tensor<?xi32>
  %nines = tensor.splat %nine[%two] : tensor<?xi32>
  %joined = tensor.concat dim(0) %squares, %nines : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %padded = tensor.pad %joined low[0] high[%two] {
  ^bb0(%i: index):
    %0 = arith.index_cast %i : index to i32
    tensor.yield %0 : i32
  } : tensor<?xi32> to tensor<?xi32>

  %shape = tensor.from_elements %three, %two : tensor<2xindex>
  %reshaped = tensor.reshape %t(%shape) : (tensor<2x3xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  return %columns, %scattered, %packed, %unpacked, %padded, %reshaped : tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x2x?xi32>, tensor<2x3xi32>, tensor<?xi32>, tensor<?x?xi32>
}
