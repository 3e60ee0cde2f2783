// A frozen value must fit the indices, constituents, locations and operands that depend on it.
// RUN: spirula-opt %s --split-input-file --verify-diagnostics --spirv-set-spec-constants='values=0:3 freeze' | FileCheck %s

spirv.module Logical GLSL450 {
  spirv.SpecConstant @N spec_id(0) = 4 : i32
  spirv.func @extract(%a: !spirv.struct<(f32, !spirv.array<@N x f32>)>) -> f32 "None" {
    // expected-error @below {{has the index 3, which is past the end of an array of length 3}}
    %0 = spirv.CompositeExtract %a[1 : i32, 3 : i32] : !spirv.struct<(f32, !spirv.array<@N x f32>)>
    spirv.ReturnValue %0 : f32
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @N spec_id(0) = 4 : i32
  spirv.func @insert(%a: !spirv.array<@N x f32>, %x: f32) "None" {
    %0 = spirv.CompositeInsert %x, %a[2 : i32] : f32 into !spirv.array<@N x f32>
    // expected-error @below {{has the index 3, which is past the end}}
    %1 = spirv.CompositeInsert %x, %a[3 : i32] : f32 into !spirv.array<@N x f32>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @N spec_id(0) = 2 : i32
  spirv.func @construct(%x: f32) "None" {
    // expected-error @below {{has 2 constituents for an array of length 3}}
    %0 = spirv.CompositeConstruct %x, %x : (f32, f32) -> !spirv.array<@N x f32>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @N spec_id(0) = 2 : i32
  spirv.func @constant() "None" {
    // expected-error @below {{has 2 constituents for an array of length 3}}
    %0 = spirv.Constant [[1 : i32, 2 : i32]] : !spirv.array<1 x !spirv.array<@N x i32>>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @N spec_id(0) = 2 : i32
  // expected-error @below {{has 2 constituents for an array of length 3}}
  spirv.SpecConstantComposite @pair (@N, @N) : !spirv.array<@N x i32>
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @N spec_id(0) = 4 : i32
  spirv.SpecConstant @M spec_id(1) = 4 : i32
  spirv.GlobalConstant @zeros = #spirv.null : !spirv.array<@N x i32>
  // expected-error @below {{has the index 3, which is past the end}}
  spirv.SpecConstantOp @last = CompositeInsert(@M, @zeros, 3) : !spirv.array<@N x i32>
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @N spec_id(0) = 4 : i32
  spirv.func @cluster(%x: i32) "None" {
    %n = spirv.mlir.referenceof @N : i32
    // expected-error @below {{has 3 as its cluster size, which must be a power of two}}
    %0 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %x cluster_size(%n) : i32, i32 -> i32
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @N spec_id(0) = 16 : i32
  spirv.SpecConstantOp @rows = ISub(@N, 3) : i32
  // expected-error @below {{has a cooperative matrix with 0 rows or columns}}
  spirv.GlobalVariable @m : !spirv.ptr<!spirv.coopmatrix<@rows x 16xf32, Subgroup, MatrixAcc>, Private>
}

// -----

spirv.module Logical GLSL450 {
  spirv.EntryPoint "Vertex" @main, @a, @b
  spirv.SpecConstant @N spec_id(0) = 2 : i32
  // expected-error @below {{has locations that overlap: 'b' takes the location 2 too}}
  spirv.GlobalVariable @a {location = 0 : i32} : !spirv.ptr<!spirv.array<@N x vector<4xf32>>, Output>
  spirv.GlobalVariable @b {location = 2 : i32, component = 3 : i32} : !spirv.ptr<f32, Output>
  spirv.func @main() "None" {
    spirv.Return
  }
}

// -----

// These share no component: the input has an element for each vertex, and the outputs lie side by side.
// CHECK: spirv.GlobalConstant @fits = 3
spirv.module Logical GLSL450 {
  spirv.EntryPoint "Geometry" @main, @vertices, @other, @a, @b
  spirv.SpecConstant @fits spec_id(0) = 1 : i32
  spirv.GlobalVariable @vertices {location = 0 : i32} : !spirv.ptr<!spirv.array<@fits x f32>, Input>
  spirv.GlobalVariable @other {location = 1 : i32} : !spirv.ptr<!spirv.array<@fits x f32>, Input>
  spirv.GlobalVariable @a {location = 0 : i32} : !spirv.ptr<!spirv.array<@fits x vector<3xf32>>, Output>
  spirv.GlobalVariable @b {location = 2 : i32, component = 3 : i32} : !spirv.ptr<f32, Output>
  spirv.func @main() "None" {
    spirv.Return
  }
}

// -----

// Members that overlapped before are not the fault of the value.
// CHECK: spirv.GlobalConstant @innocent = 3
spirv.module Logical GLSL450 {
  spirv.SpecConstant @innocent spec_id(0) = 1 : i32
  spirv.GlobalVariable @buffer : !spirv.ptr<!spirv.struct<(i32 [0], i32 [2]), Block>, StorageBuffer>
}
