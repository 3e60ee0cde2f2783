// RUN: spirula-opt %s --opencl-lower-builtins | FileCheck %s
// The built-in functions that the header keeps as calls, and those that clang's back end leaves so.

!p = !spirv.ptr<i32, CrossWorkgroup>
!local = !spirv.ptr<i32, Workgroup>
!any = !spirv.ptr<i32, Generic>
!in = !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, ReadOnly>
!out = !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, WriteOnly>
#import = #spirv.linkage_attributes<linkage_name = "built-in", linkage_type = <Import>>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @spirula.atomic_fetch_min.1j(!p, i32, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z25atomic_fetch_min_explicitPU3AS1VU7_Atomicii12memory_order(!p, i32, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.atomic_load.0f(!p) -> f32 "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.atomic_init.i(!p, i32) "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.atomic_compare_exchange_weak.0i(!p, !p, i32) -> i1 "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.atomic_flag_test_and_set.0i(!p) -> i1 "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.atomic_flag_clear.0i(!p) "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.work_group_barrier.2(i32, i32) "None" attributes {linkage_attributes = #import}
  spirv.func @_Z17sub_group_barrierj(i32) "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.atomic_work_item_fence.3(i32, i32, i32) "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.group_copy.in(!local, !p, i32, i32, i32) "None" attributes {linkage_attributes = #import}
  spirv.func @__to_global(!any) -> !spirv.ptr<i32, CrossWorkgroup> "None" attributes {linkage_attributes = #import}
  spirv.func @__to_local(!any) -> !spirv.ptr<i32, Workgroup> "None" attributes {linkage_attributes = #import}
  spirv.func @__to_private(!any) -> !spirv.ptr<i32, Function> "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.read_imagei.1(!in, vector<2xi32>) -> vector<4xi32> "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.read_imagei.2(!in, !spirv.sampler, vector<2xi32>) -> vector<4xi32> "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.write_imagei.1(!out, vector<2xi32>, vector<4xi32>) "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.get_image_channel_order.1(!in) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.get_image_channel_data_type.1(!in) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.integer_dot_uu.2(i32, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.integer_dot_ss.3(i32, i32, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.integer_dot_su.2(i32, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.integer_dot_us.2(i32, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @spirula.mad.f32(f32, f32, f32) -> f32 "None" attributes {linkage_attributes = #import}
  spirv.func @k(%p: !p, %i: i32, %j: i32, %tile: !local, %in: !in, %out: !out, %sampler: !spirv.sampler,
                %at: vector<2xi32>, %texel: vector<4xi32>, %x: f32) "None" {
    %zero = spirv.Constant 0 : i32
    %two = spirv.Constant 2 : i32
    %any = "spirv.PtrCastToGeneric"(%p) : (!p) -> !any

    // Atomics keep a relaxed order, and take the sign and the width from the function.
    // CHECK: spirv.AtomicUMin <Device> <None> %arg0, %arg1
    %1 = spirv.FunctionCall @spirula.atomic_fetch_min.1j(%p, %i, %zero) : (!p, i32, i32) -> i32
    // CHECK: spirv.AtomicSMin <Device> <AcquireRelease|UniformMemory|WorkgroupMemory> %arg0, %arg1
    %2 = spirv.FunctionCall @_Z25atomic_fetch_min_explicitPU3AS1VU7_Atomicii12memory_order(%p, %i, %i) : (!p, i32, i32) -> i32
    // CHECK: spirv.AtomicLoad <Device> <Acquire|
    %3 = spirv.FunctionCall @spirula.atomic_load.0f(%p) : (!p) -> f32
    // CHECK: spirv.AtomicStore <Device> <None> %arg0, %arg1
    spirv.FunctionCall @spirula.atomic_init.i(%p, %i) : (!p, i32) -> ()
    // CHECK: %[[FOUND:[0-9]+]] = spirv.AtomicCompareExchange
    // CHECK: spirv.Store "CrossWorkgroup" %arg0, %[[FOUND]]
    %5 = spirv.FunctionCall @spirula.atomic_compare_exchange_weak.0i(%p, %p, %i) : (!p, !p, i32) -> i1
    // CHECK: spirv.AtomicExchange
    %6 = spirv.FunctionCall @spirula.atomic_flag_test_and_set.0i(%p) : (!p) -> i1
    // CHECK: spirv.AtomicStore <Device> <Release|
    spirv.FunctionCall @spirula.atomic_flag_clear.0i(%p) : (!p) -> ()

    // Barriers.
    // CHECK: spirv.ControlBarrier <Workgroup>, <Device>, <AcquireRelease|UniformMemory>
    spirv.FunctionCall @spirula.work_group_barrier.2(%two, %two) : (i32, i32) -> ()
    // CHECK: spirv.ControlBarrier <Subgroup>, <Subgroup>, <AcquireRelease|UniformMemory>
    spirv.FunctionCall @_Z17sub_group_barrierj(%two) : (i32) -> ()
    // CHECK: spirv.MemoryBarrier <Workgroup>, <AcquireRelease|UniformMemory>
    spirv.FunctionCall @spirula.atomic_work_item_fence.3(%two, %two, %zero) : (i32, i32, i32) -> ()
    // CHECK: spirv.Load "CrossWorkgroup" %{{[0-9]+}} : i16
    spirv.FunctionCall @spirula.group_copy.in(%tile, %p, %i, %i, %two) : (!local, !p, i32, i32, i32) -> ()

    // Address spaces.
    // CHECK: spirv.GenericCastToPtrExplicit {{.*}} to !spirv.ptr<i32, CrossWorkgroup>
    %14 = spirv.FunctionCall @__to_global(%any) : (!any) -> !spirv.ptr<i32, CrossWorkgroup>
    // CHECK: spirv.GenericCastToPtrExplicit {{.*}} to !spirv.ptr<i32, Workgroup>
    %15 = spirv.FunctionCall @__to_local(%any) : (!any) -> !spirv.ptr<i32, Workgroup>
    // CHECK: spirv.GenericCastToPtrExplicit {{.*}} to !spirv.ptr<i32, Function>
    %16 = spirv.FunctionCall @__to_private(%any) : (!any) -> !spirv.ptr<i32, Function>

    // Images.
    // CHECK: spirv.ImageRead {{.*}}SignExtend
    %18 = spirv.FunctionCall @spirula.read_imagei.1(%in, %at) : (!in, vector<2xi32>) -> vector<4xi32>
    // CHECK: spirv.ImageSampleExplicitLod {{.*}}Lod|SignExtend
    %19 = spirv.FunctionCall @spirula.read_imagei.2(%in, %sampler, %at) : (!in, !spirv.sampler, vector<2xi32>) -> vector<4xi32>
    // CHECK: spirv.ImageWrite {{.*}}SignExtend
    spirv.FunctionCall @spirula.write_imagei.1(%out, %at, %texel) : (!out, vector<2xi32>, vector<4xi32>) -> ()
    // CHECK: spirv.ImageQueryOrder
    %21 = spirv.FunctionCall @spirula.get_image_channel_order.1(%in) : (!in) -> i32
    // CHECK: spirv.ImageQueryFormat
    %22 = spirv.FunctionCall @spirula.get_image_channel_data_type.1(%in) : (!in) -> i32

    // Dot products. The signed operand goes first.
    // CHECK: spirv.UDot %arg1, %arg2
    %24 = spirv.FunctionCall @spirula.integer_dot_uu.2(%i, %j) : (i32, i32) -> i32
    // CHECK: spirv.SDotAccSat %arg1, %arg2, %arg1
    %25 = spirv.FunctionCall @spirula.integer_dot_ss.3(%i, %j, %i) : (i32, i32, i32) -> i32
    // CHECK: spirv.SUDot %arg1, %arg2
    %26 = spirv.FunctionCall @spirula.integer_dot_su.2(%i, %j) : (i32, i32) -> i32
    // CHECK: spirv.SUDot %arg2, %arg1
    %27 = spirv.FunctionCall @spirula.integer_dot_us.2(%i, %j) : (i32, i32) -> i32

    // A contraction.
    // CHECK: spirv.{{GL.Fma|FMul}} %arg9, %arg9
    %sum = spirv.FunctionCall @spirula.mad.f32(%x, %x, %x) : (f32, f32, f32) -> f32

    // Flags as instructions.
    // CHECK: spirv.AtomicExchange
    %was_set = spirv.AtomicFlagTestAndSet <Device> <None> %p : !p
    // CHECK: spirv.AtomicStore
    spirv.AtomicFlagClear <Device> <None> %p : !p
    spirv.Return
  }
}
