// RUN: spirula-opt %s -O | FileCheck %s

// The copy says where it was inlined, the caller's scope comes back after it, and what was declared is now a value.
// CHECK:       spirv.GlobalExtInst @[[SITE:_[0-9]+]] "NonSemantic.Shader.DebugInfo.100" DebugInlinedAt(0, @caller_scope)
// CHECK-LABEL: spirv.func @caller
// CHECK-NOT:     {{DebugDeclare|DebugFunctionDefinition}}
// CHECK:         DebugScope(@callee_scope, @[[SITE]])
// CHECK-NEXT:    DebugValue(@parameter, %arg0, @expression)
// CHECK-NEXT:    %[[SQUARE:.*]] = spirv.IMul
// CHECK-NEXT:    DebugValue(@local, %[[SQUARE]], @expression)
// CHECK-NEXT:    DebugScope(@caller_scope)
// CHECK-NEXT:    spirv.ReturnValue %[[SQUARE]]
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.GlobalExtInst @caller_scope "NonSemantic.Shader.DebugInfo.100" DebugInfoNone() : none
  spirv.GlobalExtInst @callee_scope "NonSemantic.Shader.DebugInfo.100" DebugInfoNone() : none
  spirv.GlobalExtInst @parameter "NonSemantic.Shader.DebugInfo.100" DebugInfoNone() : none
  spirv.GlobalExtInst @local "NonSemantic.Shader.DebugInfo.100" DebugInfoNone() : none
  spirv.GlobalExtInst @expression "NonSemantic.Shader.DebugInfo.100" DebugExpression() : none
  spirv.func @callee(%x: i32) -> i32 "None" {
    %v = spirv.Variable : !spirv.ptr<i32, Function>
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugFunctionDefinition(@callee_scope, @callee)
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugScope(@callee_scope)
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugDeclare(@parameter, %x, @expression) : (i32) -> ()
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugDeclare(@local, %v, @expression) : (!spirv.ptr<i32, Function>) -> ()
    %0 = spirv.IMul %x, %x : i32
    spirv.Store "Function" %v, %0 : i32
    %1 = spirv.Load "Function" %v : i32
    spirv.ReturnValue %1 : i32
  }
  spirv.func @caller(%x: i32) -> i32 "None" {
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugScope(@caller_scope)
    %0 = spirv.FunctionCall @callee(%x) : (i32) -> i32
    spirv.ReturnValue %0 : i32
  }
}
