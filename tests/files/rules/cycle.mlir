// RUN: spirula-opt %s --rules %S/Inputs/cycle.rules --verify-diagnostics

// Saturation takes the same two rules in its stride.
// RUN: spirula-opt %s --saturate=rules=%S/Inputs/cycle.rules | FileCheck %s
// CHECK: arith.addi %arg0, %arg0

func.func @double(%x: i32) -> i32 {
  // expected-error @below {{rewriting does not end: rules `product`, `sum` keep undoing each other}}
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
