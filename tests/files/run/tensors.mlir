// RUN: spirula-opt %s --run shapes --args [[1,2,3],[4,5,6]] | FileCheck %s --check-prefix=SHAPES
// RUN: spirula-opt %s --run values --args [1,2,3] | FileCheck %s --check-prefix=VALUES
// RUN: spirula-opt %s --run packing --args [1,2,3] | FileCheck %s --check-prefix=PACKING
// RUN: spirula-opt %s --run scans --args [3,1,3,2] | FileCheck %s --check-prefix=SCANS
// RUN: spirula-opt %s --run attention | FileCheck %s --check-prefix=ATTENTION
// RUN: spirula-opt %s --run winograd | FileCheck %s --check-prefix=WINOGRAD
// RUN: spirula-opt %s --run many_inserts | FileCheck %s --check-prefix=MANY
// RUN: not spirula-opt %s --run add --args [1,2] [1,2,3] 2>&1 | FileCheck %s --check-prefix=SIZES
// RUN: not spirula-opt %s --run add --args [[1,2]] [1,2] 2>&1 | FileCheck %s --check-prefix=RANK
// RANK: is no value of type 'tensor<?xi32>'

// SHAPES: dense<[6, 5, 4]> : tensor<3xi32>
// SHAPES-NEXT: dense<[0, 6, 5, 4, 4, 5, 6, 5, 4]> : tensor<9xi32>
// SHAPES-NEXT: dense<{{\[\[}}3, 6], [1, 4]]> : tensor<2x2xi32>
// SHAPES-NEXT: dense<{{\[\[}}1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
// SHAPES-NEXT: dense<{{\[\[}}1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
func.func @shapes(%t: tensor<?x?xi32>) -> (tensor<3xi32>, tensor<?xi32>, tensor<2x2xi32>, tensor<?x2xi32>, tensor<2x3xi32>) {
  %c3 = arith.constant 3 : index
  %backward = tensor.extract_slice %t[1, 2] [1, 3] [1, -1] : tensor<?x?xi32> to tensor<3xi32>
  %padded = tensor.pad %backward low[1] high[2] {
  ^bb0(%i: index):
    %0 = arith.index_cast %i : index to i32
    tensor.yield %0 : i32
  } : tensor<3xi32> to tensor<6xi32>
  %joined = tensor.concat dim(0) %padded, %backward : (tensor<6xi32>, tensor<3xi32>) -> tensor<?xi32>
  %static = tensor.cast %t : tensor<?x?xi32> to tensor<2x3xi32>
  %at = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %columns = tensor.gather %static[%at] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %pairs = tensor.expand_shape %flat [[0, 1]] output_shape [%c3, 2] : tensor<?xi32> into tensor<?x2xi32>
  %back = tensor.scatter %columns into %static[%at] scatter_dims([1]) unique : (tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x3xi32>
  return %backward, %joined, %columns, %pairs, %back : tensor<3xi32>, tensor<?xi32>, tensor<2x2xi32>, tensor<?x2xi32>, tensor<2x3xi32>
}

// An update leaves a tensor that is read later as it was, also when that is in the next iteration.
// VALUES: dense<[1, 2, 9]> : tensor<3xi32>
// VALUES-NEXT: dense<[9, 2, 3]> : tensor<3xi32>
func.func @values(%t: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %nine = arith.constant 9 : i32
  %first = tensor.insert %nine into %t[%c0] : tensor<3xi32>
  %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%unused = %first) -> tensor<3xi32> {
    %0 = tensor.insert %nine into %t[%i] : tensor<3xi32>
    scf.yield %0 : tensor<3xi32>
  }
  return %last, %first : tensor<3xi32>, tensor<3xi32>
}

// PACKING: dense<{{\[\[}}1, 2], [3, -1]]> : tensor<2x2xi32>
// PACKING-NEXT: dense<[1, 2, 3]> : tensor<3xi32>
func.func @packing(%t: tensor<3xi32>) -> (tensor<2x2xi32>, tensor<3xi32>) {
  %padding = arith.constant -1 : i32
  %tiles = tensor.empty() : tensor<2x2xi32>
  %plain = tensor.empty() : tensor<3xi32>
  %0 = linalg.pack %t padding_value(%padding : i32) inner_dims_pos = [0] inner_tiles = [2] into %tiles : tensor<3xi32> -> tensor<2x2xi32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [2] into %plain : tensor<2x2xi32> -> tensor<3xi32>
  return %0, %1 : tensor<2x2xi32>, tensor<3xi32>
}

