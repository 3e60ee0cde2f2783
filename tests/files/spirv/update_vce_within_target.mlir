// RUN: spirula-opt %s --split-input-file --verify-diagnostics --spirv-update-vce --target-env=vulkan1.1

// A vendor's extension has this too, but it is not picked.
spirv.module Logical GLSL450 {
  // expected-error @below {{needs, for the Decoration UserSemantic, SPIR-V 1.4, which the target vulkan1.1 lacks}}
  spirv.GlobalVariable @b {user_semantic = "X"} : !spirv.ptr<i32, Private>
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  // expected-error @below {{the capability RayTracingKHR, which the target vulkan1.1 lacks}}
  spirv.EntryPoint "MissKHR" @main
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, GroupNonUniform], []> {
  // expected-error @below {{needs, for the full subgroups that it had, SPIR-V 1.6, which the target vulkan1.1 lacks}}
  spirv.GlobalVariable @size built_in("SubgroupSize") : !spirv.ptr<i32, Input>
}

// -----

// expected-error @below {{declares the extension SPV_NEW_thing, which the target vulkan1.1 lacks; it cannot be dropped}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], [SPV_NEW_thing]> {
}
