// RUN: spirula-opt %s --spirv-update-vce --target-env=vulkan1.2 | FileCheck %s

// An extension is preferred to a newer version, and what is not used goes.
// CHECK: @least Logical GLSL450 requires #spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>
spirv.module @least Logical GLSL450 requires #spirv.vce<v1.5, [Shader, Int64, Geometry], [SPV_KHR_8bit_storage]> {
  spirv.GlobalVariable @b {component = 1} : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
}

// Once the version has it, the extension is not needed.
// CHECK: @subgroups Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic, GroupNonUniformClustered], []>
spirv.module @subgroups Logical GLSL450 {
  spirv.GlobalVariable @b : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  spirv.func @f(%i: i32) "None" {
    %0 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %i cluster_size(%i) : i32, i32 -> i32
    %1 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %i : i32 -> i32
    spirv.Return
  }
}

// CHECK: @stores_halves Logical GLSL450 requires #spirv.vce<v1.0, [Shader, StoragePushConstant16], [SPV_KHR_16bit_storage]>
spirv.module @stores_halves Logical GLSL450 {
  spirv.func @f(%p: !spirv.ptr<f16, PushConstant>) "None" {
    %0 = spirv.Load "PushConstant" %p ["Aligned", 2] : f16
    %1 = spirv.FConvert %0 : f16 to f32
    spirv.Return
  }
}

// CHECK: @computes_with_halves Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Float16, StoragePushConstant16], [SPV_KHR_16bit_storage]>
spirv.module @computes_with_halves Logical GLSL450 {
  spirv.func @f(%p: !spirv.ptr<f16, PushConstant>) "None" {
    %0 = spirv.Load "PushConstant" %p : f16
    %1 = spirv.IsNan %0 : f16
    spirv.Return
  }
}

// CHECK: @chooses_pointers Logical GLSL450 requires #spirv.vce<v1.0, [Shader, VariablePointers], [SPV_KHR_variable_pointers]>
spirv.module @chooses_pointers Logical GLSL450 {
  spirv.func @f(%b: i1, %p: !spirv.ptr<f32, StorageBuffer>, %q: !spirv.ptr<f32, StorageBuffer>) "None" {
    %0 = spirv.Select %b, %p, %q : i1, !spirv.ptr<f32, StorageBuffer>
    spirv.Return
  }
}

// No instruction shows whether these are used, so they stay.
// CHECK: @unseen Logical GLSL450 requires #spirv.vce<v1.0, [Shader, SampledImageArrayDynamicIndexing], [SPV_NEW_thing]>
spirv.module @unseen Logical GLSL450 requires #spirv.vce<v1.3, [SampledImageArrayDynamicIndexing], [SPV_NEW_thing]> {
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
