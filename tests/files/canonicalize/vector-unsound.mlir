// Folds of vector that would change a result. MLIR 22 makes each of them.
// RUN: spirula-opt %s --run main | FileCheck %s
// RUN: spirula-opt %s --canonicalize --run main | FileCheck %s

// A reduction of no dimension still has its accumulator.
// CHECK: ( 11, 22 )
func.func @no_dimension(%v: vector<2xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
  %0 = vector.multi_reduction <add>, %v, %acc [] : vector<2xi32> to vector<2xi32>
  return %0 : vector<2xi32>
}

// The only lane may be masked off.
// CHECK-NEXT: 0
func.func @masked_lane(%mask: vector<1xi1>, %v: vector<1xi32>) -> i32 {
  %0 = vector.mask %mask { vector.reduction <add>, %v : vector<1xi32> into i32 } : vector<1xi1> -> i32
  return %0 : i32
}

// A masked copy is no copy of the whole tensor.
// CHECK-NEXT: ( 1, -1 )
func.func @masked_copy(%from: tensor<2xi32>, %to: tensor<2xi32>, %mask: vector<2xi1>, %pad: i32) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %from[%c0], %pad, %mask {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  %0 = vector.transfer_write %v, %to[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
  return %0 : tensor<2xi32>
}

// Only a sum can start at what is added to it.
// CHECK-NEXT: 3
func.func @greatest_product(%v: vector<2xi32>, %more: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"], kind = #vector.kind<maxsi>} %v, %v, %zero : vector<2xi32>, vector<2xi32> into i32
  %1 = arith.addi %0, %more : i32
  return %1 : i32
}

// The source can be broadcast to the last type too, but its lanes then lie elsewhere.
// CHECK-NEXT: ( ( ( 1, 1 ), ( 1, 2 ) ), ( ( 2, 2 ), ( 1, 1 ) ), ( ( 1, 2 ), ( 2, 2 ) ) )
func.func @regrouped_copies(%column: vector<2x1xi32>) -> vector<3x2x2xi32> {
  %0 = vector.broadcast %column : vector<2x1xi32> to vector<2x2x3xi32>
  %1 = vector.shape_cast %0 : vector<2x2x3xi32> to vector<3x2x2xi32>
  return %1 : vector<3x2x2xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %v = arith.constant dense<[1, 2]> : vector<2xi32>
  %tens = arith.constant dense<[10, 20]> : vector<2xi32>
  %minus = arith.constant -1 : i32
  %0 = call @no_dimension(%v, %tens) : (vector<2xi32>, vector<2xi32>) -> vector<2xi32>
  vector.print %0 : vector<2xi32>
  %off = arith.constant dense<false> : vector<1xi1>
  %five = arith.constant dense<5> : vector<1xi32>
  %1 = call @masked_lane(%off, %five) : (vector<1xi1>, vector<1xi32>) -> i32
  vector.print %1 : i32
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %first = arith.constant dense<[true, false]> : vector<2xi1>
  %copy = call @masked_copy(%t, %t, %first, %minus) : (tensor<2xi32>, tensor<2xi32>, vector<2xi1>, i32) -> tensor<2xi32>
  %2 = vector.transfer_read %copy[%c0], %minus : tensor<2xi32>, vector<2xi32>
  vector.print %2 : vector<2xi32>
  %3 = call @greatest_product(%v, %minus) : (vector<2xi32>, i32) -> i32
  vector.print %3 : i32
  %column = arith.constant dense<[[1], [2]]> : vector<2x1xi32>
  %4 = call @regrouped_copies(%column) : (vector<2x1xi32>) -> vector<3x2x2xi32>
  vector.print %4 : vector<3x2x2xi32>
  return
}
