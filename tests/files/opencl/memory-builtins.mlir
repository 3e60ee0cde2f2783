// RUN: spirula-opt %s --opencl-lower-builtins | FileCheck %s
// RUN: spirula-opt %s --opencl-to-vulkan --emit=spvasm | FileCheck %s --check-prefix=SHADER
// The built-in functions that work on memory and images, which the interpreter cannot run. Each check names the
// instruction that a function becomes, with its operands. `every_rule.mlir` runs the conversions to half.

// SHADER-NOT: {{OpenCL.std|Kernel$}}
// SHADER:     OpEntryPoint GLCompute

!p = !spirv.ptr<i32, CrossWorkgroup>
!local = !spirv.ptr<i32, Workgroup>
!in = !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, ReadOnly>
!out = !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, WriteOnly>
#import = #spirv.linkage_attributes<linkage_name = "built-in", linkage_type = <Import>>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @_Z10atomic_incPi(!p) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z10atomic_decPi(!p) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_addPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_subPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_andPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z7atom_orPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_xorPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_minPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_maxPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z11atomic_xchgPff(!p, f32) -> f32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z14atomic_cmpxchgPiii(!p, i32, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z9mem_fencej(i32) "None" attributes {linkage_attributes = #import}
  spirv.func @_Z14read_mem_fencej(i32) "None" attributes {linkage_attributes = #import}
  spirv.func @_Z15write_mem_fencej(i32) "None" attributes {linkage_attributes = #import}
  spirv.func @_Z11read_imageh1(!in, vector<2xi32>) -> vector<4xf16> "None" attributes {linkage_attributes = #import}
  spirv.func @_Z11read_imageh2(!in, !spirv.sampler, vector<2xi32>) -> vector<4xf16> "None" attributes {linkage_attributes = #import}
  spirv.func @_Z12write_imageh(!out, vector<2xi32>, vector<4xf16>) "None" attributes {linkage_attributes = #import}
  // CHECK:      spirv.func @k(%[[P:arg0]]: {{.*}}, %[[I:arg1]]: i32, %[[J:arg2]]: i32, %[[X:arg3]]: f32, %[[V:arg4]]: vector<3xf32>,
  spirv.func @k(%p: !p, %i: i32, %j: i32, %x: f32, %v: vector<3xf32>, %t: !local, %in: !in, %out: !out,
                %sampler: !spirv.sampler, %at: vector<2xi32>, %g: vector<4xf16>) "None" {
    %e = spirv.Undef : !spirv.event

    // The offset counts vectors, of which the aligned functions pad one of three lanes to four.
    // CHECK: %[[STRIDE:.*]] = spirv.Constant 3 : i32
    // CHECK: spirv.IMul %[[I]], %[[STRIDE]]
    // CHECK: spirv.Load "CrossWorkgroup" %{{.*}} ["Aligned", 4] : vector<3xf32>
    %1 = "spirv.CL.vloadn"(%i, %p) {n = 3 : i32} : (i32, !p) -> vector<3xf32>
    // CHECK: %[[STRIDE:.*]] = spirv.Constant 1 : i32
    // CHECK: spirv.IMul %[[I]], %[[STRIDE]]
    // CHECK: spirv.Load "CrossWorkgroup" %{{.*}} ["Aligned", 2] : i16
    %2 = "spirv.CL.vload_half"(%i, %p) : (i32, !p) -> f32
    // CHECK: %[[STRIDE:.*]] = spirv.Constant 3 : i32
    // CHECK: spirv.IMul %[[I]], %[[STRIDE]]
    // CHECK: spirv.Load "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    %3 = "spirv.CL.vload_halfn"(%i, %p) {n = 3 : i32} : (i32, !p) -> vector<3xf32>
    // CHECK: %[[STRIDE:.*]] = spirv.Constant 4 : i32
    // CHECK: spirv.IMul %[[I]], %[[STRIDE]]
    // CHECK: spirv.Load "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    %4 = "spirv.CL.vloada_halfn"(%i, %p) {n = 3 : i32} : (i32, !p) -> vector<3xf32>
    // CHECK: %[[STRIDE:.*]] = spirv.Constant 3 : i32
    // CHECK: spirv.IMul %[[I]], %[[STRIDE]]
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}}, %[[V]] ["Aligned", 4]
    "spirv.CL.vstoren"(%v, %i, %p) : (vector<3xf32>, i32, !p) -> ()
    // CHECK: spirv.GL.RoundEven
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : i16
    "spirv.CL.vstore_half"(%x, %i, %p) : (f32, i32, !p) -> ()
    // CHECK: spirv.GL.RoundEven
    // CHECK: %[[STRIDE:.*]] = spirv.Constant 3 : i32
    // CHECK: spirv.IMul %[[I]], %[[STRIDE]]
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    "spirv.CL.vstore_halfn"(%v, %i, %p) : (vector<3xf32>, i32, !p) -> ()
    // CHECK: spirv.GL.RoundEven
    // CHECK: %[[STRIDE:.*]] = spirv.Constant 4 : i32
    // CHECK: spirv.IMul %[[I]], %[[STRIDE]]
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    "spirv.CL.vstorea_halfn"(%v, %i, %p) : (vector<3xf32>, i32, !p) -> ()
    // CHECK: spirv.GL.RoundEven
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : i16
    "spirv.CL.vstore_half_r"(%x, %i, %p) {mode = #spirv.fp_rounding_mode<RTE>} : (f32, i32, !p) -> ()
    // CHECK: spirv.GL.RoundEven
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    "spirv.CL.vstore_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTE>} : (vector<3xf32>, i32, !p) -> ()
    // CHECK: spirv.GL.RoundEven
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    "spirv.CL.vstorea_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTE>} : (vector<3xf32>, i32, !p) -> ()
    // CHECK: spirv.GL.Floor
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : i16
    "spirv.CL.vstore_half_r"(%x, %i, %p) {mode = #spirv.fp_rounding_mode<RTZ>} : (f32, i32, !p) -> ()
    // CHECK: spirv.GL.Floor
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    "spirv.CL.vstore_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTZ>} : (vector<3xf32>, i32, !p) -> ()
    // CHECK: spirv.GL.Floor
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    "spirv.CL.vstorea_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTZ>} : (vector<3xf32>, i32, !p) -> ()
    // CHECK: spirv.GL.Floor
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : i16
    "spirv.CL.vstore_half_r"(%x, %i, %p) {mode = #spirv.fp_rounding_mode<RTP>} : (f32, i32, !p) -> ()
    // CHECK: spirv.GL.Floor
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    "spirv.CL.vstore_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTP>} : (vector<3xf32>, i32, !p) -> ()
    // CHECK: spirv.GL.Floor
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    "spirv.CL.vstorea_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTP>} : (vector<3xf32>, i32, !p) -> ()
    // CHECK: spirv.GL.Floor
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : i16
    "spirv.CL.vstore_half_r"(%x, %i, %p) {mode = #spirv.fp_rounding_mode<RTN>} : (f32, i32, !p) -> ()
    // CHECK: spirv.GL.Floor
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    "spirv.CL.vstore_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTN>} : (vector<3xf32>, i32, !p) -> ()
    // CHECK: spirv.GL.Floor
    // CHECK: spirv.Store "CrossWorkgroup" %{{.*}} ["Aligned", 2] : vector<3xi16>
    "spirv.CL.vstorea_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTN>} : (vector<3xf32>, i32, !p) -> ()
    // CHECK-NOT: prefetch
    "spirv.CL.prefetch"(%p, %i) : (!p, i32) -> ()

    // CHECK: spirv.AtomicIIncrement <Device> {{.*}} %[[P]] :
    %22 = spirv.FunctionCall @_Z10atomic_incPi(%p) : (!p) -> i32
    // CHECK: spirv.AtomicIDecrement <Device> {{.*}} %[[P]] :
    %23 = spirv.FunctionCall @_Z10atomic_decPi(%p) : (!p) -> i32
    // CHECK: spirv.AtomicIAdd <Device> {{.*}} %[[P]], %[[I]] :
    %24 = spirv.FunctionCall @_Z8atom_addPii(%p, %i) : (!p, i32) -> i32
    // CHECK: spirv.AtomicISub <Device> {{.*}} %[[P]], %[[I]] :
    %25 = spirv.FunctionCall @_Z8atom_subPii(%p, %i) : (!p, i32) -> i32
    // CHECK: spirv.AtomicAnd <Device> {{.*}} %[[P]], %[[I]] :
    %26 = spirv.FunctionCall @_Z8atom_andPii(%p, %i) : (!p, i32) -> i32
    // CHECK: spirv.AtomicOr <Device> {{.*}} %[[P]], %[[I]] :
    %27 = spirv.FunctionCall @_Z7atom_orPii(%p, %i) : (!p, i32) -> i32
    // CHECK: spirv.AtomicXor <Device> {{.*}} %[[P]], %[[I]] :
    %28 = spirv.FunctionCall @_Z8atom_xorPii(%p, %i) : (!p, i32) -> i32
    // CHECK: spirv.AtomicSMin <Device> {{.*}} %[[P]], %[[I]] :
    %29 = spirv.FunctionCall @_Z8atom_minPii(%p, %i) : (!p, i32) -> i32
    // CHECK: spirv.AtomicSMax <Device> {{.*}} %[[P]], %[[I]] :
    %30 = spirv.FunctionCall @_Z8atom_maxPii(%p, %i) : (!p, i32) -> i32
    // CHECK: %[[BITS:.*]] = spirv.Bitcast %[[X]] : f32 to i32
    // CHECK: spirv.AtomicExchange <Device> {{.*}}, %[[BITS]] :
    %31 = spirv.FunctionCall @_Z11atomic_xchgPff(%p, %x) : (!p, f32) -> f32
    // OpenCL has the expected value first, and SPIR-V the new one.
    // CHECK: spirv.AtomicCompareExchange <Device> {{.*}} %[[P]], %[[J]], %[[I]] :
    %32 = spirv.FunctionCall @_Z14atomic_cmpxchgPiii(%p, %i, %j) : (!p, i32, i32) -> i32
    // CHECK: spirv.AtomicCompareExchange {{.*}} %[[P]], %[[I]], %[[J]] :
    %33 = spirv.AtomicCompareExchangeWeak <Workgroup> <None> <None> %p, %i, %j : !p

    // Flags that vary may name any memory.
    // CHECK: spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory|WorkgroupMemory|ImageMemory>
    spirv.FunctionCall @_Z9mem_fencej(%i) : (i32) -> ()
    // CHECK: spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory|WorkgroupMemory|ImageMemory>
    spirv.FunctionCall @_Z14read_mem_fencej(%i) : (i32) -> ()
    // CHECK: spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory|WorkgroupMemory|ImageMemory>
    spirv.FunctionCall @_Z15write_mem_fencej(%i) : (i32) -> ()
    // CHECK: spirv.ULessThan %{{.*}}, %[[I]]
    // CHECK: spirv.IMul %{{.*}}, %[[J]]
    // CHECK: %[[COPIED:.*]] = spirv.Load "CrossWorkgroup"
    // CHECK: spirv.Store "Workgroup" %{{.*}}, %[[COPIED]]
    %37 = "spirv.GroupAsyncCopy"(%t, %p, %i, %j, %e) {execution_scope = #spirv.scope<Workgroup>} : (!local, !p, i32, i32, !spirv.event) -> !spirv.event
    // CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
    "spirv.GroupWaitEvents"(%i, %p) {execution_scope = #spirv.scope<Workgroup>} : (i32, !p) -> ()

    // CHECK: spirv.ImageRead
    %39 = spirv.FunctionCall @_Z11read_imageh1(%in, %at) : (!in, vector<2xi32>) -> vector<4xf16>
    // CHECK: spirv.SampledImage
    // CHECK: spirv.ImageSampleExplicitLod
    %40 = spirv.FunctionCall @_Z11read_imageh2(%in, %sampler, %at) : (!in, !spirv.sampler, vector<2xi32>) -> vector<4xf16>
    // CHECK: spirv.ImageWrite
    spirv.FunctionCall @_Z12write_imageh(%out, %at, %g) : (!out, vector<2xi32>, vector<4xf16>) -> ()
    spirv.Return
  }
}
