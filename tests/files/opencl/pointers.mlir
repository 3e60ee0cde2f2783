// RUN: spirula-opt %s --opencl-lower-pointers --split-input-file --verify-diagnostics | FileCheck %s

// An index stays an index, and a buffer takes the type of its uses.
// CHECK: spirv.module Logical GLSL450
!buffer = !spirv.ptr<!spirv.rtarray<i8>, StorageBuffer>
!ints = !spirv.ptr<i32, CrossWorkgroup>
spirv.module Physical32 GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.EntryPoint "GLCompute" @k
  // CHECK: @a bind(0, 0) {non_writable} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32>)>, StorageBuffer>
  // CHECK: @b bind(0, 1) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<i16>)>, StorageBuffer>
  spirv.GlobalVariable @a bind(0, 0) : !buffer
  spirv.GlobalVariable @b bind(0, 1) : !buffer
  spirv.func @k() "None" {
    %a_bytes = spirv.mlir.addressof @a : !buffer
    %a = "spirv.Bitcast"(%a_bytes) : (!buffer) -> !ints
    %b_bytes = spirv.mlir.addressof @b : !buffer
    %b = "spirv.Bitcast"(%b_bytes) : (!buffer) -> !ints
    // CHECK:     %[[I:.*]] = spirv.Load
    // CHECK-NOT: spirv.Shift
    // CHECK:     spirv.AccessChain %{{.*}}[%{{.*}}, %[[I]]]
    %i = spirv.Load "CrossWorkgroup" %a : i32
    %p = "spirv.InBoundsPtrAccessChain"(%a, %i) : (!ints, i32) -> !ints
    %x = spirv.Load "CrossWorkgroup" %p : i32
    // CHECK: spirv.Store "StorageBuffer" {{.*}} : i16
    // CHECK: spirv.Store "StorageBuffer" {{.*}} : i16
    spirv.Store "CrossWorkgroup" %b, %x ["Aligned", 2] : i32
    spirv.Return
  }
}

// -----

// A pointer in a loop is a number, and an access that may reach two variables branches.
// CHECK: spirv.module Logical GLSL450
!buffer = !spirv.ptr<!spirv.rtarray<i8>, StorageBuffer>
!ints = !spirv.ptr<i32, CrossWorkgroup>
spirv.module Physical32 GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.EntryPoint "GLCompute" @k
  // CHECK: @a bind(0, 0) {coherent}
  spirv.GlobalVariable @a bind(0, 0) : !buffer
  spirv.GlobalVariable @b bind(0, 1) : !buffer
  spirv.func @k() "None" {
    %a_bytes = spirv.mlir.addressof @a : !buffer
    %a = "spirv.Bitcast"(%a_bytes) : (!buffer) -> !ints
    %b_bytes = spirv.mlir.addressof @b : !buffer
    %b = "spirv.Bitcast"(%b_bytes) : (!buffer) -> !ints
    // CHECK: spirv.ArrayLength
    spirv.Branch ^again(%a, %b : !ints, !ints)
  // CHECK: ^bb1(%[[FROM:.*]]: i32, %[[TO:.*]]: i32):
  ^again(%from: !ints, %to: !ints):
    // CHECK:      %[[IS_A:.*]] = spirv.ULessThan %[[FROM]]
    // CHECK:      spirv.BranchConditional %[[IS_A]]
    // CHECK:      spirv.AccessChain %a_addr
    // CHECK:      spirv.AccessChain %b_addr
    %x = spirv.Load "CrossWorkgroup" %from : i32
    spirv.Store "CrossWorkgroup" %to, %x : i32
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory>
    // CHECK: spirv.IEqual %[[FROM]], %[[TO]]
    %same = "spirv.PtrEqual"(%from, %to) : (!ints, !ints) -> i1
    spirv.BranchConditional %same, ^end, ^again(%to, %from : !ints, !ints)
  ^end:
    spirv.Return
  }
}

// -----

!buffer = !spirv.ptr<!spirv.rtarray<i8>, StorageBuffer>
!ints = !spirv.ptr<i32, CrossWorkgroup>
spirv.module Physical32 GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.EntryPoint "GLCompute" @k
  spirv.GlobalVariable @a bind(0, 0) : !buffer
  spirv.func @k() "None" {
    %a_bytes = spirv.mlir.addressof @a : !buffer
    %a = "spirv.Bitcast"(%a_bytes) : (!buffer) -> !ints
    %number = spirv.Load "CrossWorkgroup" %a : i32
    %p = "spirv.ConvertUToPtr"(%number) : (i32) -> !ints
    // expected-error @+1 {{in kernel `k`: 'spirv.Store' op goes through a pointer that was read from a buffer or made from a number}}
    spirv.Store "CrossWorkgroup" %p, %number : i32
    spirv.Return
  }
}

// -----

!buffer = !spirv.ptr<!spirv.rtarray<i8>, StorageBuffer>
!ints = !spirv.ptr<i32, CrossWorkgroup>
spirv.module Physical32 GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.EntryPoint "GLCompute" @k
  spirv.GlobalVariable @a bind(0, 0) : !buffer
  spirv.func @k() "None" {
    %a_bytes = spirv.mlir.addressof @a : !buffer
    %a = "spirv.Bitcast"(%a_bytes) : (!buffer) -> !ints
    %number = "spirv.ConvertPtrToU"(%a) : (!ints) -> i32
    // expected-error @+1 {{in kernel `k`: 'spirv.Store' op uses an address as a number}}
    spirv.Store "CrossWorkgroup" %a, %number : i32
    spirv.Return
  }
}
