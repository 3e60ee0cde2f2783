// RUN: spirula-opt %s --opencl-lower-builtins | FileCheck %s
// RUN: spirula-opt %s --opencl-to-vulkan | FileCheck %s --check-prefix=SHADER
// Sub-group functions become Vulkan's. Work-group functions share a slot for each work-item.

// SHADER: spirv.GlobalVariable @k.slots : !spirv.ptr<!spirv.array<30 x i32>, Workgroup>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Groups], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.ExecutionMode @k "LocalSize", 5, 3, 2
  spirv.func @k(%x: i32, %id: i32) "None" {
    %two = spirv.Constant 2 : i32
    %holds = spirv.IEqual %x, %two : i32
    // CHECK: spirv.GroupNonUniformUMin <Subgroup> <InclusiveScan> %arg0
    %0 = "spirv.GroupUMin"(%x) <{execution_scope = #spirv.scope<Subgroup>, group_operation = #spirv.group_operation<InclusiveScan>}> : (i32) -> i32
    // CHECK: spirv.GroupNonUniformAll <Subgroup>
    %1 = "spirv.GroupAll"(%holds) <{execution_scope = #spirv.scope<Subgroup>}> : (i1) -> i1
    // CHECK: spirv.GroupNonUniformAny <Subgroup>
    %2 = "spirv.GroupAny"(%holds) <{execution_scope = #spirv.scope<Subgroup>}> : (i1) -> i1
    // CHECK: spirv.GroupNonUniformBroadcast <Subgroup> %arg0
    %3 = "spirv.GroupBroadcast"(%x, %two) <{execution_scope = #spirv.scope<Subgroup>}> : (i32, i32) -> i32
    // CHECK: spirv.GroupNonUniformShuffle <Subgroup> %arg0, %arg1
    %4 = "spirv.GroupNonUniformBroadcast"(%x, %id) <{execution_scope = #spirv.scope<Subgroup>}> : (i32, i32) -> i32
    // CHECK: spirv.GL.SMax
    %5 = "spirv.GroupSMax"(%x) <{execution_scope = #spirv.scope<Workgroup>, group_operation = #spirv.group_operation<ExclusiveScan>}> : (i32) -> i32
    // CHECK: spirv.BitwiseAnd
    %6 = "spirv.GroupAll"(%holds) <{execution_scope = #spirv.scope<Workgroup>}> : (i1) -> i1
    // CHECK: spirv.BitwiseOr
    %7 = "spirv.GroupAny"(%holds) <{execution_scope = #spirv.scope<Workgroup>}> : (i1) -> i1
    // CHECK: spirv.Store "Workgroup" %{{[0-9]+}}, %arg0
    %8 = "spirv.GroupBroadcast"(%x, %id) <{execution_scope = #spirv.scope<Workgroup>}> : (i32, i32) -> i32
    spirv.Return
  }
}
