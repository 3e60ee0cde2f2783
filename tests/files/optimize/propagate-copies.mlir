// RUN: spirula-opt %s --spirv-propagate-copies --spirv-dead-code | FileCheck %s

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @input : !spirv.ptr<!spirv.array<2 x i32>, Input>
  spirv.GlobalVariable @shared : !spirv.ptr<!spirv.array<2 x i32>, Workgroup>
  spirv.GlobalVariable @pushed : !spirv.ptr<!spirv.array<2 x i32>, PushConstant>

  // CHECK-LABEL: @of_constant_memory
  // CHECK-NEXT:    %[[INPUT:.*]] = spirv.mlir.addressof @input
  // CHECK-NEXT:    %[[P:.*]] = spirv.AccessChain %[[INPUT]][%arg0]
  // CHECK-NEXT:    spirv.Load "Input" %[[P]]
  spirv.func @of_constant_memory(%i: i32) -> i32 "None" {
    %v = spirv.Variable : !spirv.ptr<!spirv.array<2 x i32>, Function>
    %from = spirv.mlir.addressof @input : !spirv.ptr<!spirv.array<2 x i32>, Input>
    %all = spirv.Load "Input" %from : !spirv.array<2 x i32>
    spirv.Store "Function" %v, %all : !spirv.array<2 x i32>
    %p = spirv.AccessChain %v[%i] : !spirv.ptr<!spirv.array<2 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
    %0 = spirv.Load "Function" %p : i32
    spirv.ReturnValue %0 : i32
  }

  // The index may differ between invocations, which that of a push constant must not.
  // CHECK-LABEL: @of_push_constants
  // CHECK:         spirv.Load "Function"
  spirv.func @of_push_constants(%i: i32) -> i32 "None" {
    %v = spirv.Variable : !spirv.ptr<!spirv.array<2 x i32>, Function>
    %from = spirv.mlir.addressof @pushed : !spirv.ptr<!spirv.array<2 x i32>, PushConstant>
    %all = spirv.Load "PushConstant" %from : !spirv.array<2 x i32>
    spirv.Store "Function" %v, %all : !spirv.array<2 x i32>
    %p = spirv.AccessChain %v[%i] : !spirv.ptr<!spirv.array<2 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
    %0 = spirv.Load "Function" %p : i32
    spirv.ReturnValue %0 : i32
  }

  // CHECK-LABEL: @of_memory_that_may_change
  // CHECK:         spirv.Load "Function"
  spirv.func @of_memory_that_may_change(%i: i32) -> i32 "None" {
    %v = spirv.Variable : !spirv.ptr<!spirv.array<2 x i32>, Function>
    %from = spirv.mlir.addressof @shared : !spirv.ptr<!spirv.array<2 x i32>, Workgroup>
    %all = spirv.Load "Workgroup" %from : !spirv.array<2 x i32>
    spirv.Store "Function" %v, %all : !spirv.array<2 x i32>
    %p = spirv.AccessChain %v[%i] : !spirv.ptr<!spirv.array<2 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
    %0 = spirv.Load "Function" %p : i32
    spirv.ReturnValue %0 : i32
  }
}
