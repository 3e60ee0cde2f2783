// Rules compose, invert, evaluate and simplify affine maps.
// RUN: spirula-opt %s --dialect %S/Inputs/maps.dialect --rules %S/Inputs/maps.rules --mlir-print-local-scope | FileCheck %s

// CHECK-DAG: %[[REST:.*]] = arith.constant 3 : index
// CHECK-DAG: %[[FIRST:.*]] = arith.constant 1 : index
// CHECK:     "test.found"() <{composed = affine_map<(d0) -> (d0)>, inverse = affine_map<(d0, d1, d2) -> (d2, d0, d1)>, is_identity = true,
// CHECK-SAME:  same = affine_map<(d0, d1) -> (d0, d1)>, second = affine_map<(d0) -> (d0 mod 8)>}
// CHECK:     %[[KEPT:.*]] = "test.first_dim"
// CHECK:     return %[[REST]], %[[FIRST]], %[[KEPT]]
#split = affine_map<(d) -> (d floordiv 8, d mod 8)>
func.func @f() -> (index, index, index) {
  "test.maps"() {outer = affine_map<(a, b) -> (a * 8 + b)>, inner = #split} : () -> ()
  %x = arith.constant -5 : index
  %0 = "test.evaluate"(%x) {map = #split} : (index) -> index
  %1 = "test.first_dim"() {map = affine_map<(a, b) -> (b, a)>} : () -> index
  %2 = "test.first_dim"() {map = #split} : () -> index
  return %0, %1, %2 : index, index, index
}
