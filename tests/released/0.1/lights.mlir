!Light = !spirv.struct<Light, (position: vector<3xf32> [0], range: f32 [12])>
!Node = !spirv.struct<Node, (next: !spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [0], layer: i32 [8]), Block>
!Push = !spirv.struct<Push, (first: !spirv.ptr<!Node, PhysicalStorageBuffer> [0]), Block>
!Scene = !spirv.struct<Scene, (view: !spirv.matrix<4 x vector<3xf32>> [0, RowMajor, MatrixStride=16], lights: !spirv.array<@LIGHTS x !Light, stride=16> [48]), Block>
module {
  spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader, ShaderNonUniform, RuntimeDescriptorArray, SampledImageArrayNonUniformIndexing, PhysicalStorageBufferAddresses], []> {
    spirv.EntryPoint "Fragment" @main, @colour, @layers, @push, @uv, @scene
    spirv.ExecutionMode @main "OriginUpperLeft"
    spirv.Source <GLSL>, 460
    spirv.SourceExtension "GL_EXT_buffer_reference"
    spirv.SourceExtension "GL_EXT_nonuniform_qualifier"
    spirv.GlobalVariable @colour {location = 0 : i32} : !spirv.ptr<vector<4xf32>, Output>
    spirv.GlobalVariable @layers bind(0, 1) : !spirv.ptr<!spirv.rtarray<!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>>, UniformConstant>
    spirv.GlobalVariable @push : !spirv.ptr<!Push, PushConstant>
    spirv.GlobalVariable @uv {location = 0 : i32} : !spirv.ptr<vector<2xf32>, Input>
    spirv.SpecConstant @LIGHTS spec_id(0) = 4 : si32
    spirv.GlobalVariable @scene bind(0, 0) : !spirv.ptr<!Scene, Uniform>
    spirv.func @main() "None" {
      %push_addr = spirv.mlir.addressof @push : !spirv.ptr<!Push, PushConstant>
      %cst0_si32 = spirv.Constant 0 : si32
      %cst1_si32 = spirv.Constant 1 : si32
      %layers_addr = spirv.mlir.addressof @layers : !spirv.ptr<!spirv.rtarray<!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>>, UniformConstant>
      %uv_addr = spirv.mlir.addressof @uv : !spirv.ptr<vector<2xf32>, Input>
      %colour_addr = spirv.mlir.addressof @colour : !spirv.ptr<vector<4xf32>, Output>
      %0 = spirv.mlir.referenceof @LIGHTS : si32
      %scene_addr = spirv.mlir.addressof @scene : !spirv.ptr<!Scene, Uniform>
      %cst_f32 = spirv.Constant 5.000000e-01 : f32
      %cst_f32_0 = spirv.Constant 1.000000e+00 : f32
      %cst0_i32 = spirv.Constant 0 : i32
      %cst1_i32 = spirv.Constant 1 : i32
      %cst2_i32 = spirv.Constant 2 : i32
      %i = spirv.Variable {spirv.name = "i"} : !spirv.ptr<si32, Function>
      %1 = spirv.AccessChain %push_addr[%cst0_si32] : !spirv.ptr<!Push, PushConstant>, si32 -> !spirv.ptr<!spirv.ptr<!Node, PhysicalStorageBuffer>, PushConstant>
      %2 = spirv.Load "PushConstant" %1 : !spirv.ptr<!Node, PhysicalStorageBuffer>
      %3 = spirv.AccessChain %2[%cst0_si32] : !spirv.ptr<!Node, PhysicalStorageBuffer>, si32 -> !spirv.ptr<!spirv.ptr<!Node, PhysicalStorageBuffer>, PhysicalStorageBuffer>
      %4 = spirv.Load "PhysicalStorageBuffer" %3 ["Aligned", 8] : !spirv.ptr<!Node, PhysicalStorageBuffer>
      %5 = spirv.AccessChain %4[%cst1_si32] : !spirv.ptr<!Node, PhysicalStorageBuffer>, si32 -> !spirv.ptr<i32, PhysicalStorageBuffer>
      %6 = spirv.Load "PhysicalStorageBuffer" %5 ["Aligned", 8] : i32
      %7 = spirv.CopyObject %6 : i32 {non_uniform}
      %8 = spirv.AccessChain %layers_addr[%7] {non_uniform} : !spirv.ptr<!spirv.rtarray<!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>>, UniformConstant>, i32 -> !spirv.ptr<!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, UniformConstant>
      %9 = spirv.Load "UniformConstant" %8 {non_uniform} : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
      %10 = spirv.Load "Input" %uv_addr : vector<2xf32>
      %11 = spirv.ImageSampleImplicitLod %9, %10  : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32> -> vector<4xf32>
      spirv.Store "Output" %colour_addr, %11 : vector<4xf32>
      spirv.Store "Function" %i, %cst0_si32 : si32
      spirv.Branch ^bb1
    ^bb1:  // 2 preds: ^bb0, ^bb6
      spirv.LoopMerge ^bb7, ^bb6
      spirv.Branch ^bb2
    ^bb2:  // pred: ^bb1
      %12 = spirv.Load "Function" %i : si32
      %13 = spirv.SLessThan %12, %0 : si32
      spirv.BranchConditional %13, ^bb3, ^bb7
    ^bb3:  // pred: ^bb2
      %14 = spirv.Load "Function" %i : si32
      %15 = spirv.AccessChain %scene_addr[%cst1_si32, %14, %cst1_si32] : !spirv.ptr<!Scene, Uniform>, si32, si32, si32 -> !spirv.ptr<f32, Uniform>
      %16 = spirv.Load "Uniform" %15 : f32
      %17 = spirv.FOrdLessThan %16, %cst_f32 : f32
      spirv.SelectionMerge ^bb5
      spirv.BranchConditional %17, ^bb4, ^bb5
    ^bb4:  // pred: ^bb3
      spirv.Branch ^bb7
    ^bb5:  // pred: ^bb3
      %18 = spirv.AccessChain %scene_addr[%cst0_si32] : !spirv.ptr<!Scene, Uniform>, si32 -> !spirv.ptr<!spirv.matrix<4 x vector<3xf32>>, Uniform>
      %19 = spirv.Load "Uniform" %18 : !spirv.matrix<4 x vector<3xf32>>
      %20 = spirv.Load "Function" %i : si32
      %21 = spirv.AccessChain %scene_addr[%cst1_si32, %20, %cst0_si32] : !spirv.ptr<!Scene, Uniform>, si32, si32, si32 -> !spirv.ptr<vector<3xf32>, Uniform>
      %22 = spirv.Load "Uniform" %21 : vector<3xf32>
      %23 = spirv.CompositeExtract %22[0 : i32] : vector<3xf32>
      %24 = spirv.CompositeExtract %22[1 : i32] : vector<3xf32>
      %25 = spirv.CompositeExtract %22[2 : i32] : vector<3xf32>
      %26 = spirv.CompositeConstruct %23, %24, %25, %cst_f32_0 : (f32, f32, f32, f32) -> vector<4xf32>
      %27 = spirv.MatrixTimesVector %19, %26 : !spirv.matrix<4 x vector<3xf32>>, vector<4xf32> -> vector<3xf32>
      %28 = spirv.GL.Normalize %27 : vector<3xf32>
      %29 = spirv.Load "Output" %colour_addr : vector<4xf32>
      %30 = spirv.VectorShuffle [0 : i32, 1 : i32, 2 : i32] %29, %29 : vector<4xf32>, vector<4xf32> -> vector<3xf32>
      %31 = spirv.FAdd %30, %28 : vector<3xf32>
      %32 = spirv.AccessChain %colour_addr[%cst0_i32] : !spirv.ptr<vector<4xf32>, Output>, i32 -> !spirv.ptr<f32, Output>
      %33 = spirv.CompositeExtract %31[0 : i32] : vector<3xf32>
      spirv.Store "Output" %32, %33 : f32
      %34 = spirv.AccessChain %colour_addr[%cst1_i32] : !spirv.ptr<vector<4xf32>, Output>, i32 -> !spirv.ptr<f32, Output>
      %35 = spirv.CompositeExtract %31[1 : i32] : vector<3xf32>
      spirv.Store "Output" %34, %35 : f32
      %36 = spirv.AccessChain %colour_addr[%cst2_i32] : !spirv.ptr<vector<4xf32>, Output>, i32 -> !spirv.ptr<f32, Output>
      %37 = spirv.CompositeExtract %31[2 : i32] : vector<3xf32>
      spirv.Store "Output" %36, %37 : f32
      spirv.Branch ^bb6
    ^bb6:  // pred: ^bb5
      %38 = spirv.Load "Function" %i : si32
      %39 = spirv.IAdd %38, %cst1_si32 : si32
      spirv.Store "Function" %i, %39 : si32
      spirv.Branch ^bb1
    ^bb7:  // 2 preds: ^bb2, ^bb4
      spirv.Return
    }
  }
}

