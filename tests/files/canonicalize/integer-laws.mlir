// The three dialects share their laws of integers.
// RUN: spirula-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @arith(
// CHECK-SAME:    %{{.*}}: i32, %[[Y:.*]]: i32)
// CHECK-NEXT:    %[[ZERO:.*]] = arith.constant 0
// CHECK-NEXT:    arith.subi %[[ZERO]], %[[Y]]
// CHECK:         return %{{.*}}, %arg0, %[[Y]] :
func.func @arith(%x: i32, %y: i32) -> (i32, i32, i32) {
  %sum = arith.addi %x, %y : i32
  %negated = arith.subi %x, %sum : i32
  %first = arith.subi %sum, %y : i32
  %either = arith.ori %x, %y : i32
  %second = arith.andi %either, %y : i32
  return %negated, %first, %second : i32, i32, i32
}

// CHECK-LABEL: @index(
// CHECK-SAME:    %{{.*}}: index, %[[Y:.*]]: index)
// CHECK-NEXT:    %[[ZERO:.*]] = index.constant 0
// CHECK-NEXT:    index.sub %[[ZERO]], %[[Y]]
// CHECK:         return %{{.*}}, %arg0, %[[Y]] :
func.func @index(%x: index, %y: index) -> (index, index, index) {
  %sum = index.add %x, %y
  %negated = index.sub %x, %sum
  %first = index.sub %sum, %y
  %either = index.or %x, %y
  %second = index.and %either, %y
  return %negated, %first, %second : index, index, index
}

// CHECK-LABEL: @spirv(
// CHECK-SAME:    %{{.*}}: i32, %[[Y:.*]]: i32)
// CHECK-NEXT:    spirv.SNegate %[[Y]]
// CHECK:         return %{{.*}}, %arg0, %[[Y]] :
func.func @spirv(%x: i32, %y: i32) -> (i32, i32, i32) {
  %sum = spirv.IAdd %x, %y : i32
  %negated = spirv.ISub %x, %sum : i32
  %first = spirv.ISub %sum, %y : i32
  %either = spirv.BitwiseOr %x, %y : i32
  %second = spirv.BitwiseAnd %either, %y : i32
  return %negated, %first, %second : i32, i32, i32
}
