// RUN: spirula-opt %s --spirv-dead-stores | FileCheck %s

!Pair = !spirv.struct<Pair, (i32 [0], i32 [4]), Block>
!Buffer = !spirv.ptr<!Pair, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @a bind(0, 0) : !Buffer
  spirv.GlobalVariable @b bind(0, 1) : !Buffer
  spirv.GlobalVariable @seen bind(0, 2) {coherent} : !Buffer

  // CHECK-LABEL: @overwritten
  // CHECK-NOT:     spirv.Store {{.*}}, %arg0
  // CHECK:         spirv.Store {{.*}}, %arg1
  // CHECK-NEXT:    spirv.Load
  // CHECK-NEXT:    spirv.Store {{.*}}, %arg0
  // CHECK-NEXT:    spirv.Store {{.*}}, %arg0
  // CHECK-NEXT:    spirv.Store {{.*}}, %arg1
  spirv.func @overwritten(%x: i32, %y: i32) "None" {
    %c0 = spirv.Constant 0 : i32
    %a = spirv.mlir.addressof @a : !Buffer
    %a0 = spirv.AccessChain %a[%c0] : !Buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    %b = spirv.mlir.addressof @b : !Buffer
    %b0 = spirv.AccessChain %b[%c0] : !Buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    %seen = spirv.mlir.addressof @seen : !Buffer
    %seen0 = spirv.AccessChain %seen[%c0] : !Buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %a0, %x : i32
    spirv.Store "StorageBuffer" %a0, %y : i32
    %0 = spirv.Load "StorageBuffer" %b0 : i32
    spirv.Store "StorageBuffer" %a0, %x : i32
    spirv.Store "StorageBuffer" %seen0, %x : i32
    spirv.Store "StorageBuffer" %seen0, %y : i32
    spirv.Return
  }

  // CHECK-LABEL: @local
  // CHECK:         spirv.Variable init(
  // CHECK-NOT:     spirv.Store
  // CHECK:         spirv.Load
  // CHECK-NEXT:    spirv.ReturnValue
  spirv.func @local(%i: i32) -> i32 "None" {
    %v = spirv.Variable : !spirv.ptr<!spirv.array<2 x i32>, Function>
    %table = spirv.Constant [3 : i32, 5 : i32] : !spirv.array<2 x i32>
    spirv.Store "Function" %v, %table : !spirv.array<2 x i32>
    %p = spirv.AccessChain %v[%i] : !spirv.ptr<!spirv.array<2 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
    %0 = spirv.Load "Function" %p : i32
    spirv.Store "Function" %p, %i : i32
    spirv.ReturnValue %0 : i32
  }
}
