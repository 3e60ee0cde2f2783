// RUN: spirula-opt %s --spirv-update-vce --target-env=vulkan1.2 | FileCheck %s

// A version within the target is preferred to an extension, and what is not used goes.
// CHECK: @least Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []>
spirv.module @least Logical GLSL450 requires #spirv.vce<v1.5, [Shader, Int64, Geometry], [SPV_KHR_8bit_storage]> {
  spirv.GlobalVariable @b {component = 1} : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
}

// CHECK: @subgroups Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic, GroupNonUniformClustered], []>
spirv.module @subgroups Logical GLSL450 {
  spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  spirv.func @f(%i: i32) "None" {
    %0 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %i cluster_size(%i) : i32, i32 -> i32
    %1 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %i : i32 -> i32
    spirv.Return
  }
}

// CHECK: @stores_halves Logical GLSL450 requires #spirv.vce<v1.3, [Shader, StoragePushConstant16], []>
spirv.module @stores_halves Logical GLSL450 {
  spirv.func @f(%p: !spirv.ptr<f16, PushConstant>) "None" {
    %0 = spirv.Load "PushConstant" %p ["Aligned", 2] : f16
    %1 = spirv.FConvert %0 : f16 to f32
    spirv.Return
  }
}

// CHECK: @computes_with_halves Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Float16, StoragePushConstant16], []>
spirv.module @computes_with_halves Logical GLSL450 {
  spirv.func @f(%p: !spirv.ptr<f16, PushConstant>) "None" {
    %0 = spirv.Load "PushConstant" %p : f16
    %1 = spirv.IsNan %0 : f16
    spirv.Return
  }
}

// CHECK: @chooses_pointers Logical GLSL450 requires #spirv.vce<v1.3, [Shader, VariablePointers], []>
spirv.module @chooses_pointers Logical GLSL450 {
  spirv.func @f(%b: i1, %p: !spirv.ptr<f32, StorageBuffer>, %q: !spirv.ptr<f32, StorageBuffer>) "None" {
    %0 = spirv.Select %b, %p, %q : i1, !spirv.ptr<f32, StorageBuffer>
    spirv.Return
  }
}

// No instruction shows whether these are used, so they stay.
// CHECK: @unseen Logical GLSL450 requires #spirv.vce<v1.0, [Shader, SampledImageArrayDynamicIndexing], [SPV_AMD_gpu_shader_half_float]>
spirv.module @unseen Logical GLSL450 requires #spirv.vce<v1.3, [SampledImageArrayDynamicIndexing], [SPV_AMD_gpu_shader_half_float]> {
}

// A step from an untyped pointer makes a variable pointer, as one from a typed pointer does.
// CHECK: @untyped_step {{.*}}VariablePointersStorageBuffer
!untyped = !spirv.untyped_pointer_khr<StorageBuffer, stride=4>
spirv.module @untyped_step Logical GLSL450 {
  spirv.func @step(%base: !untyped, %by: i32) "None" {
    %0 = spirv.UntypedPtrAccessChainKHR %base, %by {base_type = i32} : !untyped, i32 -> !untyped
    spirv.Return
  }
}

// The target's versions lack this, so it takes the extension.
// CHECK: @beyond_the_versions {{.*}}<v1.0, [Shader, DemoteToHelperInvocation], [SPV_EXT_demote_to_helper_invocation]>
spirv.module @beyond_the_versions Logical GLSL450 {
  spirv.func @f() "None" {
    spirv.DemoteToHelperInvocation
    spirv.Return
  }
}

// Both are core in 1.4. Vulkan lacks the extension of the first, and that of the second is a vendor's.
// CHECK: @decorations {{.*}}<v1.4, [Shader], []>
spirv.module @decorations Logical GLSL450 requires #spirv.vce<v1.0, [Shader], [SPV_KHR_no_integer_wrap_decoration, SPV_GOOGLE_hlsl_functionality1]> {
  spirv.GlobalVariable @b {user_semantic = "X"} : !spirv.ptr<i32, Private>
  spirv.func @f(%x: i32) "None" {
    %0 = spirv.IAdd %x, %x {no_signed_wrap} : i32
    spirv.Return
  }
}

// Two capabilities enable this stage, and the vendor's is not picked.
// CHECK: @rays {{.*}}<v1.4, [Shader, RayTracingKHR], [SPV_KHR_ray_tracing]>
spirv.module @rays Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "MissKHR" @main
}

// `BufferBlock` ends with 1.3, so what came later takes its extension.
// CHECK: @buffer_block {{.*}}<v1.0, [Shader, RoundingModeRTE], [SPV_KHR_float_controls]>
spirv.module @buffer_block Logical GLSL450 {
  spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<B, (f32 [0]), BufferBlock>, Uniform>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "RoundingModeRTE", 32
}

// From 1.5 on, Vulkan forbids a layout in private memory.
// CHECK: @private_layout {{.*}}<v1.3, [Shader, StorageBuffer8BitAccess], [SPV_KHR_8bit_storage]>
spirv.module @private_layout Logical GLSL450 {
  spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<(i8 [0])>, StorageBuffer>
  spirv.GlobalVariable @p : !spirv.ptr<!spirv.array<2 x f32, stride=4>, Private>
}

// CHECK: @subgroup_barrier {{.*}}<v1.3, [Shader, GroupNonUniform], []>
spirv.module @subgroup_barrier Logical GLSL450 {
  spirv.func @f() "None" {
    spirv.MemoryBarrier <Subgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.Return
  }
}

// CHECK: @barrier_in_a_fragment {{.*}}<v1.3, [Shader], []>
spirv.module @barrier_in_a_fragment Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @main
}

// The scope of an image access is an operand.
// CHECK: @texel_scope {{.*}}VulkanMemoryModelDeviceScope
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>
spirv.module @texel_scope Logical Vulkan {
  spirv.func @f(%image: !image, %at: vector<2xi32>, %texel: f32) "None" {
    %device = spirv.Constant 1 : i32
    "spirv.ImageWrite"(%image, %at, %texel, %device) {image_operands = #spirv.image_operands<MakeTexelAvailable|NonPrivateTexel>} : (!image, vector<2xi32>, f32, i32) -> ()
    spirv.Return
  }
}

// A decoration that is newer than the grammar may need anything that is declared.
// CHECK: @newer {{.*}}<v1.5, [Shader, Int64], [SPV_KHR_shader_clock]>
spirv.module @newer Logical GLSL450 requires #spirv.vce<v1.5, [Shader, Int64], [SPV_KHR_shader_clock]> {
  spirv.GlobalVariable @p {decoration_60000 = []} : !spirv.ptr<f32, Private>
}
