// RUN: spirula-opt %s --spirv-if-conversion | FileCheck %s

// CHECK-LABEL: @sum
// CHECK-NEXT:    %[[SUM:.*]] = spirv.IAdd
// CHECK-NEXT:    spirv.Select %arg0, %[[SUM]], %arg1
// CHECK-NEXT:    spirv.Branch
spirv.func @sum(%c: i1, %x: i32, %y: i32) -> i32 "None" {
  spirv.SelectionMerge ^join
  spirv.BranchConditional %c, ^arm, ^join(%x : i32)
^arm:
  %0 = spirv.IAdd %x, %y : i32
  spirv.Branch ^join(%0 : i32)
^join(%1: i32):
  spirv.ReturnValue %1 : i32
}

// Before SPIR-V 1.4 the condition has a lane for each of the result's.
// CHECK-LABEL: @vector
// CHECK:         %[[C:.*]] = spirv.CompositeConstruct %arg0, %arg0
// CHECK-NEXT:    spirv.Select %[[C]]
spirv.func @vector(%c: i1, %x: vector<2xi32>, %y: vector<2xi32>) -> vector<2xi32> "None" {
  spirv.SelectionMerge ^join
  spirv.BranchConditional %c, ^arm, ^join(%x : vector<2xi32>)
^arm:
  %0 = spirv.IAdd %x, %y : vector<2xi32>
  spirv.Branch ^join(%0 : vector<2xi32>)
^join(%1: vector<2xi32>):
  spirv.ReturnValue %1 : vector<2xi32>
}

// CHECK-LABEL: @division_by_anything
// CHECK-NEXT:    spirv.SelectionMerge
spirv.func @division_by_anything(%c: i1, %x: i32, %y: i32) -> i32 "None" {
  spirv.SelectionMerge ^join
  spirv.BranchConditional %c, ^arm, ^join(%x : i32)
^arm:
  %0 = spirv.UDiv %x, %y : i32
  spirv.Branch ^join(%0 : i32)
^join(%1: i32):
  spirv.ReturnValue %1 : i32
}

// CHECK-LABEL: @derivative
// CHECK-NEXT:    spirv.SelectionMerge
spirv.func @derivative(%c: i1, %x: f32, %y: f32) -> f32 "None" {
  spirv.SelectionMerge ^join
  spirv.BranchConditional %c, ^arm, ^join(%x : f32)
^arm:
  %0 = spirv.DPdx %y : f32
  spirv.Branch ^join(%0 : f32)
^join(%1: f32):
  spirv.ReturnValue %1 : f32
}

// CHECK-LABEL: @asked_not_to
// CHECK-NEXT:    spirv.SelectionMerge
spirv.func @asked_not_to(%c: i1, %x: i32, %y: i32) -> i32 "None" {
  spirv.SelectionMerge ^join control(DontFlatten)
  spirv.BranchConditional %c, ^arm, ^join(%x : i32)
^arm:
  %0 = spirv.IAdd %x, %y : i32
  spirv.Branch ^join(%0 : i32)
^join(%1: i32):
  spirv.ReturnValue %1 : i32
}
