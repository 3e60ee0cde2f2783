// RUN: spirula-opt %s --opencl-lower-constants --split-input-file --verify-diagnostics | FileCheck %s
// RUN: spirula-opt %s --opencl-lower-constants=constants-in-storage-buffer --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --check-prefix=BUFFER

!pair = !spirv.struct<(i8, i16)>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  // CHECK:  spirv.GlobalVariable @table {{.*}}, Private>
  // CHECK:  spirv.GlobalVariable @cases {{.*}}, Private>
  // BUFFER: spirv.GlobalVariable @constants bind(1, 0) : !spirv.ptr<!spirv.array<20 x i8>, StorageBuffer>
  spirv.GlobalVariable @table initializer(#spirv.constant<[1 : i8, 515 : i16] : !pair>) : !spirv.ptr<!pair, UniformConstant>
  spirv.GlobalVariable @cases initializer(7 : i32) {constant} : !spirv.ptr<i32, CrossWorkgroup>
  spirv.func @k() "None" {
    // BUFFER: addressof @constants
    // BUFFER: addressof @constants
    // BUFFER: spirv.Constant 16
    %table = spirv.mlir.addressof @table : !spirv.ptr<!pair, UniformConstant>
    %cases = spirv.mlir.addressof @cases : !spirv.ptr<i32, CrossWorkgroup>
    spirv.Return
  }
  // BUFFER: 21(1, 0, "0100030200000000000000000000000007000000")
}

// -----

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  // expected-error @+1 {{`total` is a writable program-scope variable}}
  spirv.GlobalVariable @total initializer(0 : i32) : !spirv.ptr<i32, CrossWorkgroup>
  spirv.func @k() "None" {
    %total = spirv.mlir.addressof @total : !spirv.ptr<i32, CrossWorkgroup>
    spirv.Return
  }
}
