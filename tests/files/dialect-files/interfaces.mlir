// The general passes act on the traits and interfaces that a file declares.
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --inline --sccp --loop-invariant-code-motion --cse | FileCheck %s

sig.stage private @twice(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  sig.return %sum : i32
}

// CHECK-LABEL: @call(
// CHECK-NEXT:  %[[SUM:.*]] = arith.addi %arg0, %arg0
// CHECK-NEXT:  sig.return %[[SUM]]
sig.stage @call(%x: i32) -> i32 {
  %r = sig.apply @twice(%x) : (i32) -> i32
  sig.return %r : i32
}

// CHECK-LABEL: @flow(
// CHECK:       %[[SEVEN:.*]] = arith.constant 7 : i32
// CHECK:       return %[[SEVEN]], %[[SEVEN]]
func.func @flow(%x: i32) -> (i32, i32) {
  %true = arith.constant true
  %seven = arith.constant 7 : i32
  %chosen = sig.choose %true : i32 { sig.yield %seven : i32 } or { sig.yield %x : i32 }
  %kept = sig.repeat 3 from %seven : i32 { ^bb0(%v: i32): sig.yield %v : i32 }
  return %chosen, %kept : i32, i32
}

// CHECK-LABEL: @loop(
// CHECK-NEXT:  sig.clear
// CHECK-NEXT:  sig.repeat
// CHECK:       sig.bump
// CHECK-NEXT:  sig.bump
func.func @loop(%x: i32, %y: i32, %counter: memref<i32>) -> i32 {
  %r = sig.repeat 3 from %x : i32 {
  ^bb0(%v: i32):
    %invariant = sig.clear %x, %y : i32
    sig.bump %counter, %x : memref<i32>
    sig.bump %counter, %x : memref<i32>
    %next = arith.addi %v, %invariant : i32
    sig.yield %next : i32
  }
  return %r : i32
}
