// RUN: spirula-opt %s --legalize-hlsl | FileCheck %s

// A struct of descriptors is split, and its members are bound one after another. Nested arrays become one.
// CHECK:     bind(0, 5) {{.*}}"material.second"{{.*}} : !spirv.ptr<!spirv.sampler, UniformConstant>
// CHECK-NOT: material
// CHECK:     @grid bind(1, 0) : !spirv.ptr<!spirv.array<6 x
// CHECK:     %[[FIVE:.*]] = spirv.Constant 5
// CHECK:     spirv.AccessChain %grid_addr[%[[FIVE]]]
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!row = !spirv.array<3 x !image>
!grid = !spirv.ptr<!spirv.array<2 x !row>, UniformConstant>
!material = !spirv.struct<Material, (first: !spirv.array<2 x !image>, second: !spirv.sampler)>
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @material bind(0, 3) : !spirv.ptr<!material, UniformConstant>
  spirv.GlobalVariable @grid bind(1, 0) : !grid
  spirv.GlobalVariable @colour {location = 0 : i32} : !spirv.ptr<vector<4xf32>, Output>
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %two = spirv.Constant 2 : i32
    %uv = spirv.Constant dense<0.5> : vector<2xf32>
    %at = spirv.mlir.addressof @material : !spirv.ptr<!material, UniformConstant>
    %whole = spirv.Load "UniformConstant" %at : !material
    %sampler = spirv.CompositeExtract %whole[1 : i32] : !material
    %grid = spirv.mlir.addressof @grid : !grid
    %row = spirv.AccessChain %grid[%one] : !grid, i32 -> !spirv.ptr<!row, UniformConstant>
    %cell = spirv.AccessChain %row[%two] : !spirv.ptr<!row, UniformConstant>, i32 -> !spirv.ptr<!image, UniformConstant>
    %image = spirv.Load "UniformConstant" %cell : !image
    %both = spirv.SampledImage %image, %sampler : !image, !spirv.sampler -> !spirv.sampled_image<!image>
    %texel = spirv.ImageSampleImplicitLod %both, %uv : !spirv.sampled_image<!image>, vector<2xf32> -> vector<4xf32>
    %colour = spirv.mlir.addressof @colour : !spirv.ptr<vector<4xf32>, Output>
    spirv.Store "Output" %colour, %texel : vector<4xf32>
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @main, @colour
  spirv.ExecutionMode @main "OriginUpperLeft"
}
