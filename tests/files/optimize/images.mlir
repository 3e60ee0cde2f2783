// An image or sampler is used only in the block that loads it, after any pass.
// RUN: spirula-opt %s --inline --mem2reg | FileCheck %s
// RUN: spirula-opt %s --inline --mem2reg --spirv-forward-memory --cse | FileCheck %s
// RUN: spirula-opt %s --inline --mem2reg --loop-invariant-code-motion --canonicalize --saturate | FileCheck %s
// RUN: spirula-opt %s -O | FileCheck %s

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!both = !spirv.sampled_image<!image>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @image bind(0, 0) : !spirv.ptr<!image, UniformConstant>
  spirv.GlobalVariable @sampler bind(0, 1) : !spirv.ptr<!spirv.sampler, UniformConstant>
  spirv.GlobalVariable @out {location = 0 : i32} : !spirv.ptr<vector<4xf32>, Output>

  spirv.func @maybe_kill(%c: i1) "None" {
    spirv.SelectionMerge ^go_on
    spirv.BranchConditional %c, ^kill, ^go_on
  ^kill:
    spirv.Kill
  ^go_on:
    spirv.Return
  }

  // CHECK-LABEL: @split_by_inlining
  // CHECK:         spirv.Kill
  // CHECK-DAG:     %[[IMAGE:.*]] = spirv.Load "UniformConstant" %image_addr
  // CHECK-DAG:     %[[SAMPLER:.*]] = spirv.Load "UniformConstant" %sampler_addr
  // CHECK-NEXT:    %[[BOTH:.*]] = spirv.SampledImage %[[IMAGE]], %[[SAMPLER]]
  // CHECK-NEXT:    spirv.ImageSampleImplicitLod %[[BOTH]]
  spirv.func @split_by_inlining(%c: i1, %uv: vector<2xf32>) -> vector<4xf32> "None" {
    %image_addr = spirv.mlir.addressof @image : !spirv.ptr<!image, UniformConstant>
    %sampler_addr = spirv.mlir.addressof @sampler : !spirv.ptr<!spirv.sampler, UniformConstant>
    %image = spirv.Load "UniformConstant" %image_addr : !image
    %sampler = spirv.Load "UniformConstant" %sampler_addr : !spirv.sampler
    %both = spirv.SampledImage %image, %sampler : !image, !spirv.sampler -> !both
    spirv.FunctionCall @maybe_kill(%c) : (i1) -> ()
    %texel = spirv.ImageSampleImplicitLod %both, %uv : !both, vector<2xf32> -> vector<4xf32>
    spirv.ReturnValue %texel : vector<4xf32>
  }

  // CHECK-LABEL: @promoted_into_a_loop
  // CHECK:         spirv.LoopMerge
  // CHECK:       ^bb2:
  // CHECK-DAG:     %[[IMAGE:.*]] = spirv.Load "UniformConstant" %image_addr
  // CHECK-DAG:     %[[SAMPLER:.*]] = spirv.Load "UniformConstant" %sampler_addr
  // CHECK-NEXT:    %[[BOTH:.*]] = spirv.SampledImage %[[IMAGE]], %[[SAMPLER]]
  // CHECK-NEXT:    spirv.ImageSampleImplicitLod %[[BOTH]]
  spirv.func @promoted_into_a_loop(%c: i1, %uv: vector<2xf32>) "None" {
    %image_addr = spirv.mlir.addressof @image : !spirv.ptr<!image, UniformConstant>
    %sampler_addr = spirv.mlir.addressof @sampler : !spirv.ptr<!spirv.sampler, UniformConstant>
    %out_addr = spirv.mlir.addressof @out : !spirv.ptr<vector<4xf32>, Output>
    %local = spirv.Variable : !spirv.ptr<!image, Function>
    %first = spirv.Load "UniformConstant" %image_addr : !image
    spirv.Store "Function" %local, %first : !image
    spirv.Branch ^loop
  ^loop:
    spirv.LoopMerge ^done, ^body
    spirv.BranchConditional %c, ^body, ^done
  ^body:
    %image = spirv.Load "Function" %local : !image
    %sampler = spirv.Load "UniformConstant" %sampler_addr : !spirv.sampler
    %both = spirv.SampledImage %image, %sampler : !image, !spirv.sampler -> !both
    %texel = spirv.ImageSampleImplicitLod %both, %uv : !both, vector<2xf32> -> vector<4xf32>
    spirv.Store "Output" %out_addr, %texel : vector<4xf32>
    spirv.Branch ^loop
  ^done:
    spirv.Return
  }

  // The memory changes after the load, so the image is kept in a variable of its own.
  // CHECK-LABEL: @overwritten
  // CHECK:         %[[OLD:.*]] = spirv.Load "Function" %arg1
  // CHECK-NEXT:    spirv.Store "Function" %[[KEPT:.*]], %[[OLD]]
  // CHECK:         spirv.Kill
  // CHECK:         %[[AGAIN:.*]] = spirv.Load "Function" %[[KEPT]]
  // CHECK-NEXT:    spirv.ImageSampleImplicitLod %[[AGAIN]]
  spirv.func @overwritten(%c: i1, %p: !spirv.ptr<!both, Function>, %new: !both, %uv: vector<2xf32>) -> vector<4xf32> "None" {
    %old = spirv.Load "Function" %p : !both
    spirv.Store "Function" %p, %new : !both
    spirv.FunctionCall @maybe_kill(%c) : (i1) -> ()
    %texel = spirv.ImageSampleImplicitLod %old, %uv : !both, vector<2xf32> -> vector<4xf32>
    spirv.ReturnValue %texel : vector<4xf32>
  }
}
