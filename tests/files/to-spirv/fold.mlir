// RUN: spirula-opt %s --spirv-fold | FileCheck %s
// RUN: spirula-opt %s --canonicalize | FileCheck %s

// A construct keeps its merge block and its continue block, though control reaches neither.
// CHECK-LABEL: spirv.func @leaves_early(
// CHECK: %[[SIX:.*]] = spirv.Constant 6 : i32
// CHECK: spirv.mlir.loop {
// CHECK-NEXT: spirv.Branch ^[[HEADER:bb[0-9]+]]
// CHECK: spirv.ReturnValue %[[SIX]]
// CHECK: spirv.Branch ^[[HEADER]]
// CHECK: spirv.mlir.merge
spirv.module Logical GLSL450 {
  spirv.func @leaves_early() -> i32 "None" {
    %three = spirv.Constant 3 : i32
    %six = spirv.IAdd %three, %three : i32
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      spirv.Branch ^body
    ^body:
      spirv.ReturnValue %six : i32
    ^continue:
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Unreachable
  }
}
