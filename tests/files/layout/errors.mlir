// RUN: spirula-opt %s --split-input-file --verify-diagnostics --decorate-spirv-composite-type-layout
// What cannot have a layout is an error that names the variable and the member.

spirv.module Logical GLSL450 {
  // expected-error @+1 {{variable @b cannot be laid out: member 1.0 is a bool}}
  spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.struct<(f32, !spirv.struct<(vector<2xi1>)>)>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{variable @b cannot be laid out: member 0 holds a runtime array}}
  spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32>, f32)>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{variable @b cannot be laid out: member 1 holds a runtime array}}
  spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.struct<(f32, !spirv.struct<(!spirv.rtarray<f32>)>)>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{variable @b cannot be laid out: member 0 reaches past 4 GiB}}
  spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.array<300000000 x f32>)>, Uniform>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{variable @b cannot be laid out: member 1 at offset 8 overlaps member 0 at offset 0}}
  spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.struct<(vector<3xf32> [0], f32 [8])>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{variable @b cannot be laid out: member 1 has Offset 6, which is no multiple of 4}}
  spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0], f32 [6])>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{variable @b cannot be laid out: member 0 has ArrayStride 4, so its parts of 8 bytes overlap}}
  spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.array<2 x vector<2xf32>, stride=4>)>, StorageBuffer>
}

// -----

spirv.module PhysicalStorageBuffer64 GLSL450 {
  spirv.func @f(%address: i64) "None" {
    // expected-error @+1 {{its result cannot be laid out: member 0 is a bool}}
    %p = spirv.ConvertUToPtr %address : i64 to !spirv.ptr<!spirv.struct<(i1)>, PhysicalStorageBuffer>
    spirv.Return
  }
}

// -----

!cell = !spirv.ptr<!spirv.struct<(f32)>, StorageBuffer>
!outer = !spirv.ptr<!spirv.struct<(!spirv.struct<(f32)>)>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @cell bind(0, 0) : !cell
  spirv.GlobalVariable @outer bind(0, 1) : !outer
  spirv.func @f(%choice: i1) "None" {
    %zero = spirv.Constant 0 : i32
    %cell = spirv.mlir.addressof @cell : !cell
    %outer = spirv.mlir.addressof @outer : !outer
    %inner = spirv.AccessChain %outer[%zero] : !outer, i32 -> !cell
    // expected-error @+1 {{pointers to two layouts meet here}}
    %either = spirv.Select %choice, %cell, %inner : i1, !cell
    spirv.Return
  }
}
