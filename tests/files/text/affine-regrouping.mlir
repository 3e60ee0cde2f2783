// A sum inside another is printed without parentheses, so a second reading regroups it. mlir-opt 22 prints both the same.
// RUN: spirula-opt %s --allow-unregistered-dialect | FileCheck %s --check-prefix=ONCE
// RUN: spirula-opt %s --allow-unregistered-dialect | spirula-opt --allow-unregistered-dialect | FileCheck %s --check-prefix=TWICE

// ONCE:  affine_map<(d0, d1) -> (d0 + d1 * -3 + 7)>
// TWICE: affine_map<(d0, d1) -> (d0 - d1 * 3 + 7)>
"t.map"() {a = affine_map<(i, j) -> (i + (j * -3 + 7))>} : () -> ()
