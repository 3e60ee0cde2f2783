// RUN: not spirula-opt %s --opencl-lower-functions --emit=spvasm 2>&1 | FileCheck %s
// A step takes types that disagree, and may leave them. They are not written as SPIR-V.

// CHECK: error: 'spirv.SConvert' op operand and result must have different widths
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @k(%x: i32) "None" {
    %0 = spirv.SConvert %x : i32 to i32
    spirv.Return
  }
}
