// The address of a matrix, and a conversion with a rounding mode, are repeated where they would have to pass a phi.
// RUN: spirula-opt %s --spirv-structurizer | FileCheck %s

// CHECK:      %[[ADDRESS:.*]] = spirv.AccessChain
// CHECK-NEXT: spirv.Load "PhysicalStorageBuffer" %[[ADDRESS]]
// CHECK:      %[[HALF:.*]] = spirv.FConvert
// CHECK-NEXT: spirv.Store "StorageBuffer" %{{.*}}, %[[HALF]]
!matrix = !spirv.matrix<2 x vector<2xf32>>
!M = !spirv.struct<(!matrix [0, RowMajor, MatrixStride=8]), Block>
spirv.module PhysicalStorageBuffer64 GLSL450 {
  spirv.func @f(%m: !spirv.ptr<!M, PhysicalStorageBuffer>, %out: !spirv.ptr<f16, StorageBuffer>, %x: f32, %c: i1) "None" {
    %zero = spirv.Constant 0 : i32
    spirv.Branch ^outer
  ^outer:
    spirv.Branch ^inner
  ^inner:
    spirv.BranchConditional %c, ^again, ^body
  ^body:
    %address = spirv.AccessChain %m[%zero] : !spirv.ptr<!M, PhysicalStorageBuffer>, i32 -> !spirv.ptr<!matrix, PhysicalStorageBuffer>
    %half = spirv.FConvert %x {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to f16
    spirv.BranchConditional %c, ^inner, ^after
  ^again:
    spirv.BranchConditional %c, ^outer, ^after_too
  ^after:
    %0 = spirv.Load "PhysicalStorageBuffer" %address ["Aligned", 8] : !matrix
    spirv.Store "StorageBuffer" %out, %half : f16
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>
    spirv.Branch ^after_too
  ^after_too:
    spirv.Return
  }
}
