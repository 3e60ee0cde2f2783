// RUN: spirula-opt %s --opencl-to-vulkan --split-input-file --verify-diagnostics | FileCheck %s

// clang may have given @long the type of the array that it is selected with.
!array = !spirv.ptr<!spirv.array<4 x i32>, Workgroup>
!int = !spirv.ptr<i32, Workgroup>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.GlobalVariable @short : !array
  // expected-error @below {{declares `long`, whose length clang may have dropped}}
  spirv.GlobalVariable @long : !array
  spirv.func @k(%n: i32, %i: i32) "None" {
    %zero = spirv.Constant 0 : i32
    %short = spirv.mlir.addressof @short : !array
    %long = spirv.mlir.addressof @long : !array
    %first = "spirv.Bitcast"(%short) : (!array) -> !int
    spirv.Store "Workgroup" %first, %n : i32
    %is_short = spirv.IEqual %n, %zero : i32
    %chosen = "spirv.Select"(%is_short, %short, %long) : (i1, !array, !array) -> !array
    %mask = spirv.Constant 63 : i32
    %masked = spirv.BitwiseAnd %i, %mask : i32
    %p = "spirv.InBoundsPtrAccessChain"(%chosen, %zero, %masked) : (!array, i32, i32) -> !int
    spirv.Store "Workgroup" %p, %n : i32
    %back = spirv.Load "Workgroup" %p : i32
    spirv.Store "Workgroup" %first, %back : i32
    spirv.Return
  }
}

// -----

// A variable that came from source is marked to have its own type.
// CHECK: spirv.GlobalVariable @long : !spirv.ptr<!spirv.array<64 x i32>, Workgroup>
!array = !spirv.ptr<!spirv.array<64 x i32>, Workgroup>
!int = !spirv.ptr<i32, Workgroup>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.GlobalVariable @short : !array
  spirv.GlobalVariable @long {opencl.true_length} : !array
  spirv.func @k(%n: i32, %i: i32) "None" {
    %zero = spirv.Constant 0 : i32
    %short = spirv.mlir.addressof @short : !array
    %long = spirv.mlir.addressof @long : !array
    %first = "spirv.Bitcast"(%short) : (!array) -> !int
    spirv.Store "Workgroup" %first, %n : i32
    %is_short = spirv.IEqual %n, %zero : i32
    %chosen = "spirv.Select"(%is_short, %short, %long) : (i1, !array, !array) -> !array
    %mask = spirv.Constant 63 : i32
    %masked = spirv.BitwiseAnd %i, %mask : i32
    %p = "spirv.InBoundsPtrAccessChain"(%chosen, %zero, %masked) : (!array, i32, i32) -> !int
    spirv.Store "Workgroup" %p, %n : i32
    %back = spirv.Load "Workgroup" %p : i32
    spirv.Store "Workgroup" %first, %back : i32
    spirv.Return
  }
}
