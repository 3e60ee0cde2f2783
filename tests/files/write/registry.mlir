// RUN: spirula-opt %s --split-input-file --emit=spvasm | FileCheck %s

// Types that SPIR-V cannot tell apart share an id, and so do their constants.
// CHECK:      %u32 = OpTypeInt 32 0
// CHECK-NOT:  OpTypeInt
// CHECK:      %[[ARRAY:[0-9]+]] = OpTypeArray %u32 %[[TWO:[0-9]+]]
// CHECK-NOT:  OpTypeArray
// CHECK-NOT:  OpConstant
// CHECK:      OpCopyObject %[[ARRAY]]
// CHECK-NEXT: OpIAdd %u32 %[[TWO]] %[[TWO]]
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader, Linkage], []> {
  spirv.func @f(%a: !spirv.array<2 x i32>) -> i32 "None" {
    %b = "spirv.CopyLogical"(%a) : (!spirv.array<2 x i32>) -> !spirv.array<2 x ui32>
    %signless = spirv.Constant 2 : i32
    %unsigned = spirv.Constant 2 : ui32
    %sum = "spirv.IAdd"(%signless, %unsigned) : (i32, ui32) -> i32
    spirv.ReturnValue %sum : i32
  }
}

// -----

// Each global follows those that it needs, and a composite of a specialization constant is one too.
// CHECK:      %size = OpSpecConstant %u32 4
// CHECK:      %pair = OpSpecConstantComposite %u32x2 %size %size
// CHECK:      %cell = OpVariable %{{.*}} Private %pair
// CHECK:      OpSpecConstantOp %u32 IAdd %size %size
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @f() -> i32 "None" {
    %size = spirv.mlir.referenceof @size : i32
    %twice = spirv.SpecConstantOperation wraps "spirv.IAdd"(%size, %size) : (i32, i32) -> i32
    spirv.ReturnValue %twice : i32
  }
  "spirv.GlobalVariable"() <{initializer = @pair, sym_name = "cell", type = !spirv.ptr<vector<2xi32>, Private>}> : () -> ()
  spirv.SpecConstantComposite @pair (@size, @size) : vector<2xi32>
  spirv.SpecConstant @size = 4 : i32
}

// -----

// A buffer's struct gets Block, once. A struct that points to itself gets a forward pointer.
// CHECK:      OpDecorate %[[BUFFER:[0-9]+]] Block
// CHECK-NOT:  OpDecorate %[[BUFFER]] Block
// CHECK:      OpTypeForwardPointer %[[NEXT:[A-Za-z_]+]] PhysicalStorageBuffer
// CHECK-NEXT: %Node = OpTypeStruct %[[NEXT]]
// CHECK:      %[[NEXT]] = OpTypePointer PhysicalStorageBuffer %Node
!node = !spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [0])>
spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader, Linkage, PhysicalStorageBufferAddresses], []> {
  spirv.GlobalVariable @a bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  spirv.GlobalVariable @b bind(0, 1) : !spirv.ptr<!spirv.array<2 x !spirv.struct<(f32 [0])>>, StorageBuffer>
  spirv.GlobalVariable @list bind(0, 2) : !spirv.ptr<!spirv.struct<(!node [0]), BufferBlock>, Uniform>
}

// -----

// Only as a forward pointer may the address of narrow numbers be cast without the capability Int16.
// CHECK:      OpTypeForwardPointer %[[HALVES:[0-9a-zA-Z_]+]] PhysicalStorageBuffer
// CHECK-NEXT: %[[HALVES]] = OpTypePointer PhysicalStorageBuffer %Halves
// CHECK-NOT:  OpTypeForwardPointer
// CHECK:      OpBitcast
!halves = !spirv.ptr<!spirv.struct<Halves, (!spirv.array<2 x i16, stride=2> [0])>, PhysicalStorageBuffer>
!word = !spirv.ptr<!spirv.struct<Word, (i32 [0])>, PhysicalStorageBuffer>
spirv.module PhysicalStorageBuffer64 GLSL450
    requires #spirv.vce<v1.5, [Shader, Linkage, PhysicalStorageBufferAddresses, StorageBuffer16BitAccess], []> {
  spirv.func @cast(%halves: !halves {spirv.decoration = #spirv.decoration<Aliased>}) "None" {
    %word = spirv.Bitcast %halves : !halves to !word
    spirv.Return
  }
}
