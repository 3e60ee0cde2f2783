// RUN: spirula-opt %s | FileCheck %s
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | FileCheck %s
// RUN: spirula-opt %s | spirula-opt | FileCheck %s

// The syntax of what MLIR's dialect lacks.

// CHECK: !Light = !spirv.struct<Light, (color: vector<3xf32> [0], "0 w": f32 [12, NonWritable]), Block, Name="light">
!light = !spirv.struct<Light, (color: vector<3xf32> [0], "0 w": f32 [12, NonWritable]), Block, Name="light">
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>

spirv.module Logical GLSL450 {
  // CHECK: spirv.Source <GLSL>, 450, "a \22b\22.frag"
  spirv.Source <GLSL>, 450, "a \"b\".frag"
  // CHECK: spirv.EntryPoint "Fragment" @main {name = "other"}
  spirv.EntryPoint "Fragment" @main {name = "other"}
  // CHECK: spirv.ExecutionMode @main "LocalSizeId", @n, 1, 2 : si32
  spirv.ExecutionMode @main "LocalSizeId", @n, 1 : i32, 2 : si32
  // CHECK: spirv.SpecConstant @n spec_id(1) = 4 : i32 {spirv.name = "_1"}
  spirv.SpecConstant @n spec_id(1) = 4 : i32 {spirv.name = "_1"}
  // CHECK: spirv.SpecConstantOp @m = IAdd(@n, 1) : i32
  spirv.SpecConstantOp @m = IAdd(@n, 1) : i32
  // CHECK: spirv.SpecConstantComposite @pair (@m, 7) : vector<2xi32>
  spirv.SpecConstantComposite @pair (@m, 7) : vector<2xi32>
  // CHECK: spirv.GlobalConstant @size = dense<1> : vector<3xi32> {built_in = "WorkgroupSize"}
  spirv.GlobalConstant @size = dense<1> : vector<3xi32> {built_in = "WorkgroupSize"}
  // CHECK: spirv.ConstantSampler @nearest (<Repeat>, 0, <Nearest>) : !spirv.sampler
  spirv.ConstantSampler @nearest (<Repeat>, 0, <Nearest>) : !spirv.sampler
  // CHECK: spirv.GlobalExtInst @none "NonSemantic.Shader.DebugInfo.100" DebugInfoNone() : none
  spirv.GlobalExtInst @none "NonSemantic.Shader.DebugInfo.100" 0() : none
  // CHECK: spirv.GlobalVariable @list initializer(#spirv.constant<#spirv.null : !spirv.array<@m x f32>>) :
  spirv.GlobalVariable @list initializer(#spirv.constant<#spirv.null : !spirv.array<@m x f32>>) : !spirv.ptr<!spirv.array<@m x f32>, Private>
  // CHECK: spirv.GlobalVariable @"@light" bind(0, 1) : !spirv.ptr<!Light, Uniform>
  spirv.GlobalVariable @"@light" bind(0, 1) : !spirv.ptr<!light, Uniform>

  spirv.func @main(%i: i32, %s: si32, %v: vector<2xf32>, %t: !spirv.sampled_image<!image>, %p: !spirv.ptr<i32, Workgroup, stride=4>) "None" {
    // CHECK: %_40light_addr = spirv.mlir.addressof @"@light"
    %l = spirv.mlir.addressof @"@light" : !spirv.ptr<!light, Uniform>
    // CHECK: %total = spirv.IAdd %arg0, %arg1 {spirv.line = #spirv.line<"a", 3, 0>, spirv.name = "total"} : (i32, si32) -> si32
    %0 = spirv.IAdd %i, %s {spirv.line = #spirv.line<"a", 3, 0>, spirv.name = "total"} : (i32, si32) -> si32
    // CHECK: spirv.IAdd %arg0, %arg0 : i32
    %1 = spirv.IAdd %i, %i : (i32, i32) -> i32
    // CHECK: spirv.Load "Workgroup" %arg4 : (!spirv.ptr<i32, Workgroup, stride=4>) -> i32
    %2 = spirv.Load "Workgroup" %p : (!spirv.ptr<i32, Workgroup, stride=4>) -> i32
    // CHECK: spirv.AtomicLoad <@n> <0 : si32> %arg4 : !spirv.ptr<i32, Workgroup, stride=4>
    %3 = spirv.AtomicLoad <@n> <0 : si32> %p : !spirv.ptr<i32, Workgroup, stride=4>
    // CHECK: spirv.DPdx %arg2 : vector<2xf32>
    %4 = spirv.DPdx %v : vector<2xf32>
    // CHECK: spirv.GL.Step %arg2, %arg2 : vector<2xf32>
    %5 = spirv.GL.Step %v, %v : vector<2xf32>
    // CHECK: spirv.ImageQueryLod %arg3, %arg2 : !spirv.sampled_image<{{.*}}>, vector<2xf32> -> vector<2xf32>
    %6 = spirv.ImageQueryLod %t, %v : !spirv.sampled_image<!image>, vector<2xf32> -> vector<2xf32>
    // CHECK: spirv.ExtInst "NonSemantic.DebugPrintf" 1("%d", %arg0) : (i32) -> ()
    spirv.ExtInst "NonSemantic.DebugPrintf" 1("%d", %i) : (i32) -> ()
    // CHECK: spirv.Constant [#spirv.undef, 1.000000e+00 : f32] : vector<2xf32>
    %7 = spirv.Constant [#spirv.undef, 1.0 : f32] : vector<2xf32>
    // An op with no operands leaves the next one's result alone.
    // CHECK-NEXT: spirv.DemoteToHelperInvocation
    // CHECK-NEXT: %[[B:.*]] = spirv.IsHelperInvocationEXT : i1
    spirv.DemoteToHelperInvocation
    %b = spirv.IsHelperInvocationEXT : i1
    // A scope that is computed has the generic form only.
    // CHECK: "spirv.MemoryBarrier"(%arg0) <{memory_scope, memory_semantics = #spirv.memory_semantics<None>}>
    "spirv.MemoryBarrier"(%i) {memory_scope, memory_semantics = #spirv.memory_semantics<None>} : (i32) -> ()
    spirv.Branch ^header
  ^header:
    // CHECK: spirv.LoopMerge ^bb3, ^bb2 control(Unroll|DependencyLength) {loop_parameters = [4 : i32]}
    // CHECK-NEXT: spirv.BranchConditional %[[B]], ^bb2, ^bb3 {spirv.block_names = ["header"]}
    spirv.LoopMerge ^merge, ^continue control(Unroll | DependencyLength) {loop_parameters = [4 : i32]}
    spirv.BranchConditional %b, ^continue, ^merge {spirv.block_names = ["header"]}
  ^continue:
    spirv.Branch ^header
  ^merge:
    spirv.Return
  }
}

// CHECK: @types(!spirv.array<4 : si32 x f32, stride=4, {relaxed_precision}>, !spirv.coopmatrix<@r x 8xf16, @s, MatrixB>,
// CHECK-SAME: !spirv.pipe<ReadOnly>, !spirv.opaque<"x">, !spirv.untyped_pointer_khr<4999>, !spirv.tensor_view_nv<2, true, 1, 0>,
// CHECK-SAME: !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, WriteOnly>, !spirv.sampler<{x}>)
func.func private @types(!spirv.array<4 : si32 x f32, stride=4, {relaxed_precision}>, !spirv.coopmatrix<@r x 8xf16, @s, MatrixB>,
  !spirv.pipe<ReadOnly>, !spirv.opaque<"x">, !spirv.untyped_pointer_khr<4999>, !spirv.tensor_view_nv<2, true, 1, 0>,
  !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, WriteOnly>, !spirv.sampler<{x}>)
