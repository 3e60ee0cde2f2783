// RUN: spirula-opt %s --spirv-strip-debug | FileCheck %s --implicit-check-not=ExtInst

// An instruction of another set goes with the debug instructions that it refers to, directly or not.

// CHECK: spirv.GlobalExtInst @{{.*}} "NonSemantic.Notes" 4("kept")
// CHECK: spirv.ExtInst "NonSemantic.DebugPrintf" 1("hi")
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], [SPV_KHR_non_semantic_info]> {
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
  spirv.GlobalExtInst @source "NonSemantic.Shader.DebugInfo.100" DebugSource("a.frag") : none
  spirv.GlobalExtInst @direct "NonSemantic.Notes" 3(@source) : none
  spirv.GlobalExtInst @indirect "NonSemantic.Notes" 3(@direct) : none
  spirv.GlobalExtInst @unrelated "NonSemantic.Notes" 4("kept") : none
  spirv.func @main() "None" {
    spirv.ExtInst "NonSemantic.DebugPrintf" 1("hi")
    spirv.ExtInst "NonSemantic.Notes" 1(@indirect)
    spirv.Return
  }
}
