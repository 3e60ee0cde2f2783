// RUN: spirula-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: spirv.ConvertPtrToU {{.*}} to vector<4xi64>
// CHECK: spirv.ConvertUToPtr {{.*}} to vector<4x!spirv.ptr<i32, CrossWorkgroup>>
!pointers = vector<4x!spirv.ptr<i32, CrossWorkgroup>>
spirv.module Physical64 OpenCL {
  spirv.func @there_and_back(%pointers: !pointers) -> !pointers "None" {
    %addresses = spirv.ConvertPtrToU %pointers : !pointers to vector<4xi64>
    %same = spirv.ConvertUToPtr %addresses : vector<4xi64> to !pointers
    spirv.ReturnValue %same : !pointers
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @too_few(%pointers: vector<4x!spirv.ptr<i32, CrossWorkgroup>>) "None" {
    // expected-error @below {{component count}}
    %addresses = spirv.ConvertPtrToU %pointers : vector<4x!spirv.ptr<i32, CrossWorkgroup>> to vector<2xi64>
    spirv.Return
  }
}
