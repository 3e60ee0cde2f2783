// RUN: spirula-opt %s --opencl-lower-types --run clz --args 1 | FileCheck %s --check-prefix=CLZ
// RUN: spirula-opt %s --opencl-lower-types --run sign --args -3 | FileCheck %s --check-prefix=SIGN
// RUN: spirula-opt %s --spirv-legalize-types --run clz --args 1 | FileCheck %s --check-prefix=CLZ
// RUN: spirula-opt %s --spirv-legalize-types --run sign --args -3 | FileCheck %s --check-prefix=SIGN

// Built-in functions of an `i5` give what they give at that width.
// CLZ: {{^}}4 : i32
// SIGN: {{^}}-1 : i32
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.EntryPoint "GLCompute" @sign
  spirv.EntryPoint "GLCompute" @clz
  spirv.func @sign(%x: i32) -> i32 "None" {
    %n = "spirv.UConvert"(%x) : (i32) -> i5
    %s = "spirv.GL.SSign"(%n) : (i5) -> i5
    %r = "spirv.SConvert"(%s) : (i5) -> i32
    spirv.ReturnValue %r : i32
  }
  spirv.func @clz(%x: i32) -> i32 "None" {
    %n = "spirv.UConvert"(%x) : (i32) -> i5
    %s = "spirv.CL.clz"(%n) : (i5) -> i5
    %r = "spirv.UConvert"(%s) : (i5) -> i32
    spirv.ReturnValue %r : i32
  }
}
