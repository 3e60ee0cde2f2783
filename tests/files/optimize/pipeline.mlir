// RUN: spirula-opt %s -O | FileCheck %s

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @every_case_returns(%x: i32, %y: i32) -> i32 "None" {
    spirv.SelectionMerge ^never
    spirv.Switch %x : i32, [default: ^other, 1: ^one]
  ^other:
    %0 = spirv.UDiv %y, %x : i32
    spirv.ReturnValue %0 : i32
  ^one:
    spirv.ReturnValue %y : i32
  ^never:
    spirv.Unreachable
  }
  spirv.func @smaller(%x: i32, %y: i32) -> i32 "None" {
    %less = spirv.ULessThan %x, %y : i32
    spirv.mlir.selection {
      spirv.BranchConditional %less, ^first, ^join
    ^first:
      spirv.ReturnValue %x : i32
    ^join:
      spirv.mlir.merge
    }
    spirv.ReturnValue %y : i32
  }

  // Nothing is left of the constructs that the early returns broke from.
  // CHECK-LABEL: @caller
  // CHECK-NEXT:    spirv.SelectionMerge
  // CHECK-NEXT:    spirv.Switch %arg0
  // CHECK-NOT:     Merge
  // CHECK:         spirv.GL.UMin
  // CHECK-NEXT:    spirv.ReturnValue
  spirv.func @caller(%x: i32, %y: i32) -> i32 "None" {
    %0 = spirv.FunctionCall @every_case_returns(%x, %y) : (i32, i32) -> i32
    %1 = spirv.FunctionCall @smaller(%0, %y) : (i32, i32) -> i32
    spirv.ReturnValue %1 : i32
  }
}
