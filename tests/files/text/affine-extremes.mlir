// The least integer has no literal in an affine expression, so it is printed as a difference.
// RUN: spirula-opt %s --allow-unregistered-dialect | spirula-opt --allow-unregistered-dialect | FileCheck %s

// CHECK: (d0, d1) -> (d0 + (-9223372036854775807 - 1), d0 + d1 * (-9223372036854775807 - 1), (-9223372036854775807 - 1))>
"t.map"() {a = affine_map<(i, j) -> (i - 9223372036854775807 - 1, i + (j * -9223372036854775807 - j), -9223372036854775807 - 1)>} : () -> ()
// CHECK: (d0) : (d0 + (-9223372036854775807 - 1) >= 0)>
"t.set"() {a = affine_set<(i) : (i - 1 >= 9223372036854775807)>} : () -> ()
