// RUN: spirula-opt %s --split-input-file --decorate-spirv-composite-type-layout | FileCheck %s
// Whatever makes, holds or compares a pointer agrees on its layout.

// CHECK-LABEL: PhysicalStorageBuffer64
// CHECK-NOT:   !spirv.struct<(f32)>
// CHECK:       spirv.EntryPoint
!cell = !spirv.ptr<!spirv.struct<(f32)>, PhysicalStorageBuffer>
!holder = !spirv.struct<(!cell)>
!named = !spirv.struct<Holder, (!cell)>
spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader, ShaderNonUniform, PhysicalStorageBufferAddresses], []> {
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %address = spirv.Constant dense<[64, 0]> : vector<2xi32>
    %cell = "spirv.Bitcast"(%address) : (vector<2xi32>) -> !cell
    %next = spirv.PtrAccessChain %cell[%one] : !cell, i32 -> !cell
    %same = "spirv.InBoundsAccessChain"(%next) : (!cell) -> !cell
    %copy = "spirv.CopyObject"(%same) : (!cell) -> !cell
    %marked = "spirv.mlir.decorate"(%copy) {non_uniform} : (!cell) -> !cell
    %any = spirv.Undef : !holder
    %holder = spirv.CompositeConstruct %marked : (!cell) -> !holder
    %named = spirv.CopyLogical %holder : !holder to !named
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// A null pointer takes the layout of the one that it is compared with.
// CHECK-LABEL:   VariablePointers
// CHECK-COUNT-3: spirv.Constant #spirv.null : !spirv.ptr<!spirv.struct<(f32 [0]), Block>, StorageBuffer>
!cell = !spirv.ptr<!spirv.struct<(f32)>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader, VariablePointers], []> {
  spirv.GlobalVariable @cell bind(0, 0) : !cell
  spirv.func @main() "None" {
    %null = "spirv.Constant"() {value = #spirv.null} : () -> !cell
    %cell = spirv.mlir.addressof @cell : !cell
    %equal = "spirv.PtrEqual"(%cell, %null) : (!cell, !cell) -> i1
    %other = "spirv.PtrNotEqual"(%null, %cell) : (!cell, !cell) -> i1
    %apart = "spirv.PtrDiff"(%cell, %null) : (!cell, !cell) -> i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @cell
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// Initializers lose their layout with their variables, and a copy that has become needless goes.
// CHECK:      @table {{.*}}#spirv.constant<[1 : i32, 2 : i32] : !spirv.array<2 x i32>>{{.*}} : !spirv.ptr<!spirv.array<2 x i32>, Private>
// CHECK:      %[[PAIR:.*]] = spirv.Constant [3 : i32, 4 : i32] : !spirv.array<2 x i32>{{$}}
// CHECK-NEXT: spirv.Variable init(%[[PAIR]])
// CHECK-NOT:  spirv.CopyLogical
// CHECK:      spirv.Undef : !spirv.array<2 x i32>{{$}}
!laid = !spirv.array<2 x i32, stride=4>
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {
  "spirv.GlobalVariable"() {sym_name = "table", type = !spirv.ptr<!laid, Private>, initializer = #spirv.constant<[1 : i32, 2 : i32] : !laid>} : () -> ()
  spirv.func @main() "None" {
    %pair = spirv.Constant [3 : i32, 4 : i32] : !laid
    %local = spirv.Variable init(%pair) : !spirv.ptr<!laid, Function>
    %loaded = spirv.Load "Function" %local : !laid
    %plain = spirv.CopyLogical %loaded : !laid to !spirv.array<2 x i32>
    %any = spirv.Undef : !laid
    spirv.Store "Function" %local, %any : !laid
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @table
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
