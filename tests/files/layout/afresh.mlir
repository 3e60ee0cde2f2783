// RUN: spirula-opt %s --decorate-spirv-composite-type-layout='rules=std430 afresh' | FileCheck %s

// The struct grows, and so does the step of a pointer to it. Its colour may no longer be aligned as it was.
// CHECK: spirv.PtrAccessChain {{.*}} -> !spirv.ptr<!spirv.struct<(f32 [0], vector<4xf32> [16])>, PhysicalStorageBuffer, stride=32>
// CHECK: spirv.Load {{.*}}["Aligned", 4]
!item = !spirv.ptr<!spirv.struct<(f32 [0], vector<4xf32> [32])>, PhysicalStorageBuffer, stride=48>
spirv.module PhysicalStorageBuffer64 GLSL450
    requires #spirv.vce<v1.5, [Shader, Int64, PhysicalStorageBufferAddresses], []> {
  spirv.func @main() "None" {
    %address = spirv.Constant 4096 : i64
    %one = spirv.Constant 1 : i32
    %first = spirv.ConvertUToPtr %address : i64 to !item
    %second = spirv.PtrAccessChain %first[%one] : !item, i32 -> !item
    %at = spirv.AccessChain %second[%one] : !item, i32 -> !spirv.ptr<vector<4xf32>, PhysicalStorageBuffer>
    %colour = spirv.Load "PhysicalStorageBuffer" %at ["Aligned", 16] : vector<4xf32>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
