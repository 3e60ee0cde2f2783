// No pass rewrites the op that a `spirv.SpecConstantOperation` wraps, or uses its result outside.
// RUN: spirula-opt %s --canonicalize | FileCheck %s
// RUN: spirula-opt %s --cse | FileCheck %s
// RUN: spirula-opt %s --sccp | FileCheck %s
// RUN: spirula-opt %s --saturate | FileCheck %s
// RUN: spirula-opt %s -O | FileCheck %s

// CHECK: wraps "spirv.IAdd"
// CHECK: wraps "spirv.IMul"
// CHECK: wraps "spirv.IMul"
// CHECK: spirv.ISub %
// CHECK: wraps "spirv.ISub"
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.SpecConstant @size = 4 : i32
  spirv.func @f() -> i32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Export>>} {
    %size = spirv.mlir.referenceof @size : i32
    %one = spirv.Constant 1 : i32
    %eight = spirv.Constant 8 : i32
    %a = spirv.SpecConstantOperation wraps "spirv.IAdd"(%size, %size) : (i32, i32) -> i32
    %b = spirv.SpecConstantOperation wraps "spirv.IMul"(%a, %one) : (i32, i32) -> i32
    %c = spirv.SpecConstantOperation wraps "spirv.IMul"(%eight, %eight) : (i32, i32) -> i32
    %same = spirv.ISub %b, %c : i32
    %d = spirv.SpecConstantOperation wraps "spirv.ISub"(%b, %c) : (i32, i32) -> i32
    %r = spirv.BitwiseXor %same, %d : i32
    spirv.ReturnValue %r : i32
  }
}
