// RUN: spirula-opt %s --sroa --mem2reg | FileCheck %s

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // CHECK-LABEL: @parts
  // CHECK-NOT:     spirv.Variable
  // CHECK:         spirv.CompositeConstruct %{{.*}}, %arg0
  spirv.func @parts(%x: i32) -> !spirv.array<2 x i32> "None" {
    %one = spirv.Constant 1 : i32
    %v = spirv.Variable : !spirv.ptr<!spirv.array<2 x i32>, Function>
    %p = spirv.AccessChain %v[%one] : !spirv.ptr<!spirv.array<2 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
    spirv.Store "Function" %p, %x : i32
    %0 = spirv.Load "Function" %v : !spirv.array<2 x i32>
    spirv.ReturnValue %0 : !spirv.array<2 x i32>
  }

  // CHECK-LABEL:   @indexed_or_volatile
  // CHECK-COUNT-2:   spirv.Variable
  spirv.func @indexed_or_volatile(%i: i32) -> i32 "None" {
    %v = spirv.Variable : !spirv.ptr<!spirv.array<2 x i32>, Function>
    %w = spirv.Variable : !spirv.ptr<i32, Function>
    %p = spirv.AccessChain %v[%i] : !spirv.ptr<!spirv.array<2 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
    spirv.Store "Function" %w, %i ["Volatile"] : i32
    %0 = spirv.Load "Function" %p : i32
    spirv.ReturnValue %0 : i32
  }

  // CHECK-LABEL: @decorations
  // CHECK:       ^bb2(%[[PHI:.*]]: i32):
  // CHECK-NEXT:    %[[RELAXED:.*]] = spirv.mlir.decorate %[[PHI]] {relaxed_precision}
  // CHECK-NEXT:    %[[MARKED:.*]] = spirv.CopyObject %[[RELAXED]] : i32 {non_uniform}
  // CHECK-NEXT:    spirv.ReturnValue %[[MARKED]]
  spirv.func @decorations(%c: i1, %x: i32, %y: i32) -> i32 "None" {
    %v = spirv.Variable {relaxed_precision} : !spirv.ptr<i32, Function>
    spirv.Store "Function" %v, %x : i32
    spirv.SelectionMerge ^join
    spirv.BranchConditional %c, ^other, ^join
  ^other:
    spirv.Store "Function" %v, %y : i32
    spirv.Branch ^join
  ^join:
    %0 = spirv.Load "Function" %v {non_uniform} : i32
    spirv.ReturnValue %0 : i32
  }
}

// A Private variable of a function that is called keeps its value between the calls.
// CHECK-LABEL: spirv.module
// CHECK-NOT:     @own
// CHECK:         spirv.GlobalVariable @kept
// CHECK:         spirv.func @main
// CHECK-NOT:       spirv.Load
// CHECK:         spirv.EntryPoint "GLCompute" @main, @kept{{$}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @own : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @kept : !spirv.ptr<i32, Private>
  spirv.func @exchange(%x: i32) -> i32 "None" {
    %p = spirv.mlir.addressof @kept : !spirv.ptr<i32, Private>
    %0 = spirv.Load "Private" %p : i32
    spirv.Store "Private" %p, %x : i32
    spirv.ReturnValue %0 : i32
  }
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %p = spirv.mlir.addressof @own : !spirv.ptr<i32, Private>
    spirv.Store "Private" %p, %one : i32
    %0 = spirv.Load "Private" %p : i32
    %1 = spirv.FunctionCall @exchange(%0) : (i32) -> i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @own, @kept
}
