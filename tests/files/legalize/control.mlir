// RUN: spirula-opt %s --spirv-legalize-types | spirula-opt | FileCheck %s

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // A value that a branch passes is converted ahead of the merge instruction.
  // CHECK-LABEL: spirv.func @edges
  // CHECK:         %[[FIRST:.*]] = spirv.Bitcast %arg1 : f32 to i32
  // CHECK-NEXT:    spirv.SelectionMerge
  // CHECK-NEXT:    spirv.BranchConditional %arg0, ^bb1, ^bb3(%[[FIRST]] : i32)
  // CHECK:         %[[SECOND:.*]] = spirv.Bitcast %arg1 : f32 to i32
  // CHECK-NEXT:    spirv.Switch
  // CHECK-NEXT:      default: ^bb2(%[[SECOND]] : i32)
  spirv.func @edges(%c: i1, %x: f32, %n: i32) -> i32 "None" {
    "spirv.SelectionMerge"()[^end] {selection_control = #spirv.selection_control<None>} : () -> ()
    spirv.BranchConditional %c, ^arm, ^end(%x : f32)
  ^arm:
    spirv.Switch %n : i32, [default: ^case(%x : f32)]
  ^case(%y: i32):
    spirv.Branch ^end(%y : i32)
  ^end(%z: i32):
    spirv.ReturnValue %z : i32
  }

  // A loop gives what it merges, and its users get that converted.
  // CHECK-LABEL: spirv.func @merged
  // CHECK:         %[[LOOP:.*]] = spirv.mlir.loop -> i32
  // CHECK:         %[[FLOAT:.*]] = spirv.Bitcast %[[LOOP]] : i32 to f32
  // CHECK-NEXT:    spirv.ReturnValue %[[FLOAT]]
  spirv.func @merged(%c: i1, %n: i32) -> f32 "None" {
    %r = "spirv.mlir.loop"() ({
      spirv.Branch ^header
    ^header:
      spirv.BranchConditional %c, ^latch, ^end
    ^latch:
      spirv.Branch ^header
    ^end:
      "spirv.mlir.merge"(%n) : (i32) -> ()
    }) {loop_control = #spirv.loop_control<None>} : () -> f32
    spirv.ReturnValue %r : f32
  }
}
