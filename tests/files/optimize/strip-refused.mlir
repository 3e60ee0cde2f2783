// RUN: spirula-opt %s --split-input-file --verify-diagnostics --spirv-strip-debug
// RUN: spirula-opt %s --split-input-file --verify-diagnostics --spirv-strip-non-semantic

// Code that computes with a debug instruction cannot do without it.

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  spirv.GlobalExtInst @source "NonSemantic.Shader.DebugInfo.100" DebugSource("a.frag") : none
  spirv.func @by_symbol() "None" {
    // expected-error @+1 {{uses a debug or non-semantic instruction}}
    spirv.ExtInst "Other" 1(@source)
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  spirv.func @by_value() -> i32 "None" {
    %0 = spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugNoScope() : () -> i32
    // expected-error @+1 {{uses a debug or non-semantic instruction}}
    spirv.ReturnValue %0 : i32
  }
}
