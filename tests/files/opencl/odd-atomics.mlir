// RUN: spirula-opt %s --opencl-to-vulkan --verify-diagnostics

spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Addresses, Kernel], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @k(%p: !spirv.ptr<i5, CrossWorkgroup>, %x: i5) "None" {
    // expected-error @below {{is atomic on a number that has not 8, 16, 32 or 64 bits}}
    %0 = spirv.AtomicIAdd <Device> <None> %p, %x : !spirv.ptr<i5, CrossWorkgroup>
    spirv.Return
  }
}
