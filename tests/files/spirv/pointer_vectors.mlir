// RUN: spirula-opt %s | FileCheck %s
// SPV_INTEL_masked_gather_scatter has vectors of pointers.

// CHECK: spirv.CompositeExtract
!p = !spirv.ptr<f32, CrossWorkgroup>
spirv.module Physical64 OpenCL {
  spirv.func @second(%a: !p, %b: !p) -> !p "None" {
    %both = "spirv.CompositeConstruct"(%a, %b) : (!p, !p) -> vector<2x!p>
    %0 = "spirv.CompositeExtract"(%both) <{indices = [1 : i32]}> : (vector<2x!p>) -> !p
    spirv.ReturnValue %0 : !p
  }
}
