// A shader may only store a conversion that has a rounding mode, so a load must not take its value from the store.
// RUN: spirula-opt %s -O | FileCheck %s

// CHECK:      %[[HALF:.*]] = spirv.FConvert {{.*}}RTZ
// CHECK-NEXT: spirv.Store "StorageBuffer" %{{.*}}, %[[HALF]]
// CHECK-NEXT: %[[LOADED:.*]] = spirv.Load
// CHECK-NEXT: spirv.FConvert %[[LOADED]]
!B = !spirv.struct<(f32 [0], f16 [4]), Block>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Float16, StorageBuffer16BitAccess], []> {
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
  spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!B, StorageBuffer>
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %b = spirv.mlir.addressof @b : !spirv.ptr<!B, StorageBuffer>
    %p = spirv.AccessChain %b[%zero] : !spirv.ptr<!B, StorageBuffer>, i32 -> !spirv.ptr<f32, StorageBuffer>
    %q = spirv.AccessChain %b[%one] : !spirv.ptr<!B, StorageBuffer>, i32 -> !spirv.ptr<f16, StorageBuffer>
    %x = spirv.Load "StorageBuffer" %p : f32
    %half = spirv.FConvert %x {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to f16
    spirv.Store "StorageBuffer" %q, %half : f16
    %loaded = spirv.Load "StorageBuffer" %q : f16
    %wide = spirv.FConvert %loaded : f16 to f32
    spirv.Store "StorageBuffer" %p, %wide : f32
    spirv.Return
  }
}
