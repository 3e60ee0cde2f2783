// The code before a break stays inside its loop wherever it matters which invocations run it together.
// RUN: spirula-opt %s --spirv-merge-blocks | FileCheck %s

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // After the loop, a lock would be released only once all invocations had taken it.
  // CHECK-LABEL: @atomic
  // CHECK:         spirv.AtomicExchange
  // CHECK-NEXT:    spirv.Branch ^
  spirv.func @atomic(%c: i1, %p: !spirv.ptr<i32, Workgroup>, %x: i32) "None" {
    spirv.Branch ^loop
  ^loop:
    spirv.LoopMerge ^done, ^step
    spirv.Branch ^body
  ^body:
    spirv.SelectionMerge ^step_on
    spirv.BranchConditional %c, ^leave, ^step_on
  ^leave:
    %0 = spirv.AtomicExchange <Workgroup> <None> %p, %x : !spirv.ptr<i32, Workgroup>
    spirv.Branch ^done
  ^step_on:
    spirv.Branch ^step
  ^step:
    spirv.Branch ^loop
  ^done:
    spirv.Return
  }

  // So would one that a store releases.
  // CHECK-LABEL: @shared_store
  // CHECK:         spirv.Store
  // CHECK-NEXT:    spirv.Branch ^
  spirv.func @shared_store(%c: i1, %p: !spirv.ptr<i32, Workgroup>, %x: i32) "None" {
    spirv.Branch ^loop
  ^loop:
    spirv.LoopMerge ^done, ^step
    spirv.Branch ^body
  ^body:
    spirv.SelectionMerge ^step_on
    spirv.BranchConditional %c, ^leave, ^step_on
  ^leave:
    spirv.Store "Workgroup" %p, %x : i32
    spirv.Branch ^done
  ^step_on:
    spirv.Branch ^step
  ^step:
    spirv.Branch ^loop
  ^done:
    spirv.Return
  }

  // The index of a descriptor may be uniform only within an iteration.
  // CHECK-LABEL: @descriptor
  // CHECK:         spirv.Load
  // CHECK-NEXT:    spirv.Branch ^
  spirv.func @descriptor(%c: i1, %p: !spirv.ptr<!spirv.sampler, UniformConstant>) "None" {
    spirv.Branch ^loop
  ^loop:
    spirv.LoopMerge ^done, ^step
    spirv.Branch ^body
  ^body:
    spirv.SelectionMerge ^step_on
    spirv.BranchConditional %c, ^leave, ^step_on
  ^leave:
    %0 = spirv.Load "UniformConstant" %p : !spirv.sampler
    spirv.Branch ^done
  ^step_on:
    spirv.Branch ^step
  ^step:
    spirv.Branch ^loop
  ^done:
    spirv.Return
  }
}

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniformBallot], []> {
  // The argument may come from a subgroup op.
  // CHECK-LABEL: @subgroups
  // CHECK:         spirv.IMul
  // CHECK-NEXT:    spirv.Branch ^
  spirv.func @subgroups(%c: i1, %x: i32) "None" {
    spirv.Branch ^loop
  ^loop:
    spirv.LoopMerge ^done, ^step
    spirv.Branch ^body
  ^body:
    spirv.SelectionMerge ^step_on
    spirv.BranchConditional %c, ^leave, ^step_on
  ^leave:
    %0 = spirv.IMul %x, %x : i32
    spirv.Branch ^done
  ^step_on:
    spirv.Branch ^step
  ^step:
    spirv.Branch ^loop
  ^done:
    spirv.Return
  }
}

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], [SPV_KHR_maximal_reconvergence]> {
  // Nothing moves.
  // CHECK-LABEL: @maximal_reconvergence
  // CHECK:         spirv.IMul
  // CHECK-NEXT:    spirv.Branch ^
  spirv.func @maximal_reconvergence(%c: i1, %x: i32) "None" {
    spirv.Branch ^loop
  ^loop:
    spirv.LoopMerge ^done, ^step
    spirv.Branch ^body
  ^body:
    spirv.SelectionMerge ^step_on
    spirv.BranchConditional %c, ^leave, ^step_on
  ^leave:
    %0 = spirv.IMul %x, %x : i32
    spirv.Branch ^done
  ^step_on:
    spirv.Branch ^step
  ^step:
    spirv.Branch ^loop
  ^done:
    spirv.Return
  }
}
