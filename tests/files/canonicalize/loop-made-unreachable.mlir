// RUN: spirula-opt %s --canonicalize | FileCheck %s
// RUN: spirula-opt %s --canonicalize --run skipped --args 9 true | FileCheck %s --check-prefix=RESULT

// Folding the first branch cuts off a counting loop in the middle of the rewrite.
// CHECK: @skipped(%[[START:.*]]: i32,
// CHECK-NEXT: return %[[START]]
// RESULT: 9 : i32
func.func @skipped(%start: i32, %again: i1) -> i32 {
  %never = arith.constant false
  %five = arith.constant 5 : i32
  cf.cond_br %never, ^top(%start : i32), ^out
^top(%n: i32):
  cf.cond_br %again, ^bump, ^out
^bump:
  %m = arith.addi %n, %five : i32
  cf.br ^top(%m : i32)
^out:
  return %start : i32
}
