// RUN: spirula-opt %s --split-input-file --opencl-to-vulkan | FileCheck %s

// Arithmetic is exact even without `ContractionOff`, and a conversion rounds to nearest even.
// CHECK-LABEL: spirv.func @no_modes(
// CHECK:       spirv.ConvertSToF %{{.*}} {no_contraction}
// CHECK:       spirv.FAdd %{{.*}} {no_contraction}
// CHECK:       spirv.Dot %{{.*}}no_contraction
// CHECK-DAG:   @no_modes "SignedZeroInfNanPreserve", 32
// CHECK-DAG:   @no_modes "RoundingModeRTE", 32
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses], []> {
  spirv.EntryPoint "Kernel" @no_modes
  spirv.func @no_modes(%p: !spirv.ptr<f32, CrossWorkgroup>, %x: f32, %n: i32) "None" {
    %0 = spirv.ConvertSToF %n {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : i32 to f32
    %1 = spirv.FAdd %0, %x : f32
    %2 = spirv.CompositeConstruct %1, %x : (f32, f32) -> vector<2xf32>
    %3 = spirv.Dot %2, %2 : vector<2xf32> -> f32
    spirv.Store "CrossWorkgroup" %p, %3 : f32
    spirv.Return
  }
}

// -----

// The default of f32 allows everything, but an op's own mode comes first. f64 has no default.
// CHECK-LABEL: spirv.func @defaults(
// CHECK:       spirv.FMul %{{[^ ]*}}, %{{[^ ]*}} : f32
// CHECK:       spirv.FSub %{{.*}} {no_contraction} : f32
// CHECK:       spirv.FAdd %{{.*}} {no_contraction} : f64
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Float64, FloatControls2], [SPV_KHR_float_controls2]> {
  spirv.EntryPoint "Kernel" @defaults
  spirv.ExecutionMode @defaults "FPFastMathDefault", f32, #spirv.constant<458767 : i32 : i32>
  spirv.func @defaults(%p: !spirv.ptr<f64, CrossWorkgroup>, %x: f32) "None" {
    %0 = spirv.FMul %x, %x : f32
    %1 = spirv.FSub %0, %x {fp_fast_math_mode = #spirv.fastmath_mode<AllowReassoc>} : f32
    %2 = spirv.FConvert %1 : f32 to f64
    %3 = spirv.FAdd %2, %2 : f64
    spirv.Store "CrossWorkgroup" %p, %3 : f64
    spirv.Return
  }
}

// -----

// Only a mode that allows any transformation lets an fma round twice.
// CHECK-LABEL: spirv.func @may_transform(
// CHECK:       spirv.GL.Fma
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, FloatControls2], [SPV_KHR_float_controls2]> {
  spirv.EntryPoint "Kernel" @may_transform
  spirv.ExecutionMode @may_transform "FPFastMathDefault", f32, #spirv.constant<458752 : i32 : i32>
  spirv.func @may_transform(%p: !spirv.ptr<f32, CrossWorkgroup>, %x: f32, %y: f32) "None" {
    %0 = spirv.CL.fma %x, %x, %y : f32
    spirv.Store "CrossWorkgroup" %p, %0 : f32
    spirv.Return
  }
}

// -----

// CHECK-LABEL: spirv.func @all_fast(
// CHECK-NOT:   {{no_contraction|SignedZeroInfNanPreserve|RoundingModeRTE}}
// CHECK:       spirv.FDiv
// CHECK-NOT:   {{no_contraction|SignedZeroInfNanPreserve|RoundingModeRTE}}
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses], []> {
  spirv.EntryPoint "Kernel" @all_fast
  spirv.func @all_fast(%p: !spirv.ptr<f32, CrossWorkgroup>, %x: f32, %y: f32) "None" {
    %0 = spirv.FDiv %x, %y {fp_fast_math_mode = #spirv.fastmath_mode<Fast>} : f32
    spirv.Store "CrossWorkgroup" %p, %0 : f32
    spirv.Return
  }
}

// -----

// A kernel keeps its own rounding mode, so a conversion that names another works on the bits.
// CHECK-LABEL: spirv.module Logical GLSL450 requires {{.*}}RoundingModeRTZ
// CHECK:       @to_zero "RoundingModeRTZ", 32
// CHECK:       spirv.GL.FindUMsb
// CHECK-NOT:   RoundingModeRTE
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, RoundingModeRTZ], []> {
  spirv.EntryPoint "Kernel" @to_zero
  spirv.ExecutionMode @to_zero "RoundingModeRTZ", 32
  spirv.func @to_zero(%p: !spirv.ptr<f32, CrossWorkgroup>, %n: i32) "None" {
    %0 = spirv.ConvertSToF %n {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : i32 to f32
    spirv.Store "CrossWorkgroup" %p, %0 : f32
    spirv.Return
  }
}
