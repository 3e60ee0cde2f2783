// RUN: spirula-opt %s --split-input-file --decorate-spirv-composite-type-layout | FileCheck %s
// Pointers follow what they point into, through members, calls, branches and steps.

// A struct that points to itself.
// CHECK: @root {{.*}}<Node.std430, (i32 [0], !spirv.ptr<!spirv.struct<Node.std430>, PhysicalStorageBuffer> [8])
!node = !spirv.ptr<!spirv.struct<Node, (i32, !spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer>)>, PhysicalStorageBuffer>
!root = !spirv.ptr<!spirv.struct<(!node)>, PushConstant>
spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader, Int64, PhysicalStorageBufferAddresses], []> {
  spirv.GlobalVariable @root : !root
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %root = spirv.mlir.addressof @root : !root
    %slot = spirv.AccessChain %root[%zero] : !root, i32 -> !spirv.ptr<!node, PushConstant>
    %first = spirv.Load "PushConstant" %slot : !node
    %link = spirv.AccessChain %first[%one] : !node, i32 -> !spirv.ptr<!node, PhysicalStorageBuffer>
    %second = spirv.Load "PhysicalStorageBuffer" %link ["Aligned", 8] : !node
    spirv.Store "PhysicalStorageBuffer" %link, %second ["Aligned", 8] : !node
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @root
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// The base of a step gets the stride of its pointee.
// CHECK:      spirv.ConvertUToPtr
// CHECK-NEXT: spirv.AccessChain {{.*}} -> !spirv.ptr<vector<3xf32>, PhysicalStorageBuffer, stride=16>
// CHECK-NEXT: spirv.PtrAccessChain
!point = !spirv.ptr<vector<3xf32>, PhysicalStorageBuffer>
spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader, Int64, PhysicalStorageBufferAddresses], []> {
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %address = spirv.Constant 64 : i64
    %point = spirv.ConvertUToPtr %address : i64 to !point
    %next = spirv.PtrAccessChain %point[%one] : !point, i32 -> !point
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// A function that is passed a block, and a struct inside one, is copied. Arguments and results follow.
// CHECK: spirv.func @same(%{{.*}}: !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>) -> !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
// CHECK: spirv.func @same.variant({{.*}}Block>, StorageBuffer>) -> {{.*}}Block>
// CHECK: spirv.FunctionCall @same.variant(
// CHECK: spirv.FunctionCall @same(
// CHECK: ^bb1(%{{.*}}: !spirv.ptr<!spirv.struct<(f32 [0]), Block>, StorageBuffer>)
!cell = !spirv.ptr<!spirv.struct<(f32)>, StorageBuffer>
!outer = !spirv.ptr<!spirv.struct<(i32, !spirv.struct<(f32)>)>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader, VariablePointersStorageBuffer], []> {
  spirv.GlobalVariable @cell bind(0, 0) : !cell
  spirv.GlobalVariable @outer bind(0, 1) : !outer
  spirv.func @same(%pointer: !cell) -> !cell "None" {
    spirv.ReturnValue %pointer : !cell
  }
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %cell = spirv.mlir.addressof @cell : !cell
    %outer = spirv.mlir.addressof @outer : !outer
    %inner = spirv.AccessChain %outer[%one] : !outer, i32 -> !cell
    %a = spirv.FunctionCall @same(%cell) : (!cell) -> !cell
    %b = spirv.FunctionCall @same(%inner) : (!cell) -> !cell
    spirv.Branch ^end(%a : !cell)
  ^end(%last: !cell):
    %value = spirv.Load "StorageBuffer" %last : !spirv.struct<(f32)>
    spirv.Store "StorageBuffer" %b, %value : !spirv.struct<(f32)>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @cell, @outer
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// A type goes down a chain of calls and back up, in whatever order the functions are.
// CHECK: spirv.func @middle({{.*}}Block>, StorageBuffer>) -> {{.*}}Block>
// CHECK: spirv.func @leaf({{.*}}Block>, StorageBuffer>) -> {{.*}}Block>
// CHECK: spirv.func @after({{.*}}Block>, StorageBuffer>)
!cell = !spirv.ptr<!spirv.struct<(f32)>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader, VariablePointersStorageBuffer], []> {
  spirv.GlobalVariable @cell bind(0, 0) : !cell
  spirv.func @middle(%pointer: !cell) -> !cell "None" {
    %0 = spirv.FunctionCall @leaf(%pointer) : (!cell) -> !cell
    spirv.ReturnValue %0 : !cell
  }
  spirv.func @leaf(%pointer: !cell) -> !cell "None" {
    spirv.ReturnValue %pointer : !cell
  }
  spirv.func @after(%pointer: !cell) "None" {
    spirv.Return
  }
  spirv.func @main() "None" {
    %cell = spirv.mlir.addressof @cell : !cell
    %0 = spirv.FunctionCall @middle(%cell) : (!cell) -> !cell
    spirv.FunctionCall @after(%0) : (!cell) -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @cell
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
