// RUN: spirula-opt %s --gpu-isolate-kernels | FileCheck %s --check-prefix=ISOLATED
// RUN: spirula-opt %s --gpu-to-vulkan --emit=spvasm | FileCheck %s

// Outlined kernels share a name, and so may their globals. The launches give the sizes of their workgroups.

// ISOLATED-NOT: func.func
// ISOLATED: gpu.module @step {
// ISOLATED: memref.global "private" constant @step.table
// ISOLATED: gpu.func @step({{.*}}known_block_size = array<i32: 8, 1, 1>
// ISOLATED: memref.get_global @step.table
// ISOLATED: gpu.func @step_0({{.*}}known_block_size = array<i32: 2, 8, 1>
// ISOLATED: memref.get_global @step_0.table
// ISOLATED-NOT: {{func.func|gpu.module}}

// Only what is used is declared, though the target has more.
// CHECK: OpCapability Shader
// CHECK-NOT: OpCapability
// CHECK: OpEntryPoint GLCompute %[[FIRST:.*]] "step"
// CHECK: OpEntryPoint GLCompute %[[SECOND:.*]] "step_0"
// CHECK: OpExecutionMode %[[FIRST]] LocalSize 8 1 1
// CHECK: OpExecutionMode %[[SECOND]] LocalSize 2 8 1
module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int64, Float16], []>, #spirv.resource_limits<>>
} {
  func.func @host(%m: memref<i32>) {
    %c2 = arith.constant 2 : index
    %c8 = arith.constant 8 : index
    %c1 = arith.constant 1 : index
    gpu.launch_func @step::@step blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1) args(%m : memref<i32>)
    gpu.launch_func @step_0::@step blocks in (%c1, %c1, %c1) threads in (%c2, %c8, %c1) args(%m : memref<i32>)
    return
  }
  gpu.module @step {
    memref.global "private" constant @table : memref<i32> = dense<1>
    func.func private @never_called(memref<*xf64>)
    gpu.func @step(%m: memref<i32>) kernel {
      %table = memref.get_global @table : memref<i32>
      memref.copy %table, %m : memref<i32> to memref<i32>
      gpu.return
    }
  }
  gpu.module @step_0 {
    memref.global "private" constant @table : memref<i32> = dense<2>
    gpu.func @step(%m: memref<i32>) kernel {
      %table = memref.get_global @table : memref<i32>
      memref.copy %table, %m : memref<i32> to memref<i32>
      gpu.return
    }
  }
}
