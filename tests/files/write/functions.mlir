// RUN: spirula-opt %s --emit=spvasm | FileCheck %s

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  // A variable moves to the entry block, and its initial value is stored each time that it is reached.
  // CHECK-LABEL: %late_variable = OpFunction
  // CHECK-NEXT:  OpLabel
  // CHECK-NEXT:  %[[CELL:[0-9]+]] = OpVariable %{{.*}} Function{{$}}
  // CHECK-NEXT:  OpBranch
  // CHECK-NEXT:  OpLabel
  // CHECK-NEXT:  OpStore %[[CELL]]
  spirv.func @late_variable() "None" {
    spirv.Branch ^next
  ^next:
    %one = spirv.Constant 1 : i32
    %cell = spirv.Variable init(%one) : !spirv.ptr<i32, Function>
    spirv.Return
  }

  // A block follows its dominator, and a sampled image is made in the block that uses it.
  // CHECK-LABEL: %out_of_order = OpFunction
  // CHECK:       OpFNegate
  // CHECK:       OpLabel
  // CHECK-NEXT:  %[[BOTH:[0-9]+]] = OpSampledImage
  // CHECK-NEXT:  OpImageSampleImplicitLod %f32x4 %[[BOTH]]
  spirv.func @out_of_order(%image: !image, %sampler: !spirv.sampler, %at: vector<2xf32>) -> vector<4xf32> "None" {
    %both = "spirv.SampledImage"(%image, %sampler) : (!image, !spirv.sampler) -> !spirv.sampled_image<!image>
    spirv.Branch ^first
  ^second:
    %texel = spirv.ImageSampleImplicitLod %both, %mirrored : !spirv.sampled_image<!image>, vector<2xf32> -> vector<4xf32>
    spirv.ReturnValue %texel : vector<4xf32>
  ^first:
    %mirrored = spirv.FNegate %at : vector<2xf32>
    spirv.Branch ^second
  }

  // A negative index is valid only as a constant of an unsigned type.
  // CHECK-LABEL: %before_the_start = OpFunction
  // CHECK:       OpAccessChain %{{.*}} %{{[0-9]+}} %all_ones
  spirv.func @before_the_start(%array: !spirv.ptr<!spirv.array<2 x f32>, Function>) "None" {
    %index = spirv.Constant -1 : si32
    %slot = spirv.AccessChain %array[%index] : !spirv.ptr<!spirv.array<2 x f32>, Function>, si32 -> !spirv.ptr<f32, Function>
    spirv.Return
  }
  "spirv.Name"() <{arguments = [-1 : i32, "all_ones"]}> : () -> ()

  // Two edges to one block: one goes through a block of its own.
  // CHECK-LABEL: %selection = OpFunction
  // CHECK:       %[[A:[0-9]+]] = OpFunctionParameter %u32
  // CHECK-NEXT:  %[[B:[0-9]+]] = OpFunctionParameter %u32
  // CHECK-NEXT:  %[[HEADER:[0-9]+]] = OpLabel
  // CHECK-NEXT:  OpSelectionMerge %[[MERGE:[0-9]+]] Flatten
  // CHECK-NEXT:  OpBranchConditional %{{[0-9]+}} %[[LANDING:[0-9]+]] %[[MERGE]]
  // CHECK:       OpPhi %u32 %[[B]] %[[HEADER]] %[[A]] %[[LANDING]]
  spirv.func @selection(%which: i1, %a: i32, %b: i32) -> i32 "None" {
    %picked = spirv.mlir.selection control(Flatten) -> i32 {
      spirv.BranchConditional %which, ^merge(%a : i32), ^merge(%b : i32)
    ^merge(%value: i32):
      spirv.mlir.merge %value : i32
    }
    spirv.ReturnValue %picked : i32
  }

  // Where the branch heads no selection, as a back edge cannot, it gets one that ends before the target.
  // CHECK-LABEL: %back_edges = OpFunction
  // CHECK:       OpBranch %[[LOOP:[0-9]+]]
  // CHECK-NEXT:  %[[LOOP]] = OpLabel
  // CHECK-NEXT:  OpPhi
  // CHECK-NEXT:  OpLoopMerge
  // CHECK:       OpSelectionMerge %[[JOIN:[0-9]+]] None
  // CHECK:       %[[JOIN]] = OpLabel
  // CHECK-NEXT:  OpPhi
  // CHECK-NEXT:  OpBranch %[[LOOP]]
  spirv.func @back_edges(%again: i1, %a: i1, %b: i1) "None" {
    spirv.mlir.loop {
      spirv.Branch ^header(%again : i1)
    ^header(%more: i1):
      spirv.BranchConditional %more, ^continue, ^merge
    ^continue:
      spirv.BranchConditional %again, ^header(%a : i1), ^header(%b : i1)
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  // The cases that share a target become one case, which chooses the value again.
  // CHECK-LABEL: %cases = OpFunction
  // CHECK:       OpSwitch %[[N:[0-9]+]] %{{[0-9]+}} 1 %[[CASE:[0-9]+]] 2 %[[CASE]]
  // CHECK:       %[[CASE]] = OpLabel
  // CHECK-NEXT:  OpSelectionMerge
  // CHECK-NEXT:  OpSwitch %[[N]] %{{[0-9]+}} 2 %{{[0-9]+}}{{$}}
  spirv.func @cases(%n: i32, %a: i32, %b: i32) -> i32 "None" {
    spirv.mlir.selection {
      spirv.Switch %n : i32, [default: ^merge, 1: ^case(%a : i32), 2: ^case(%b : i32)]
    ^case(%value: i32):
      spirv.ReturnValue %value : i32
    ^merge:
      spirv.mlir.merge
    }
    spirv.ReturnValue %n : i32
  }
}
