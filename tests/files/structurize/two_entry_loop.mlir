// RUN: spirula-opt %s --lift-cf-to-scf | FileCheck %s
// An irreducible cycle with two entries and two carried values.
// @hop(5, true) is 23 and @hop(5, false) is 32, which `compute/structurize` checks on the lifted function.

// CHECK-LABEL: func.func @hop
// CHECK-NOT:   cf.{{.*}}br
// CHECK:       scf.while
// CHECK-NOT:   scf.while
// CHECK-NOT:   cf.{{.*}}br
func.func @hop(%n: i32, %odd: i1) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c10 = arith.constant 10 : i32
  cf.cond_br %odd, ^small(%n, %c0 : i32, i32), ^large(%n, %c0 : i32, i32)
^small(%left: i32, %sum: i32):
  %s = arith.addi %sum, %c1 : i32
  %l = arith.subi %left, %c1 : i32
  %more = arith.cmpi sgt, %l, %c0 : i32
  cf.cond_br %more, ^large(%l, %s : i32, i32), ^out(%s : i32)
^large(%left2: i32, %sum2: i32):
  %s2 = arith.addi %sum2, %c10 : i32
  %l2 = arith.subi %left2, %c1 : i32
  %more2 = arith.cmpi sgt, %l2, %c0 : i32
  cf.cond_br %more2, ^small(%l2, %s2 : i32, i32), ^out(%s2 : i32)
^out(%r: i32):
  return %r : i32
}
