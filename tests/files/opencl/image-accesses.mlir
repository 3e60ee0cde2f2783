// RUN: spirula-opt %s --opencl-lower-images | FileCheck %s

!depth = !spirv.image<none, Dim2D, IsDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, ReadOnly>
!layers = !spirv.image<none, Dim2D, NoDepth, Arrayed, SingleSampled, SamplerUnknown, Unknown, ReadOnly>
!out = !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, WriteOnly>
spirv.module Physical64 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.ConstantSampler @texels (<ClampToEdge>, 0, <Nearest>) : !spirv.sampler
  spirv.func @k(%depth: !depth, %layers: !layers, %out: !out, %at: vector<2xi32>, %place: vector<4xf32>) "None" {
    // Vulkan reads and writes four components.
    // CHECK:      %[[FOUR:.*]] = spirv.ImageFetch %arg0, %arg3 ["Lod"], {{.*}} -> vector<4xf32>
    // CHECK-NEXT: %[[X:.*]] = spirv.CompositeExtract %[[FOUR]][0 : i32]
    // CHECK-NEXT: %[[TEXEL:.*]] = spirv.CompositeConstruct %[[X]], %[[X]], %[[X]], %[[X]]
    // CHECK-NEXT: spirv.ImageWrite %arg2, %arg3, %[[TEXEL]]
    %x = "spirv.ImageRead"(%depth, %at) : (!depth, vector<2xi32>) -> f32
    spirv.ImageWrite %out, %at, %x : !out, vector<2xi32>, f32

    // A layered image is sampled at normalized coordinates. The layer stays as it is.
    // CHECK:      spirv.ImageQuerySizeLod %arg1, {{.*}} -> vector<3xi32>
    // CHECK:      spirv.GL.Floor
    // CHECK:      %[[U:.*]] = spirv.FDiv
    // CHECK:      spirv.GL.Floor
    // CHECK:      %[[V:.*]] = spirv.FDiv
    // CHECK-NEXT: %[[AT:.*]] = spirv.CompositeConstruct %[[U]], %[[V]],
    // CHECK-NEXT: %[[FLOATS:.*]] = spirv.ImageSampleExplicitLod %{{.*}}, %[[AT]] {{.*}} -> vector<4xf32>
    // CHECK-NEXT: spirv.FConvert %[[FLOATS]] : vector<4xf32> to vector<4xf16>
    %sampler = spirv.mlir.referenceof @texels : !spirv.sampler
    %level = spirv.Constant 0.0 : f32
    %both = spirv.SampledImage %layers, %sampler : !layers, !spirv.sampler -> !spirv.sampled_image<!layers>
    %y = spirv.ImageSampleExplicitLod %both, %place ["Lod"], %level : !spirv.sampled_image<!layers>, vector<4xf32>, f32 -> vector<4xf16>

    // CHECK:      %[[SIZE:.*]] = spirv.ImageQuerySizeLod %arg0, {{.*}} -> vector<2xi32>
    // CHECK-NEXT: spirv.UConvert %[[SIZE]] : vector<2xi32> to vector<2xi64>
    %size = "spirv.ImageQuerySize"(%depth) : (!depth) -> vector<2xi64>
    spirv.Return
  }
  // The sampler has the bit for normalized coordinates.
  // CHECK: "NonSemantic.ClspvReflection.5" 23(1, 0, 19)
}
