// RUN: spirula-opt %s --decorate-spirv-composite-type-layout | FileCheck %s
// Each op that uses an untyped pointer states a type, and all of those get the layout.

// CHECK:     (!spirv.array<2 x i32, stride=4> [0], !spirv.rtarray<!spirv.array<2 x i32, stride=4>, stride=8> [8]), Block>
// CHECK-NOT: {{(base_type =|structure =|->)}} !spirv.array<2 x i32>
// CHECK-NOT: (!spirv.array<2 x i32>,
// CHECK:     spirv.Store {{.*}} !spirv.array<2 x i32, stride=4>)
!pointer = !spirv.untyped_pointer_khr<StorageBuffer, stride=8>
!block = !spirv.struct<(!spirv.array<2 x i32>, !spirv.rtarray<!spirv.array<2 x i32>>)>
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader, UntypedPointersKHR, VariablePointersStorageBuffer], [SPV_KHR_untyped_pointers]> {
  spirv.EntryPoint "GLCompute" @main, @b
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
  spirv.GlobalUntypedVariableKHR @b (#spirv.storage_class<StorageBuffer>, !block) {binding = 0 : i32, descriptor_set = 0 : i32} : !pointer
  spirv.func @main() "None" {
    %b_addr = spirv.mlir.addressof @b : !pointer
    %cst0_i32 = spirv.Constant 0 : i32
    %cst2_i32 = spirv.Constant 2 : i32
    %cst = spirv.Constant #spirv.null : !spirv.array<2 x i32>
    %0 = spirv.UntypedAccessChainKHR %b_addr, %cst0_i32 {base_type = !block} : !pointer, i32 -> !pointer
    %1 = spirv.UntypedInBoundsAccessChainKHR %b_addr, %cst0_i32 {base_type = !block} : !pointer, i32 -> !pointer
    %2 = spirv.UntypedPtrAccessChainKHR %0, %cst2_i32 {base_type = !spirv.array<2 x i32>} : !pointer, i32 -> !pointer
    %3 = spirv.UntypedArrayLengthKHR %b_addr {array_member = 1 : i32, structure = !block} : !pointer -> i32
    %4 = spirv.Load "StorageBuffer" %1 : (!pointer) -> !spirv.array<2 x i32>
    spirv.Store "StorageBuffer" %2, %cst : (!pointer, !spirv.array<2 x i32>) -> ()
    spirv.Return
  }
}
