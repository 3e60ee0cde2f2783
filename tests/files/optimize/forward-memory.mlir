// RUN: spirula-opt %s --spirv-forward-memory | FileCheck %s

!Pair = !spirv.struct<Pair, (i32 [0], i32 [4]), Block>
!Buffer = !spirv.ptr<!Pair, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @a bind(0, 0) : !Buffer
  spirv.GlobalVariable @b bind(0, 1) : !Buffer
  spirv.GlobalVariable @seen bind(0, 2) {coherent} : !Buffer

  // CHECK-LABEL: @past_another_member
  // CHECK-NOT:     spirv.Load
  // CHECK:         spirv.ReturnValue %arg0
  spirv.func @past_another_member(%x: i32) -> i32 "None" {
    %c0 = spirv.Constant 0 : i32
    %a = spirv.mlir.addressof @a : !Buffer
    %a0 = spirv.AccessChain %a[%c0] : !Buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    %c1 = spirv.Constant 1 : i32
    %a1 = spirv.AccessChain %a[%c1] : !Buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %a0, %x : i32
    spirv.Store "StorageBuffer" %a1, %c1 : i32
    %0 = spirv.Load "StorageBuffer" %a0 : i32
    spirv.ReturnValue %0 : i32
  }

  // CHECK-LABEL:   @not_past_another_buffer_or_a_barrier
  // CHECK-COUNT-3:   spirv.Load
  spirv.func @not_past_another_buffer_or_a_barrier() "None" {
    %c0 = spirv.Constant 0 : i32
    %a = spirv.mlir.addressof @a : !Buffer
    %a0 = spirv.AccessChain %a[%c0] : !Buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    %b = spirv.mlir.addressof @b : !Buffer
    %b0 = spirv.AccessChain %b[%c0] : !Buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    %0 = spirv.Load "StorageBuffer" %a0 : i32
    spirv.Store "StorageBuffer" %b0, %c0 : i32
    %1 = spirv.Load "StorageBuffer" %a0 : i32
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>
    %2 = spirv.Load "StorageBuffer" %a0 : i32
    spirv.Return
  }

  // CHECK-LABEL:   @coherent_and_volatile
  // CHECK-COUNT-4:   spirv.Load
  spirv.func @coherent_and_volatile() "None" {
    %c0 = spirv.Constant 0 : i32
    %a = spirv.mlir.addressof @a : !Buffer
    %a0 = spirv.AccessChain %a[%c0] : !Buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    %seen = spirv.mlir.addressof @seen : !Buffer
    %seen0 = spirv.AccessChain %seen[%c0] : !Buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    %0 = spirv.Load "StorageBuffer" %seen0 : i32
    %1 = spirv.Load "StorageBuffer" %seen0 : i32
    %2 = spirv.Load "StorageBuffer" %a0 ["Volatile"] : i32
    %3 = spirv.Load "StorageBuffer" %a0 ["Volatile"] : i32
    spirv.Return
  }

  spirv.GlobalVariable @input : !spirv.ptr<vector<2xi32>, Input>

  // CHECK-LABEL: @lanes_of_an_input
  // CHECK:         %[[WHOLE:.*]] = spirv.Load "Input" %input_addr
  // CHECK-NEXT:    spirv.CompositeExtract %[[WHOLE]][0 : i32]
  // CHECK-NEXT:    spirv.CompositeExtract %[[WHOLE]][1 : i32]
  // CHECK-NEXT:    spirv.Load
  spirv.func @lanes_of_an_input(%i: i32) "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %v = spirv.mlir.addressof @input : !spirv.ptr<vector<2xi32>, Input>
    %x = spirv.AccessChain %v[%c0] : !spirv.ptr<vector<2xi32>, Input>, i32 -> !spirv.ptr<i32, Input>
    %y = spirv.AccessChain %v[%c1] : !spirv.ptr<vector<2xi32>, Input>, i32 -> !spirv.ptr<i32, Input>
    %any = spirv.AccessChain %v[%i] : !spirv.ptr<vector<2xi32>, Input>, i32 -> !spirv.ptr<i32, Input>
    %0 = spirv.Load "Input" %x : i32
    %1 = spirv.Load "Input" %y : i32
    %2 = spirv.Load "Input" %any : i32
    spirv.Return
  }

  // The store of a later trip comes between the first load and the second.
  // CHECK-LABEL: @around_a_loop
  // CHECK:         spirv.Load
  // CHECK:       ^bb1:
  // CHECK-NEXT:    %[[INSIDE:.*]] = spirv.Load
  // CHECK:         spirv.ReturnValue %[[INSIDE]]
  spirv.func @around_a_loop(%again: i1, %x: i32) -> i32 "None" {
    %c0 = spirv.Constant 0 : i32
    %a = spirv.mlir.addressof @a : !Buffer
    %a0 = spirv.AccessChain %a[%c0] : !Buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    %0 = spirv.Load "StorageBuffer" %a0 : i32
    spirv.Branch ^loop
  ^loop:
    %1 = spirv.Load "StorageBuffer" %a0 : i32
    spirv.LoopMerge ^done, ^step
    spirv.BranchConditional %again, ^step, ^done
  ^step:
    spirv.Store "StorageBuffer" %a0, %x : i32
    spirv.Branch ^loop
  ^done:
    %2 = spirv.Load "StorageBuffer" %a0 : i32
    spirv.ReturnValue %2 : i32
  }
}
