// RUN: spirula-opt %s --split-input-file --decorate-spirv-composite-type-layout | FileCheck %s
// A type gets a variant for each way in which it is used, and values are copied between them.

// CHECK:     @source {{.*}}<Item.std140.block, (i32 [0], !spirv.array<2 x i32, stride=16> [16]), Block
// CHECK:     @target {{.*}}<Item.std430, (i32 [0], !spirv.array<2 x i32, stride=4> [4])
// CHECK:     %[[ITEM:.*]] = spirv.Load
// CHECK:     %[[COPY:.*]] = spirv.CopyLogical %[[ITEM]]
// CHECK:     spirv.Store "StorageBuffer" %{{.*}}, %[[COPY]]
!item = !spirv.struct<Item, (i32, !spirv.array<2 x i32>)>
!source = !spirv.ptr<!item, Uniform>
!target = !spirv.ptr<!spirv.struct<(i32, !item)>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {
  spirv.GlobalVariable @source bind(0, 0) : !source
  spirv.GlobalVariable @target bind(0, 1) : !target
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %source = spirv.mlir.addressof @source : !source
    %target = spirv.mlir.addressof @target : !target
    %slot = spirv.AccessChain %target[%one] : !target, i32 -> !spirv.ptr<!item, StorageBuffer>
    %item = spirv.Load "Uniform" %source : !item
    spirv.Store "StorageBuffer" %slot, %item : !item
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @source, @target
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// Before SPIR-V 1.4 the copy goes member by member.
// CHECK:         requires #spirv.vce<v1.3
// CHECK-NOT:     spirv.CopyLogical
// CHECK-COUNT-2: spirv.CompositeConstruct
// CHECK-NEXT:    spirv.Store
!item = !spirv.struct<Item, (i32, !spirv.array<2 x i32>)>
!source = !spirv.ptr<!item, Uniform>
!target = !spirv.ptr<!spirv.struct<(i32, !item)>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @source bind(0, 0) : !source
  spirv.GlobalVariable @target bind(0, 1) : !target
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %source = spirv.mlir.addressof @source : !source
    %target = spirv.mlir.addressof @target : !target
    %slot = spirv.AccessChain %target[%one] : !target, i32 -> !spirv.ptr<!item, StorageBuffer>
    %item = spirv.Load "Uniform" %source : !item
    spirv.Store "StorageBuffer" %slot, %item : !item
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// Calls, returns, inserts, constructs, selects and block arguments. A constant is made anew at the variant.
// CHECK:      spirv.func @first
// CHECK:        %[[RETURNED:.*]] = spirv.CopyLogical
// CHECK-NEXT:   spirv.ReturnValue %[[RETURNED]]
// CHECK:      spirv.func @main
// CHECK:        %[[PASSED:.*]] = spirv.CopyLogical
// CHECK-NEXT:   spirv.FunctionCall @first(%[[PASSED]])
// CHECK:        spirv.Constant [7 : i32, 8 : i32] : !spirv.array<2 x i32, stride=16>
// CHECK:        spirv.Select
// CHECK-NEXT:   %[[SENT:.*]] = spirv.CopyLogical
// CHECK-NEXT:   spirv.Branch ^bb1(%[[SENT]]
!pair = !spirv.array<2 x i32>
!item = !spirv.struct<Item, (i32, !pair)>
!source = !spirv.ptr<!item, Uniform>
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {
  spirv.GlobalVariable @source bind(0, 0) : !source
  spirv.func @first(%unused: !item) -> !item "None" {
    %source = spirv.mlir.addressof @source : !source
    %item = spirv.Load "Uniform" %source : !item
    spirv.ReturnValue %item : !item
  }
  spirv.func @main() "None" {
    %true = spirv.Constant true
    %one = spirv.Constant 1 : i32
    %pair = spirv.Constant [7 : i32, 8 : i32] : !pair
    %source = spirv.mlir.addressof @source : !source
    %item = spirv.Load "Uniform" %source : !item
    %called = spirv.FunctionCall @first(%item) : (!item) -> !item
    %inserted = spirv.CompositeInsert %pair, %item[1 : i32] : !pair into !item
    %extracted = spirv.CompositeExtract %inserted[1 : i32] : !item
    %built = spirv.CompositeConstruct %one, %extracted : (i32, !pair) -> !item
    %chosen = "spirv.Select"(%true, %inserted, %built) : (i1, !item, !item) -> !item
    spirv.Branch ^end(%chosen : !item)
  ^end(%last: !item):
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @source
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}

// -----

// Workgroup memory, and from 1.5 Function and Private memory, may have no layout. A copy of memory is split.
// CHECK:     @shared : !spirv.ptr<!spirv.array<4 x i32>, Workgroup>
// CHECK:     spirv.Variable : !spirv.ptr<!spirv.array<4 x i32>, Function>
// CHECK-NOT: spirv.CopyMemory
// CHECK:     %[[LOADED:.*]] = spirv.Load "StorageBuffer" %{{.*}} ["Volatile"]
// CHECK:     %[[PLAIN:.*]] = spirv.CopyLogical %[[LOADED]]
// CHECK:     spirv.Store "Workgroup" %{{.*}}, %[[PLAIN]] ["Volatile"]
!laid = !spirv.array<4 x i32, stride=8>
!buffer = !spirv.ptr<!spirv.struct<(!laid [0])>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {
  spirv.GlobalVariable @buffer bind(0, 0) : !buffer
  spirv.GlobalVariable @shared : !spirv.ptr<!laid, Workgroup>
  spirv.func @main() "None" {
    %local = spirv.Variable : !spirv.ptr<!laid, Function>
    %zero = spirv.Constant 0 : i32
    %buffer = spirv.mlir.addressof @buffer : !buffer
    %shared = spirv.mlir.addressof @shared : !spirv.ptr<!laid, Workgroup>
    %array = spirv.AccessChain %buffer[%zero] : !buffer, i32 -> !spirv.ptr<!laid, StorageBuffer>
    spirv.CopyMemory "Workgroup" %shared, "StorageBuffer" %array ["Volatile"] : !laid
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @buffer, @shared
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
