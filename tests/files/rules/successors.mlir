// Rules change what a branch passes.
// RUN: spirula-opt %s --rules %S/Inputs/successors.rules --trace-rewrites 2>&1 | FileCheck %s

// CHECK:      `known`
// CHECK-NEXT: - cf.cond_br(%0) [^1(%0, %1), ^1(%2, %2)]
// CHECK-NEXT: + cf.cond_br(%0) [^1(true, %1), ^1(%2, %2)]
// CHECK:      cf.cond_br %arg0, ^bb1(%true, %arg1 : i1, i1), ^bb1(%arg2, %arg2 : i1, i1)
func.func @known(%c: i1, %x: i1, %y: i1) -> (i1, i1) {
  cf.cond_br %c, ^end(%c, %x : i1, i1), ^end(%y, %y : i1, i1)
^end(%a: i1, %b: i1):
  return %a, %b : i1, i1
}
