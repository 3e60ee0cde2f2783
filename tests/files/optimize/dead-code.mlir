// RUN: spirula-opt %s --spirv-dead-code | FileCheck %s

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @plain : !spirv.ptr<i32, Workgroup>
  spirv.GlobalVariable @flag {volatile} : !spirv.ptr<i32, Workgroup>

  // CHECK-LABEL: @dead_loop
  // CHECK-NOT:     {{spirv.Load|spirv.LoopMerge}}
  // CHECK:         spirv.Return
  spirv.func @dead_loop(%x: i32) "None" {
    %p = spirv.mlir.addressof @plain : !spirv.ptr<i32, Workgroup>
    spirv.Branch ^loop(%x : i32)
  ^loop(%sum: i32):
    %0 = spirv.Load "Workgroup" %p : i32
    %1 = spirv.IAdd %sum, %0 : i32
    %again = spirv.ULessThan %1, %x : i32
    spirv.LoopMerge ^done, ^loop
    spirv.BranchConditional %again, ^loop(%1 : i32), ^done
  ^done:
    spirv.Return
  }

  // CHECK-LABEL: @waiting_loop
  // CHECK:         spirv.Load
  // CHECK:         spirv.LoopMerge
  spirv.func @waiting_loop(%x: i32) "None" {
    %p = spirv.mlir.addressof @flag : !spirv.ptr<i32, Workgroup>
    spirv.Branch ^loop(%x : i32)
  ^loop(%sum: i32):
    %0 = spirv.Load "Workgroup" %p : i32
    %1 = spirv.IAdd %sum, %0 : i32
    %again = spirv.ULessThan %1, %x : i32
    spirv.LoopMerge ^done, ^loop
    spirv.BranchConditional %again, ^loop(%1 : i32), ^done
  ^done:
    spirv.Return
  }

  // CHECK-LABEL: @lanes
  // CHECK-NEXT:    %[[REST:.*]] = spirv.Undef
  // CHECK-NEXT:    spirv.CompositeInsert %arg1, %[[REST]][0 : i32]
  // CHECK-NEXT:    spirv.FMul
  spirv.func @lanes(%v: vector<2xf32>, %x: f32) -> f32 "None" {
    %unread = spirv.GL.Sqrt %x : f32
    %0 = spirv.CompositeInsert %unread, %v[1 : i32] : f32 into vector<2xf32>
    %1 = spirv.CompositeInsert %x, %0[0 : i32] : f32 into vector<2xf32>
    %2 = spirv.FMul %1, %1 : vector<2xf32>
    %3 = spirv.CompositeExtract %2[0 : i32] : vector<2xf32>
    spirv.ReturnValue %3 : f32
  }
}
