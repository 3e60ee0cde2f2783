// RUN: spirula-opt --dialect %S/../sig.dialect %s --canonicalize | FileCheck %s
// RUN: spirula-opt --dialect %S/../sig.dialect %s --canonicalize --run phase --args 9 4 | FileCheck %s --check-prefix=VALUE

// VALUE: 5 : i32

// The phase stays below 16, however often the loop runs.
// CHECK-LABEL: @phase
// CHECK-NOT:     arith.remui
func.func @phase(%x: i32, %n: index) -> i32 {
  %c3 = arith.constant 3 : i32
  %c15 = arith.constant 15 : i32
  %c100 = arith.constant 100 : i32
  %start = arith.andi %x, %c15 : i32
  %phase = sig.repeat %n from %start : i32 {
  ^bb0(%v: i32):
    %sum = arith.addi %v, %c3 : i32
    %next = arith.andi %sum, %c15 : i32
    sig.yield %next : i32
  }
  %result = arith.remui %phase, %c100 : i32
  return %result : i32
}

// CHECK-LABEL: @unbounded
// CHECK:         arith.remui
func.func @unbounded(%n: index) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c100 = arith.constant 100 : i32
  %count = sig.repeat %n from %c0 : i32 {
  ^bb0(%v: i32):
    %next = arith.addi %v, %c1 : i32
    sig.yield %next : i32
  }
  %result = arith.remui %count, %c100 : i32
  return %result : i32
}
