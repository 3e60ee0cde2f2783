// RUN: spirula-opt %s --opencl-lower-types --verify-diagnostics

spirv.module Logical GLSL450 {
  spirv.EntryPoint "GLCompute" @k
  spirv.func @k() "None" {
    %slot = spirv.Variable : !spirv.ptr<!spirv.array<2 x i24>, Function>
    // expected-error @+1 {{accesses a type that Vulkan lacks: run `--opencl-lower-pointers` first}}
    %0 = spirv.Load "Function" %slot : !spirv.array<2 x i24>
    spirv.Return
  }
}
