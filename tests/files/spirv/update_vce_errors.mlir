// RUN: spirula-opt %s --split-input-file --verify-diagnostics --spirv-update-vce

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.func @f() "None" {
    // expected-error @below {{'spirv.Constant' op needs, for a 64-bit float, the capability Float64, which the target spirv.target_env lacks}}
    %0 = spirv.Constant 1.0 : f64
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.func @f() "None" {
    // expected-error @below {{for the StorageClass StorageBuffer, SPIR-V 1.3 or the extension SPV_KHR_storage_buffer_storage_class}}
    %0 = spirv.Undef : !spirv.ptr<f32, StorageBuffer>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f() "None" {
    // expected-error @below {{for the Decoration BufferBlock, SPIR-V 1.3 or older}}
    %0 = spirv.Undef : !spirv.struct<A, (f32), BufferBlock>
    // expected-error @below {{SPIR-V 1.4 or newer}}
    %1 = spirv.CopyLogical %0 : !spirv.struct<A, (f32), BufferBlock> to !spirv.struct<B, (f32)>
    spirv.Return
  }
}