// SCANS: dense<[10, 13, 14, 17]> : tensor<4xi32>
// SCANS-NEXT: dense<[1, 3, 0, 2]> : tensor<4xi32>
// SCANS-NEXT: dense<[0, 1, 3, 2]> : tensor<4xi32>
func.func @scans(%t: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %ten = arith.constant dense<10> : tensor<i32>
  %zeros = arith.constant dense<0> : tensor<4xi32>
  %places = arith.constant dense<[0, 1, 2, 3]> : tensor<4xi32>
  %sums:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%t : tensor<4xi32>) outs(%zeros, %ten : tensor<4xi32>, tensor<i32>) {
  ^bb0(%a: i32, %b: i32):
    %0 = arith.addi %a, %b : i32
    tm_tensor.yield %0 : i32
  } -> tensor<4xi32>, tensor<i32>
  %sorted:2 = tm_tensor.sort dimension(0) outs(%t, %places : tensor<4xi32>, tensor<4xi32>) {
  ^bb0(%a: i32, %b: i32, %i: i32, %j: i32):
    %0 = arith.cmpi sle, %a, %b : i32
    tm_tensor.yield %0 : i1
  } -> tensor<4xi32>, tensor<4xi32>
  %at = tensor.expand_shape %t [[0, 1]] output_shape [4, 1] : tensor<4xi32> into tensor<4x1xi32>
  %binned = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false) ins(%places, %at : tensor<4xi32>, tensor<4x1xi32>) outs(%zeros : tensor<4xi32>) {
  ^bb0(%update: i32, %old: i32):
    %0 = arith.addi %update, %old : i32
    tm_tensor.yield %0 : i32
  } -> tensor<4xi32>
  return %sums#0, %sorted#1, %binned : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}

// The first query sees both keys, whose scores differ by 2. The second sees one, and the third none.
// ATTENTION: dense<{{\[\[}}0.880797088], [1.000000e+00], [0.000000e+00]]>
// ATTENTION-NEXT: dense<[0.119202919, 0.880797088]>
func.func @attention() -> (tensor<3x1xf32>, tensor<2xf32>) {
  %query = arith.constant dense<1.0> : tensor<3x4xf32>
  %key = arith.constant dense<[[0.0, 0.0, 0.0, 0.0], [1.0, 1.0, 1.0, 1.0]]> : tensor<2x4xf32>
  %value = arith.constant dense<[[0.0], [1.0]]> : tensor<2x1xf32>
  %mask = arith.constant dense<[[true, true], [false, true], [false, false]]> : tensor<3x2xi1>
  %out = tensor.empty() : tensor<3x1xf32>
  %0 = tm_tensor.attention ins(%query, %key, %value, %mask : tensor<3x4xf32>, tensor<2x4xf32>, tensor<2x1xf32>, tensor<3x2xi1>) outs(%out : tensor<3x1xf32>) -> tensor<3x1xf32>
  %scores = arith.constant dense<[1000.0, 1002.0]> : tensor<2xf32>
  %1 = linalg.softmax dimension(0) ins(%scores : tensor<2xf32>) outs(%scores : tensor<2xf32>) -> tensor<2xf32>
  return %0, %1 : tensor<3x1xf32>, tensor<2xf32>
}

