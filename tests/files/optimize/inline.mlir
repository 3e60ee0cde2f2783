// RUN: spirula-opt %s --inline | FileCheck %s

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @early(%c: i1, %x: i32, %y: i32) -> i32 "None" {
    spirv.SelectionMerge ^late
    spirv.BranchConditional %c, ^early, ^late
  ^early:
    spirv.ReturnValue %x : i32
  ^late:
    spirv.ReturnValue %y : i32
  }
  spirv.func @counter() -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    %v = spirv.Variable init(%zero) : !spirv.ptr<i32, Function>
    %0 = spirv.Load "Function" %v : i32
    spirv.ReturnValue %0 : i32
  }
  spirv.func @kills() "None" { spirv.Kill }
  spirv.func @unwilling() "DontInline" { spirv.Return }

  // CHECK-LABEL: @early_return
  // CHECK:         spirv.SelectionMerge ^[[EXIT:bb[0-9]+]]
  // CHECK-NEXT:    spirv.Switch
  // CHECK:         spirv.Branch ^[[EXIT]](%arg1 : i32)
  // CHECK:         spirv.Branch ^[[EXIT]](%arg2 : i32)
  spirv.func @early_return(%c: i1, %x: i32, %y: i32) -> i32 "None" {
    %0 = spirv.FunctionCall @early(%c, %x, %y) : (i1, i32, i32) -> i32
    spirv.ReturnValue %0 : i32
  }

  spirv.func @marks(%i: i32 {spirv.non_uniform}) -> i32 "None" {
    %0 = spirv.IAdd %i, %i : i32
    spirv.ReturnValue %0 : i32
  }

  // CHECK-LABEL: @non_uniform
  // CHECK-NEXT:    %[[IN:.*]] = spirv.CopyObject %arg0 : i32 {non_uniform}
  // CHECK-NEXT:    %[[SUM:.*]] = spirv.IAdd %[[IN]], %[[IN]] :
  // CHECK-NEXT:    %[[OUT:.*]] = spirv.CopyObject %[[SUM]] : i32 {non_uniform}
  // CHECK-NEXT:    spirv.ReturnValue %[[OUT]]
  spirv.func @non_uniform(%x: i32) -> i32 "None" {
    %0 = spirv.FunctionCall @marks(%x) {non_uniform} : (i32) -> i32
    spirv.ReturnValue %0 : i32
  }

  // The header keeps its merge instruction, the variable starts afresh in each trip, and the continue construct gets no
  // other way out.
  // CHECK-LABEL: @in_a_loop
  // CHECK:       ^bb1:
  // CHECK-NEXT:    spirv.LoopMerge
  // CHECK:         %[[V:.*]] = spirv.Variable :
  // CHECK-NEXT:    spirv.Store "Function" %[[V]]
  // CHECK:         spirv.FunctionCall @kills
  // CHECK:         spirv.FunctionCall @unwilling
  spirv.func @in_a_loop(%again: i1) "None" {
    spirv.Branch ^loop
  ^loop:
    %0 = spirv.FunctionCall @counter() : () -> i32
    spirv.LoopMerge ^done, ^step
    spirv.BranchConditional %again, ^step, ^done
  ^step:
    spirv.FunctionCall @kills() : () -> ()
    spirv.Branch ^loop
  ^done:
    spirv.FunctionCall @unwilling() : () -> ()
    spirv.Return
  }
}
