// RUN: spirula-opt %s --opencl-lower-builtins --verify-diagnostics
// RUN: spirula-opt %s --opencl-lower-images --verify-diagnostics
// RUN: spirula-opt %s --opencl-lower-constants --verify-diagnostics
// RUN: spirula-opt %s --opencl-lower-arguments --verify-diagnostics
// RUN: spirula-opt %s --opencl-lower-pointers --verify-diagnostics
// RUN: spirula-opt %s --opencl-lower-types --verify-diagnostics

spirv.module Physical32 OpenCL {
  spirv.EntryPoint "Kernel" @k
  // expected-error @+1 {{uses the type 'bf16', which OpenCL lacks}}
  spirv.func @k(%p: !spirv.ptr<vector<8xbf16>, CrossWorkgroup>) "None" {
    spirv.Return
  }
}
