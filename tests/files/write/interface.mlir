// RUN: spirula-opt %s --split-input-file --emit=spvasm | FileCheck %s

// From SPIR-V 1.4 on, an entry point lists every variable that it or its callees use, once.
// CHECK: OpEntryPoint GLCompute %main "main" %id %cell{{$}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @cell : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @unused : !spirv.ptr<i32, Private>
  spirv.func @callee() "None" {
    %cell = spirv.mlir.addressof @cell : !spirv.ptr<i32, Private>
    %value = spirv.Load "Private" %cell : i32
    spirv.Return
  }
  spirv.func @main() "None" {
    spirv.FunctionCall @callee() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @id, @id
}

// -----

// Before that, it lists only inputs and outputs.
// CHECK: OpEntryPoint GLCompute %main "main" %id{{$}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @id built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @cell : !spirv.ptr<i32, Private>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @cell, @id
}
