// RUN: spirula-opt %s --spirv-merge-blocks | FileCheck %s

// CHECK-LABEL: @code_before_a_break
// CHECK:         spirv.FMul
// CHECK-NEXT:    spirv.ReturnValue
spirv.func @code_before_a_break(%c: i1, %x: f32) -> f32 "None" {
  spirv.Branch ^loop
^loop:
  spirv.LoopMerge ^done, ^step
  spirv.Branch ^body
^body:
  spirv.SelectionMerge ^stay
  spirv.BranchConditional %c, ^leave, ^stay
^leave:
  %0 = spirv.FMul %x, %x : f32
  spirv.Branch ^done
^stay:
  spirv.Branch ^step
^step:
  spirv.Branch ^loop
^done:
  spirv.ReturnValue %0 : f32
}

// After the loop, other invocations would take part in the sum.
// CHECK-LABEL: @subgroup_op_before_a_break
// CHECK:         spirv.GroupNonUniformFAdd
// CHECK-NEXT:    spirv.Branch
spirv.func @subgroup_op_before_a_break(%c: i1, %x: f32) -> f32 "None" {
  spirv.Branch ^loop
^loop:
  spirv.LoopMerge ^done, ^step
  spirv.Branch ^body
^body:
  spirv.SelectionMerge ^stay
  spirv.BranchConditional %c, ^leave, ^stay
^leave:
  %0 = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %x : f32 -> f32
  spirv.Branch ^done
^stay:
  spirv.Branch ^step
^step:
  spirv.Branch ^loop
^done:
  spirv.ReturnValue %0 : f32
}
