// RUN: spirula-opt %s --split-input-file --verify-diagnostics --target-env=vulkan1.1

spirv.module Logical GLSL450 {
  spirv.func @f(%a: !spirv.struct<A, (f32)>) "None" {
    // expected-error @below {{'spirv.CopyLogical' op needs SPIR-V 1.4, which the target vulkan1.1 lacks}}
    %0 = spirv.CopyLogical %a : !spirv.struct<A, (f32)> to !spirv.struct<B, (f32)>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f(%b: i1, %v: vector<2xf32>) "None" {
    // expected-error @below {{'spirv.Select' op needs, for a choice between composites, SPIR-V 1.4}}
    %0 = spirv.Select %b, %v, %v : i1, vector<2xf32>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f(%f: f32) "None" {
    // expected-error @below {{'spirv.IsFinite' op needs the capability Kernel}}
    %0 = spirv.IsFinite %f : f32
    spirv.Return
  }
}

// -----

// expected-error @below {{declares SPIR-V 1.5, which the target vulkan1.1 lacks; `--spirv-update-vce`}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {
  spirv.func @f() "None" {
    spirv.Return
  }
}

// -----

// expected-error @below {{declares the capability FunctionPointersINTEL, which the target vulkan1.1 lacks}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, FunctionPointersINTEL], [SPV_INTEL_function_pointers]> {
}

// -----

// expected-error @below {{declares the extension SPV_KHR_no_integer_wrap_decoration, which the target vulkan1.1 lacks}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], [SPV_KHR_no_integer_wrap_decoration]> {
}
