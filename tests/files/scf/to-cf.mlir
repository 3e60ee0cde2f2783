// RUN: spirula-opt %s --convert-scf-to-cf --allow-unregistered-dialect --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @loop(
// CHECK-SAME: %[[LOW:.*]]: index, %[[HIGH:.*]]: index, %[[STEP:.*]]: index, %[[INIT:.*]]: f32)
// CHECK-NEXT: cf.br ^bb1(%[[LOW]], %[[INIT]] : index, f32)
// CHECK-NEXT: ^bb1(%[[I:.*]]: index, %[[X:.*]]: f32):
// CHECK-NEXT: %[[MORE:.*]] = arith.cmpi slt, %[[I]], %[[HIGH]]
// CHECK-NEXT: cf.cond_br %[[MORE]], ^bb2, ^bb3
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %[[Y:.*]] = arith.negf %[[X]]
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %[[I]], %[[STEP]]
// CHECK-NEXT: %[[WRAPPED:.*]] = arith.cmpi slt, %[[SUM]], %[[I]]
// CHECK-NEXT: %[[NEXT:.*]] = arith.select %[[WRAPPED]], %[[HIGH]], %[[SUM]]
// CHECK-NEXT: cf.br ^bb1(%[[NEXT]], %[[Y]] : index, f32) {hint = #llvm.loop_annotation<mustProgress = true>}
// CHECK-NEXT: ^bb3:
// CHECK-NEXT: return %[[X]]
func.func @loop(%low: index, %high: index, %step: index, %init: f32) -> f32 {
  %0 = scf.for %i = %low to %high step %step iter_args(%x = %init) -> f32 {
    %y = arith.negf %x : f32
    scf.yield %y : f32
  } {hint = #llvm.loop_annotation<mustProgress = true>, note}
  return %0 : f32
}

// A step that may carry an integer past the end of its type is checked, and a step of one cannot.
// CHECK-LABEL: @wrapping
// CHECK: arith.select
// CHECK-NOT: arith.select
// CHECK: return
func.func @wrapping(%low: i8, %high: i8) {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  scf.for %i = %low to %high step %two : i8 {
  }
  scf.for %i = %low to %high step %one : i8 {
  }
  return
}

// CHECK-LABEL: @do_while
// CHECK: ^bb1(%[[X:.*]]: i1):
// CHECK-NEXT: cf.cond_br %[[X]], ^bb1(%[[X]] : i1), ^bb2
func.func @do_while(%c: i1) {
  %0 = scf.while (%x = %c) : (i1) -> i1 {
    scf.condition(%x) %x : i1
  } do {
  ^bb0(%x: i1):
    scf.yield %x : i1
  }
  return
}

// -----

%true = arith.constant true
// expected-error @+1 {{cannot become blocks}}
scf.if %true {
}
