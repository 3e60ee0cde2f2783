// RUN: spirula-opt %s --opencl-to-vulkan | FileCheck %s
// RUN: spirula-opt %s --opencl-to-vulkan=native-math | FileCheck %s --check-prefix=NATIVE

// The optimizer keeps to OpenCL's rules for floats, and only a mode that allows regrouping lets the driver regroup.
// CHECK:      spirv.FNegate
// CHECK-NEXT: spirv.FNegate
// CHECK-NEXT: spirv.FMul {{.*}} {no_contraction}
// CHECK-NEXT: spirv.FSub %{{[^ ]*}}, %{{[^ ]*}} : f32
// NATIVE-NOT: spirv.FNegate
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.ExecutionMode @k "ContractionOff"
  spirv.func @k(%p: !spirv.ptr<f32, CrossWorkgroup>, %x: f32) "None" {
    %0 = spirv.FNegate %x : f32
    %1 = spirv.FNegate %0 : f32
    %2 = spirv.FMul %1, %x {fp_fast_math_mode = #spirv.fastmath_mode<NotNaN>} : f32
    %3 = spirv.FSub %2, %2 {fp_fast_math_mode = #spirv.fastmath_mode<Fast>} : f32
    spirv.Store "CrossWorkgroup" %p, %3 : f32
    spirv.Return
  }
}
