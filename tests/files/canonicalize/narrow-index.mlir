// RUN: spirula-opt %s --canonicalize | FileCheck %s

// Each rewrite that is left out here would be wrong where `index` has 32 bits.

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {

// CHECK-LABEL: func.func @round_trips
// CHECK-NEXT:    %[[INDEX:.*]] = arith.index_cast %arg0 : i64 to index
// CHECK-NEXT:    %[[WIDE:.*]] = arith.index_cast %[[INDEX]] : index to i64
// CHECK-NEXT:    return %[[WIDE]], %arg1, %arg2
func.func @round_trips(%wide: i64, %narrow: i32, %index: index) -> (i64, i32, index) {
  %0 = arith.index_cast %wide : i64 to index
  %1 = arith.index_cast %0 : index to i64
  %2 = arith.index_castui %narrow : i32 to index
  %3 = arith.index_castui %2 : index to i32
  %4 = arith.index_cast %index : index to i64
  %5 = arith.index_cast %4 : i64 to index
  return %1, %3, %5 : i64, i32, index
}

// CHECK-LABEL: func.func @extremes
// CHECK:         %[[GREATER:.*]] = arith.maxsi %arg0
// CHECK-NEXT:    return %[[GREATER]], %arg1
func.func @extremes(%index: index, %wide: i64) -> (index, i64) {
  %least_index = arith.constant -9223372036854775808 : index
  %least = arith.constant -9223372036854775808 : i64
  %0 = arith.maxsi %index, %least_index : index
  %1 = arith.maxsi %wide, %least : i64
  return %0, %1 : index, i64
}

// CHECK-LABEL: func.func @merged_constants
// CHECK:         arith.addi %arg0, %c2147483648 : index
// CHECK-NEXT:    arith.muli %arg0, %c2147483648 : index
// CHECK-NEXT:    arith.addi %arg0, %c4 overflow<nsw> : index
func.func @merged_constants(%x: index) -> (index, index, index) {
  %half = arith.constant 0x40000000 : index
  %two = arith.constant 2 : index
  %0 = arith.addi %x, %half overflow<nsw> : index
  %1 = arith.addi %0, %half overflow<nsw> : index
  %2 = arith.muli %x, %half overflow<nsw> : index
  %3 = arith.muli %2, %two overflow<nsw> : index
  %4 = arith.addi %x, %two overflow<nsw> : index
  %5 = arith.addi %4, %two overflow<nsw> : index
  return %1, %3, %5 : index, index, index
}

}
