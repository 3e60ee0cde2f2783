// A literal becomes a constant wherever one fits, and a rule can read and make a constant lane by lane.
// RUN: spirula-opt %s --rules %S/Inputs/constants.rules | FileCheck %s

func.func private @callee(f32, i8)

// CHECK-LABEL: @literals
// CHECK-DAG: %[[INDEX:.*]] = arith.constant 0 : index
// CHECK-DAG: %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK-DAG: %[[SEVEN:.*]] = arith.constant 7 : i8
// CHECK-DAG: %[[HALF:.*]] = arith.constant 5.000000e-01 : f64
// CHECK:      %[[R:.*]] = memref.load %arg0[%[[INDEX]]]
// CHECK-NEXT: memref.store %[[ZERO]], %arg0[%arg1]
// CHECK-NEXT: call @callee(%[[R]], %[[SEVEN]])
// CHECK-NEXT: return %[[R]], %[[HALF]]
func.func @literals(%m: memref<1xf32>, %i: index) -> (f32, f64) {
  %r = memref.load %m[%i] : memref<1xf32>
  %float = ub.poison : f32
  %byte = ub.poison : i8
  %double = ub.poison : f64
  memref.store %float, %m[%i] : memref<1xf32>
  call @callee(%r, %byte) : (f32, i8) -> ()
  return %r, %double : f32, f64
}

// CHECK-LABEL: @lanes
// CHECK-DAG: %[[SHIFTS:.*]] = arith.constant dense<{{\[\[}}0, 1], [3, 4]]> : vector<2x2xi8>
// CHECK-DAG: %[[MASKS:.*]] = arith.constant dense<{{\[\[}}0, 1], [7, 15]]> : vector<2x2xi8>
// CHECK:      arith.shli %arg0, %[[SHIFTS]]
// CHECK-NEXT: arith.andi %arg0, %[[MASKS]]
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.shli %arg1, %c2_i8
func.func @lanes(%x: vector<2x2xi8>, %y: i8) -> (vector<2x2xi8>, vector<2x2xi8>, vector<2x2xi8>, i8) {
  %powers = arith.constant dense<[[1, 2], [8, 16]]> : vector<2x2xi8>
  %others = arith.constant dense<[[1, 2], [8, 15]]> : vector<2x2xi8>
  %four = arith.constant 4 : i8
  %0 = arith.muli %x, %powers : vector<2x2xi8>
  %1 = arith.remui %x, %powers : vector<2x2xi8>
  %2 = arith.muli %x, %others : vector<2x2xi8>
  %3 = arith.muli %y, %four : i8
  return %0, %1, %2, %3 : vector<2x2xi8>, vector<2x2xi8>, vector<2x2xi8>, i8
}
