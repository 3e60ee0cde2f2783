// RUN: spirula-opt %s --canonicalize | FileCheck %s

// A cast between a scalar and a vector of one lane changes more than the signedness, so no op may look through it.
// CHECK-LABEL: func.func @stays
// CHECK-NEXT:    %[[SCALAR:.*]] = spirv.Bitcast %arg0
// CHECK-NEXT:    spirv.ISub %[[SCALAR]], %arg1
// CHECK-NEXT:    spirv.ISub %arg1, %[[SCALAR]]
// CHECK-NEXT:    spirv.Not %[[SCALAR]]
func.func @stays(%v: vector<1xi32>, %y: i32) -> (i32, i32, i32) {
  %x = "spirv.Bitcast"(%v) : (vector<1xi32>) -> i32
  %first = spirv.ISub %x, %y : i32
  %second = spirv.ISub %y, %x : i32
  %only = spirv.Not %x : i32
  return %first, %second, %only : i32, i32, i32
}
