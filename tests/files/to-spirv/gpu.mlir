// RUN: spirula-opt %s --convert-gpu-to-spirv | FileCheck %s
// RUN: spirula-opt %s --convert-gpu-to-spirv=replace --spirv-lower-abi-attrs | FileCheck %s --check-prefix=ABI

// CHECK: spirv.module @__spv__kernels Logical GLSL450
// CHECK: spirv.func @lane() -> i32
// CHECK: spirv.func @fill(
// CHECK-SAME: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), StorageBuffer>}
// CHECK-SAME: StorageBuffer> {spirv.interface_var_abi = #spirv.interface_var_abi<(2, 5)>}
// CHECK-SAME: spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 2, 1]>
// CHECK: spirv.FunctionCall @lane()
// CHECK-NEXT: spirv.Constant 4 : i32
// CHECK-NEXT: spirv.Constant 2 : i32
// CHECK-NEXT: spirv.Constant 1 : i32
// CHECK: gpu.module @kernels

// ABI: spirv.GlobalVariable @fill_arg_0 bind(0, 0) {non_writable} : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
// ABI: spirv.GlobalVariable @fill_arg_1 bind(2, 5)
// ABI: spirv.func @fill() "None" {
// ABI: spirv.Load "StorageBuffer" %{{.*}} : f32
// ABI: spirv.EntryPoint "GLCompute" @fill, @__builtin__LocalInvocationId__{{$}}
// ABI-NEXT: spirv.ExecutionMode @fill "LocalSize", 4, 2, 1
// ABI-NOT: gpu.module
gpu.module @kernels {
  func.func @lane() -> index {
    %x = gpu.thread_id x
    return %x : index
  }
  gpu.func @fill(%v: f32, %m: memref<4xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(2, 5)>})
      kernel attributes {known_block_size = array<i32: 4, 2, 1>} {
    %i = func.call @lane() : () -> index
    %x = gpu.block_dim x
    %y = gpu.block_dim y
    %z = gpu.block_dim z
    memref.store %v, %m[%i] : memref<4xf32>
    gpu.return
  }
}
