// RUN: spirula-opt %s --sccp | FileCheck %s

// CHECK-LABEL: @around_a_loop
// CHECK:         %[[ONE:.*]] = arith.constant 1 : i32
// CHECK:         return %[[ONE]], %{{[0-9]+}} :
func.func @around_a_loop(%again: i1) -> (i32, i32) {
  %one = arith.constant 1 : i32
  cf.br ^loop(%one, %one : i32, i32)
^loop(%stays: i32, %grows: i32):
  %0 = arith.muli %stays, %one : i32
  %1 = arith.addi %grows, %one : i32
  cf.cond_br %again, ^loop(%0, %1 : i32, i32), ^done
^done:
  return %stays, %grows : i32, i32
}

// CHECK-LABEL: @only_paths_that_run
// CHECK:         %[[TWO:.*]] = arith.constant 2 : i32
// CHECK:         return %[[TWO]], %[[TWO]] :
func.func @only_paths_that_run(%x: i32) -> (i32, i32) {
  %true = arith.constant true
  %two = arith.constant 2 : i32
  %0 = scf.if %true -> i32 { scf.yield %two : i32 } else { scf.yield %x : i32 }
  cf.cond_br %true, ^join(%0 : i32), ^join(%x : i32)
^join(%1: i32):
  return %0, %1 : i32, i32
}

// The loop may not run at all.
// CHECK-LABEL: @zero_trips
// CHECK:         %[[LOOP:.*]] = scf.for
// CHECK:         return %[[LOOP]]
func.func @zero_trips(%n: index, %step: index) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %0 = scf.for %i = %step to %n step %step iter_args(%x = %one) -> i32 { scf.yield %two : i32 }
  return %0 : i32
}
