// RUN: spirula-opt %s --spirv-update-vce | FileCheck %s

// With no target stated, a module keeps an extension that it declares, and so runs wherever it did.
// CHECK: @declared {{.*}}<v1.3, [Shader, Linkage, StorageBuffer8BitAccess], [SPV_KHR_8bit_storage]>
spirv.module @declared Logical GLSL450 requires #spirv.vce<v1.3, [Shader, StorageBuffer8BitAccess], [SPV_KHR_8bit_storage]> {
  spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<(i8 [0])>, StorageBuffer>
}

// CHECK: @undeclared {{.*}}<v1.5, [Shader, Linkage, StorageBuffer8BitAccess], []>
spirv.module @undeclared Logical GLSL450 {
  spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<(i8 [0])>, StorageBuffer>
}

// From 1.6 on, the subgroups of a workgroup are full.
// CHECK: @full_subgroups {{.*}}<v1.6, [Shader, GroupNonUniform], []>
spirv.module @full_subgroups Logical GLSL450 requires #spirv.vce<v1.6, [Shader, GroupNonUniform], []> {
  spirv.GlobalVariable @lane built_in("SubgroupLocalInvocationId") : !spirv.ptr<i32, Input>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @lane
}

// Nothing here can tell.
// CHECK: @no_subgroups {{.*}}<v1.0, [Shader], []>
spirv.module @no_subgroups Logical GLSL450 requires #spirv.vce<v1.6, [Shader, GroupNonUniform], []> {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}

// Before 1.6 the subgroup size is fixed, which is worth an extension.
// CHECK: @fixed_size {{.*}}<v1.3, [Shader, GroupNonUniform, DemoteToHelperInvocation], [SPV_EXT_demote_to_helper_invocation]>
spirv.module @fixed_size Logical GLSL450 {
  spirv.GlobalVariable @size built_in("SubgroupSize") : !spirv.ptr<i32, Input>
  spirv.func @main() "None" {
    spirv.DemoteToHelperInvocation
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @main, @size
}

// From 1.6 on, `HelperInvocation` would have to be volatile.
// CHECK: @helper {{.*}}<v1.0, [Shader, DemoteToHelperInvocation], [SPV_EXT_demote_to_helper_invocation]>
spirv.module @helper Logical GLSL450 {
  spirv.GlobalVariable @is_helper built_in("HelperInvocation") : !spirv.ptr<i1, Input>
  spirv.func @main() "None" {
    spirv.DemoteToHelperInvocation
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @main, @is_helper
}

// No instruction needs the capability, but it changes the rules for others.
// CHECK: @other_rules {{.*}}DescriptorHeapEXT
spirv.module @other_rules Logical GLSL450 requires #spirv.vce<v1.6, [Shader, DescriptorHeapEXT], [SPV_EXT_descriptor_heap]> {
}

// The value of an operand may need the capability.
// CHECK: @by_value {{.*}}CooperativeMatrixLayoutsARM
spirv.module @by_value Logical GLSL450
    requires #spirv.vce<v1.6, [Shader, CooperativeMatrixLayoutsARM], [SPV_ARM_cooperative_matrix_layouts]> {
}