// Each size of Winograd's transforms gives the convolution of a row with [1, 2, 3] or [1, 2, 3, 4, 5].
// WINOGRAD: dense<[1.700000e+01, 1.200000e+01, 2.100000e+01, 3.800000e+01]>
// WINOGRAD-NEXT: dense<[1.700000e+01, 1.200000e+01, 2.100000e+01, 3.800000e+01]>
// WINOGRAD-NEXT: dense<[4.600000e+01, 7.700000e+01]>
func.func @winograd() -> (tensor<4xf32>, tensor<4xf32>, tensor<2xf32>) {
  %row = arith.constant dense<[[[[3.0], [1.0], [4.0], [1.0], [5.0], [9.0]]]]> : tensor<1x1x6x1xf64>
  %three = arith.constant dense<[[[[1.0], [2.0], [3.0]]]]> : tensor<1x1x3x1xf64>
  %five = arith.constant dense<[[[[1.0], [2.0], [3.0], [4.0], [5.0]]]]> : tensor<1x1x5x1xf64>
  %zeros4 = arith.constant dense<0.0> : tensor<1x1x4x1xf64>
  %zeros2 = arith.constant dense<0.0> : tensor<1x1x2x1xf64>
  %f4 = tensor.empty() : tensor<1x4x1x1xf64>
  %f6 = tensor.empty() : tensor<1x6x1x1xf64>
  %i4 = tensor.empty() : tensor<1x4x1x2x1x1xf64>
  %i6 = tensor.empty() : tensor<1x6x1x1x1x1xf64>

  %a0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%three : tensor<1x1x3x1xf64>) outs(%f4 : tensor<1x4x1x1xf64>) -> tensor<1x4x1x1xf64>
  %a1 = linalg.winograd_input_transform fmr(F_2_3) ins(%row : tensor<1x1x6x1xf64>) outs(%i4 : tensor<1x4x1x2x1x1xf64>) -> tensor<1x4x1x2x1x1xf64>
  %a2 = linalg.broadcast ins(%a0 : tensor<1x4x1x1xf64>) outs(%i4 : tensor<1x4x1x2x1x1xf64>) dimensions = [2, 3]
  %a3 = arith.mulf %a1, %a2 : tensor<1x4x1x2x1x1xf64>
  %a4 = linalg.winograd_output_transform fmr(F_2_3) ins(%a3 : tensor<1x4x1x2x1x1xf64>) outs(%zeros4 : tensor<1x1x4x1xf64>) -> tensor<1x1x4x1xf64>
  %a5 = tensor.collapse_shape %a4 [[0, 1, 2, 3]] : tensor<1x1x4x1xf64> into tensor<4xf64>
  %a = arith.truncf %a5 : tensor<4xf64> to tensor<4xf32>

  %b0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%three : tensor<1x1x3x1xf64>) outs(%f6 : tensor<1x6x1x1xf64>) -> tensor<1x6x1x1xf64>
  %b1 = linalg.winograd_input_transform fmr(F_4_3) ins(%row : tensor<1x1x6x1xf64>) outs(%i6 : tensor<1x6x1x1x1x1xf64>) -> tensor<1x6x1x1x1x1xf64>
  %b2 = linalg.broadcast ins(%b0 : tensor<1x6x1x1xf64>) outs(%i6 : tensor<1x6x1x1x1x1xf64>) dimensions = [2, 3]
  %b3 = arith.mulf %b1, %b2 : tensor<1x6x1x1x1x1xf64>
  %b4 = linalg.winograd_output_transform fmr(F_4_3) ins(%b3 : tensor<1x6x1x1x1x1xf64>) outs(%zeros4 : tensor<1x1x4x1xf64>) -> tensor<1x1x4x1xf64>
  %b5 = tensor.collapse_shape %b4 [[0, 1, 2, 3]] : tensor<1x1x4x1xf64> into tensor<4xf64>
  %b = arith.truncf %b5 : tensor<4xf64> to tensor<4xf32>

  %c0 = linalg.winograd_filter_transform fmr(F_2_5) ins(%five : tensor<1x1x5x1xf64>) outs(%f6 : tensor<1x6x1x1xf64>) -> tensor<1x6x1x1xf64>
  %c1 = linalg.winograd_input_transform fmr(F_2_5) ins(%row : tensor<1x1x6x1xf64>) outs(%i6 : tensor<1x6x1x1x1x1xf64>) -> tensor<1x6x1x1x1x1xf64>
  %c2 = linalg.broadcast ins(%c0 : tensor<1x6x1x1xf64>) outs(%i6 : tensor<1x6x1x1x1x1xf64>) dimensions = [2, 3]
  %c3 = arith.mulf %c1, %c2 : tensor<1x6x1x1x1x1xf64>
  %c4 = linalg.winograd_output_transform fmr(F_2_5) ins(%c3 : tensor<1x6x1x1x1x1xf64>) outs(%zeros2 : tensor<1x1x2x1xf64>) -> tensor<1x1x2x1xf64>
  %c5 = tensor.collapse_shape %c4 [[0, 1, 2, 3]] : tensor<1x1x2x1xf64> into tensor<2xf64>
  %c = arith.truncf %c5 : tensor<2xf64> to tensor<2xf32>
  return %a, %b, %c : tensor<4xf32>, tensor<4xf32>, tensor<2xf32>
}

// If each insertion copied the tensor, this would move twenty thousand million elements.
// MANY: 19998 : index
func.func @many_inserts() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 20000 : index
  %skipped = arith.constant 19999 : index
  %empty = tensor.empty() : tensor<1000000xindex>
  %full = scf.for %i = %c0 to %count step %c1 iter_args(%t = %empty) -> tensor<1000000xindex> {
    %is_wanted = arith.cmpi ne, %i, %skipped : index
    %next = scf.if %is_wanted -> tensor<1000000xindex> {
      %0 = tensor.insert %i into %t[%c0] : tensor<1000000xindex>
      scf.yield %0 : tensor<1000000xindex>
    } else {
      scf.yield %t : tensor<1000000xindex>
    }
    scf.yield %next : tensor<1000000xindex>
  }
  %last = tensor.extract %full[%c0] : tensor<1000000xindex>
  return %last : index
}

// SIZES: 'linalg.add' op has undefined behaviour: the sizes of the operands disagree
func.func @add(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %0 = linalg.add ins(%a, %b : tensor<?xi32>, tensor<?xi32>) outs(%a : tensor<?xi32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}
