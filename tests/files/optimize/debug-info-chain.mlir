// RUN: spirula-opt %s -O | FileCheck %s

// Each function names itself in its debug information. That must not have the rest of the chain inlined into each, which
// would take a number of sites that is quadratic in its length.
// CHECK-NOT: DebugInlinedAt
// CHECK:     DebugInlinedAt(0, @main_scope)
// CHECK-NOT: DebugInlinedAt
// CHECK:     DebugInlinedAt(0, @first_scope, @{{_[0-9]+}})
// CHECK-NOT: DebugInlinedAt
// CHECK:     spirv.func @main
// CHECK-NOT: spirv.FunctionCall
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.GlobalExtInst @main_scope "NonSemantic.Shader.DebugInfo.100" DebugInfoNone() : none
  spirv.GlobalExtInst @first_scope "NonSemantic.Shader.DebugInfo.100" DebugInfoNone() : none
  spirv.GlobalExtInst @second_scope "NonSemantic.Shader.DebugInfo.100" DebugInfoNone() : none
  spirv.GlobalVariable @counter : !spirv.ptr<i32, Output>
  spirv.func @second() "None" {
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugFunctionDefinition(@second_scope, @second)
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugScope(@second_scope)
    %p = spirv.mlir.addressof @counter : !spirv.ptr<i32, Output>
    %one = spirv.Constant 1 : i32
    spirv.Store "Output" %p, %one : i32
    spirv.Return
  }
  spirv.func @first() "None" {
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugFunctionDefinition(@first_scope, @first)
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugScope(@first_scope)
    spirv.FunctionCall @second() : () -> ()
    spirv.Return
  }
  spirv.func @main() "None" {
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugFunctionDefinition(@main_scope, @main)
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugScope(@main_scope)
    spirv.FunctionCall @first() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @counter
}
