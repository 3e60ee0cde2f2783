// RUN: spirula-opt %s --opencl-lower-images --split-input-file --verify-diagnostics | FileCheck %s
// RUN: spirula-opt %s --opencl-lower-images=signed-images --opencl-lower-constants --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --check-prefix=SIGNED

!in = !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, ReadOnly>
!out = !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, WriteOnly>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.ConstantSampler @edge (<ClampToEdge>, 0, <Nearest>) : !spirv.sampler
  // CHECK:      spirv.GlobalVariable @literal_sampler bind(1, 0)
  // CHECK:      spirv.func @k(
  // CHECK-SAME:   !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
  // CHECK-SAME:   !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
  // CHECK-SAME:   !spirv.image<i32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>
  // SIGNED: !spirv.image<si32, Dim2D
  spirv.func @k(%a: !in, %b: !in, %out: !out, %at: vector<2xi32>, %texel: vector<4xi32>, %c: i1) "None" {
    // CHECK: spirv.ConvertSToF
    // CHECK: spirv.ImageSampleExplicitLod {{.*}} vector<2xf32>, f32
    %sampler = spirv.mlir.referenceof @edge : !spirv.sampler
    %level = spirv.Constant 0.0 : f32
    %both = spirv.SampledImage %a, %sampler : !in, !spirv.sampler -> !spirv.sampled_image<!in>
    %x = spirv.ImageSampleExplicitLod %both, %at ["Lod"], %level : !spirv.sampled_image<!in>, vector<2xi32>, f32 -> vector<4xf32>
    // CHECK: spirv.Select {{.*}} : i1, i32
    // CHECK: spirv.BranchConditional
    // CHECK: spirv.ImageFetch %arg0
    // CHECK: spirv.ImageFetch %arg1
    %either = "spirv.Select"(%c, %a, %b) : (i1, !in, !in) -> !in
    %y = "spirv.ImageRead"(%either, %at) : (!in, vector<2xi32>) -> vector<4xf32>
    // CHECK: spirv.ImageWrite %arg2
    // CHECK: spirv.ImageQuerySize %arg2
    spirv.ImageWrite %out, %at, %texel : !out, vector<2xi32>, vector<4xi32>
    %zero = spirv.Constant 0 : i32
    %size = "spirv.ImageQuerySizeLod"(%out, %zero) : (!out, i32) -> vector<2xi32>
    spirv.Return
  }
  // CHECK: "NonSemantic.ClspvReflection.5" 23(1, 0, 18)
}

// -----

!in = !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, ReadOnly>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @k(%a: !in, %at: vector<2xi32>) "None" {
    %x = "spirv.ImageRead"(%a, %at) : (!in, vector<2xi32>) -> vector<4xf32>
    // An image that is read with two types has a parameter for each.
    // CHECK: opencl.view_of = 0
    // CHECK: spirv.ImageFetch %arg0, {{.*}}image<f32
    // CHECK: spirv.ImageFetch %arg2, {{.*}}image<i32
    %y = "spirv.ImageRead"(%a, %at) : (!in, vector<2xi32>) -> vector<4xi32>
    spirv.Return
  }
}

// -----

!in = !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, ReadOnly>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @k(%a: !in, %at: vector<2xi32>) "None" {
    // expected-error @+1 {{has a texel that is not one or four of}}
    %x = "spirv.ImageRead"(%a, %at) : (!in, vector<2xi32>) -> vector<4xi16>
    spirv.Return
  }
}
