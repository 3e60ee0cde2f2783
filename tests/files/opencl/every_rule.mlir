// RUN: spirula-opt %s --opencl-lower-builtins --run functions | FileCheck %s --check-prefix=FUNCTIONS
// RUN: spirula-opt %s --opencl-lower-builtins=native-math --run functions | FileCheck %s --check-prefix=FUNCTIONS
// RUN: spirula-opt %s --opencl-lower-builtins --run rough | FileCheck %s --check-prefix=ROUGH
// RUN: spirula-opt %s --opencl-lower-builtins --run exact | FileCheck %s --check-prefix=EXACT
// RUN: spirula-opt %s --opencl-lower-builtins=native-math --run exact | FileCheck %s --check-prefix=EXACT
// RUN: spirula-opt %s --opencl-lower-builtins --run vectors | FileCheck %s --check-prefix=VECTORS
// RUN: spirula-opt %s --opencl-lower-builtins=native-math --run vectors | FileCheck %s --check-prefix=VECTORS
// RUN: spirula-opt %s --opencl-lower-builtins --run integers | FileCheck %s --check-prefix=INTEGERS
// RUN: spirula-opt %s --opencl-lower-builtins --run mixed | FileCheck %s --check-prefix=MIXED
// RUN: spirula-opt %s --opencl-lower-builtins --run rounding | FileCheck %s --check-prefix=ROUNDING
// RUN: spirula-opt %s --opencl-lower-builtins | FileCheck %s
// Every rule that computes a value is applied, and the interpreter runs what it builds. The right result stands beside
// each op, to five digits where it is inexact. `memory-builtins.mlir` has the other rules.

// The interpreter knows many of these ops itself, so none may be left.
// CHECK:     spirv.module
// CHECK-NOT: {{spirv.CL|spirv.FunctionCall|fp_rounding_mode|saturated_conversion|spirv.[SF](Rem|Mod)}}

!functions = !spirv.array<47 x f32>
!rough = !spirv.array<28 x f32>
!exact = !spirv.array<42 x f32>
!vectors = !spirv.array<5 x vector<4xf32>>
!integers = !spirv.array<38 x i32>
!mixed = !spirv.struct<(f32, i32, f32, i32, f32, i32, i1, i1, i1, i1, i1, i1, i1, i1, i64, i16, i64, i16, i16, i16, i16, i32, i32, f32, i32, i32, f64, f64)>
!rounding = !spirv.struct<(i32, i32, f16, f32, f16, f32, f32, i32, i32, f16, f32, f16, f32, f32, i32, i32, f16, f32, f16, f32, f32, i32, i32, f16, f32, f16, f32, f32)>
#import = #spirv.linkage_attributes<linkage_name = "convert_double_rtz", linkage_type = <Import>>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.func @_Z18convert_double_rtzl(i64) -> f64 "None" attributes {linkage_attributes = #import}

  spirv.EntryPoint "Kernel" @functions
  spirv.func @functions() -> !functions "None" {
    %x = spirv.Constant 0.75 : f32
    %y = spirv.Constant -2.5 : f32
    %z = spirv.Constant 1.75 : f32
    %two = spirv.Constant 2.0 : f32
    %big = spirv.Constant 1.0e+06 : f32
    %i = spirv.Constant -7 : i32
    %j = spirv.Constant 3 : i32
    %pf = spirv.Variable : !spirv.ptr<f32, Function>
    %0 = "spirv.CL.acos"(%x) : (f32) -> f32                              // FUNCTIONS: {{^.}}0.72273{{[0-9]*}},
    %1 = "spirv.CL.asin"(%x) : (f32) -> f32                              // FUNCTIONS-SAME: {{ }}0.84806{{[0-9]*}},
    %2 = "spirv.CL.atan"(%x) : (f32) -> f32                              // FUNCTIONS-SAME: {{ }}0.64350{{[0-9]*}},
    %3 = "spirv.CL.acospi"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}0.23005{{[0-9]*}},
    %4 = "spirv.CL.asinpi"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}0.26994{{[0-9]*}},
    %5 = "spirv.CL.atanpi"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}0.20483{{[0-9]*}},
    %6 = "spirv.CL.cos"(%x) : (f32) -> f32                               // FUNCTIONS-SAME: {{ }}0.73168{{[0-9]*}},
    %7 = "spirv.CL.sin"(%x) : (f32) -> f32                               // FUNCTIONS-SAME: {{ }}0.68163{{[0-9]*}},
    %8 = "spirv.CL.tan"(%x) : (f32) -> f32                               // FUNCTIONS-SAME: {{ }}0.93159{{[0-9]*}},
    %9 = "spirv.CL.asinh"(%x) : (f32) -> f32                             // FUNCTIONS-SAME: {{ }}0.69314{{[0-9]*}},
    %10 = "spirv.CL.atanh"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}0.97295{{[0-9]*}},
    %11 = "spirv.CL.cosh"(%x) : (f32) -> f32                             // FUNCTIONS-SAME: {{ }}1.2946{{[0-9]*}},
    %12 = "spirv.CL.sinh"(%x) : (f32) -> f32                             // FUNCTIONS-SAME: {{ }}0.82231{{[0-9]*}},
    %13 = "spirv.CL.tanh"(%x) : (f32) -> f32                             // FUNCTIONS-SAME: {{ }}0.63514{{[0-9]*}},
    %14 = "spirv.CL.cbrt"(%x) : (f32) -> f32                             // FUNCTIONS-SAME: {{ }}0.90856{{[0-9]*}},
    %15 = "spirv.CL.erf"(%x) : (f32) -> f32                              // FUNCTIONS-SAME: {{ }}0.71115{{[0-9]*}},
    %16 = "spirv.CL.erfc"(%x) : (f32) -> f32                             // FUNCTIONS-SAME: {{ }}0.28884{{[0-9]*}},
    %17 = "spirv.CL.exp"(%x) : (f32) -> f32                              // FUNCTIONS-SAME: {{ }}2.1170{{[0-9]*}}e+00,
    %18 = "spirv.CL.exp2"(%x) : (f32) -> f32                             // FUNCTIONS-SAME: {{ }}1.6817{{[0-9]*}},
    %19 = "spirv.CL.exp10"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}5.6234{{[0-9]*}},
    %20 = "spirv.CL.expm1"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}1.1170{{[0-9]*}}e+00,
    %21 = "spirv.CL.log"(%x) : (f32) -> f32                              // FUNCTIONS-SAME: {{ }}-0.28768{{[0-9]*}},
    %22 = "spirv.CL.log2"(%x) : (f32) -> f32                             // FUNCTIONS-SAME: {{ }}-0.41503{{[0-9]*}},
    %23 = "spirv.CL.log10"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}-0.12493{{[0-9]*}},
    %24 = "spirv.CL.log1p"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}0.55961{{[0-9]*}},
    %25 = "spirv.CL.rsqrt"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}1.1547{{[0-9]*}},
    %26 = "spirv.CL.sqrt"(%x) : (f32) -> f32                             // FUNCTIONS-SAME: {{ }}0.86602{{[0-9]*}},
    %27 = "spirv.CL.tgamma"(%x) : (f32) -> f32                           // FUNCTIONS-SAME: {{ }}1.2254{{[0-9]*}},
    %28 = "spirv.CL.degrees"(%x) : (f32) -> f32                          // FUNCTIONS-SAME: {{ }}42.971{{[0-9]*}},
    %29 = "spirv.CL.radians"(%x) : (f32) -> f32                          // FUNCTIONS-SAME: {{ }}0.013089{{[0-9]*}},
    %30 = "spirv.CL.cospi"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}-0.70710{{[0-9]*}},
    %31 = "spirv.CL.sinpi"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}0.70710{{[0-9]*}},
    %32 = "spirv.CL.tanpi"(%x) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}-1.0000{{[0-9]*}},
    %33 = "spirv.CL.acosh"(%z) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}1.1588{{[0-9]*}},
    %34 = "spirv.CL.lgamma"(%big) : (f32) -> f32                         // FUNCTIONS-SAME: {{ }}0x4B438C90,
    %35 = "spirv.CL.sin"(%big) : (f32) -> f32                            // FUNCTIONS-SAME: {{ }}-0.34999{{[0-9]*}},
    %36 = "spirv.CL.atan2"(%x, %y) : (f32, f32) -> f32                   // FUNCTIONS-SAME: {{ }}2.8501{{[0-9]*}},
    %37 = "spirv.CL.atan2pi"(%x, %y) : (f32, f32) -> f32                 // FUNCTIONS-SAME: {{ }}0.90722{{[0-9]*}},
    %38 = "spirv.CL.hypot"(%x, %y) : (f32, f32) -> f32                   // FUNCTIONS-SAME: {{ }}2.6100{{[0-9]*}},
    %39 = "spirv.CL.pow"(%x, %y) : (f32, f32) -> f32                     // FUNCTIONS-SAME: {{ }}2.0528{{[0-9]*}},
    %40 = "spirv.CL.powr"(%x, %y) : (f32, f32) -> f32                    // FUNCTIONS-SAME: {{ }}2.0528{{[0-9]*}},
    %41 = "spirv.CL.pow"(%y, %two) : (f32, f32) -> f32                   // FUNCTIONS-SAME: {{ }}6.250000e+00,
    %42 = "spirv.CL.pown"(%y, %i) : (f32, i32) -> f32                    // FUNCTIONS-SAME: {{ }}-1.638400e-03,
    %43 = "spirv.CL.pown"(%y, %j) : (f32, i32) -> f32                    // FUNCTIONS-SAME: {{ }}-1.562500e+01,
    %44 = "spirv.CL.rootn"(%y, %j) : (f32, i32) -> f32                   // FUNCTIONS-SAME: {{ }}-1.3572{{[0-9]*}},
    %45 = "spirv.CL.sincos"(%x, %pf) : (f32, !spirv.ptr<f32, Function>) -> f32 // FUNCTIONS-SAME: {{ }}0.68163{{[0-9]*}},
    %46 = spirv.Load "Function" %pf : f32                                // FUNCTIONS-SAME: {{ }}0.73168{{[0-9]*}}]
    %all = spirv.CompositeConstruct %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17,
        %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39,
        %40, %41, %42, %43, %44, %45, %46 : (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32,
        f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32,
        f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32) -> !functions
    spirv.ReturnValue %all : !functions
  }

  spirv.EntryPoint "Kernel" @rough
  spirv.func @rough() -> !rough "None" {
    %x = spirv.Constant 0.75 : f32
    %y = spirv.Constant -2.5 : f32
    %0 = "spirv.CL.half_sin"(%x) : (f32) -> f32                          // ROUGH: {{^.}}0.68163{{[0-9]*}},
    %1 = "spirv.CL.half_cos"(%x) : (f32) -> f32                          // ROUGH-SAME: {{ }}0.73168{{[0-9]*}},
    %2 = "spirv.CL.half_tan"(%x) : (f32) -> f32                          // ROUGH-SAME: {{ }}0.93159{{[0-9]*}},
    %3 = "spirv.CL.half_exp"(%x) : (f32) -> f32                          // ROUGH-SAME: {{ }}2.1170{{[0-9]*}}e+00,
    %4 = "spirv.CL.half_exp2"(%x) : (f32) -> f32                         // ROUGH-SAME: {{ }}1.6817{{[0-9]*}},
    %5 = "spirv.CL.half_exp10"(%x) : (f32) -> f32                        // ROUGH-SAME: {{ }}5.6234{{[0-9]*}},
    %6 = "spirv.CL.half_log"(%x) : (f32) -> f32                          // ROUGH-SAME: {{ }}-0.28768{{[0-9]*}},
    %7 = "spirv.CL.half_log2"(%x) : (f32) -> f32                         // ROUGH-SAME: {{ }}-0.41503{{[0-9]*}},
    %8 = "spirv.CL.half_log10"(%x) : (f32) -> f32                        // ROUGH-SAME: {{ }}-0.12493{{[0-9]*}},
    %9 = "spirv.CL.half_sqrt"(%x) : (f32) -> f32                         // ROUGH-SAME: {{ }}0.86602{{[0-9]*}},
    %10 = "spirv.CL.half_rsqrt"(%x) : (f32) -> f32                       // ROUGH-SAME: {{ }}1.1547{{[0-9]*}},
    %11 = "spirv.CL.half_recip"(%x) : (f32) -> f32                       // ROUGH-SAME: {{ }}1.3333{{[0-9]*}},
    %12 = "spirv.CL.half_powr"(%x, %y) : (f32, f32) -> f32               // ROUGH-SAME: {{ }}2.0528{{[0-9]*}},
    %13 = "spirv.CL.half_divide"(%x, %y) : (f32, f32) -> f32             // ROUGH-SAME: {{ }}-3.000000e-01,
    %14 = "spirv.CL.native_sin"(%x) : (f32) -> f32                       // ROUGH-SAME: {{ }}0.68163{{[0-9]*}},
    %15 = "spirv.CL.native_cos"(%x) : (f32) -> f32                       // ROUGH-SAME: {{ }}0.73168{{[0-9]*}},
    %16 = "spirv.CL.native_tan"(%x) : (f32) -> f32                       // ROUGH-SAME: {{ }}0.93159{{[0-9]*}},
    %17 = "spirv.CL.native_exp"(%x) : (f32) -> f32                       // ROUGH-SAME: {{ }}2.1170{{[0-9]*}}e+00,
    %18 = "spirv.CL.native_exp2"(%x) : (f32) -> f32                      // ROUGH-SAME: {{ }}1.6817{{[0-9]*}},
    %19 = "spirv.CL.native_exp10"(%x) : (f32) -> f32                     // ROUGH-SAME: {{ }}5.6234{{[0-9]*}},
    %20 = "spirv.CL.native_log"(%x) : (f32) -> f32                       // ROUGH-SAME: {{ }}-0.28768{{[0-9]*}},
    %21 = "spirv.CL.native_log2"(%x) : (f32) -> f32                      // ROUGH-SAME: {{ }}-0.41503{{[0-9]*}},
    %22 = "spirv.CL.native_log10"(%x) : (f32) -> f32                     // ROUGH-SAME: {{ }}-0.12493{{[0-9]*}},
    %23 = "spirv.CL.native_sqrt"(%x) : (f32) -> f32                      // ROUGH-SAME: {{ }}0.86602{{[0-9]*}},
    %24 = "spirv.CL.native_rsqrt"(%x) : (f32) -> f32                     // ROUGH-SAME: {{ }}1.1547{{[0-9]*}},
    %25 = "spirv.CL.native_recip"(%x) : (f32) -> f32                     // ROUGH-SAME: {{ }}1.3333{{[0-9]*}},
    %26 = "spirv.CL.native_powr"(%x, %y) : (f32, f32) -> f32             // ROUGH-SAME: {{ }}2.0528{{[0-9]*}},
    %27 = "spirv.CL.native_divide"(%x, %y) : (f32, f32) -> f32           // ROUGH-SAME: {{ }}-3.000000e-01]
    %all = spirv.CompositeConstruct %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17,
        %18, %19, %20, %21, %22, %23, %24, %25, %26, %27 : (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32,
        f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32) -> !rough
    spirv.ReturnValue %all : !rough
  }

  spirv.EntryPoint "Kernel" @exact
  spirv.func @exact() -> !exact "None" {
    %x = spirv.Constant 0.75 : f32
    %y = spirv.Constant -2.5 : f32
    %z = spirv.Constant 1.75 : f32
    %big = spirv.Constant 1.0e+06 : f32
    %huge = spirv.Constant 3.0e+38 : f32
    %half = spirv.Constant 2.5 : f32
    %i = spirv.Constant -7 : i32
    %j = spirv.Constant 3 : i32
    %u = spirv.Constant dense<[1.0, 2.0, 2.0, 4.0]> : vector<4xf32>
    %v = spirv.Constant dense<[3.0, 2.0, -2.0, 0.0]> : vector<4xf32>
    %pf = spirv.Variable : !spirv.ptr<f32, Function>
    %0 = "spirv.CL.ceil"(%y) : (f32) -> f32                              // EXACT: {{^.}}-2.000000e+00,
    %1 = "spirv.CL.floor"(%y) : (f32) -> f32                             // EXACT-SAME: {{ }}-3.000000e+00,
    %2 = "spirv.CL.trunc"(%y) : (f32) -> f32                             // EXACT-SAME: {{ }}-2.000000e+00,
    %3 = "spirv.CL.rint"(%y) : (f32) -> f32                              // EXACT-SAME: {{ }}-2.000000e+00,
    %4 = "spirv.CL.round"(%y) : (f32) -> f32                             // EXACT-SAME: {{ }}-3.000000e+00,
    %5 = "spirv.CL.fabs"(%y) : (f32) -> f32                              // EXACT-SAME: {{ }}2.500000e+00,
    %6 = "spirv.CL.sign"(%y) : (f32) -> f32                              // EXACT-SAME: {{ }}-1.000000e+00,
    %7 = "spirv.CL.logb"(%y) : (f32) -> f32                              // EXACT-SAME: {{ }}1.000000e+00,
    %8 = "spirv.CL.copysign"(%x, %y) : (f32, f32) -> f32                 // EXACT-SAME: {{ }}-7.500000e-01,
    %9 = "spirv.CL.fdim"(%x, %y) : (f32, f32) -> f32                     // EXACT-SAME: {{ }}3.250000e+00,
    %10 = "spirv.CL.fmax"(%x, %y) : (f32, f32) -> f32                    // EXACT-SAME: {{ }}7.500000e-01,
    %11 = "spirv.CL.fmin"(%x, %y) : (f32, f32) -> f32                    // EXACT-SAME: {{ }}-2.500000e+00,
    %12 = "spirv.CL.fmax_common"(%x, %y) : (f32, f32) -> f32             // EXACT-SAME: {{ }}7.500000e-01,
    %13 = "spirv.CL.fmin_common"(%x, %y) : (f32, f32) -> f32             // EXACT-SAME: {{ }}-2.500000e+00,
    %14 = "spirv.CL.maxmag"(%x, %y) : (f32, f32) -> f32                  // EXACT-SAME: {{ }}-2.500000e+00,
    %15 = "spirv.CL.minmag"(%x, %y) : (f32, f32) -> f32                  // EXACT-SAME: {{ }}7.500000e-01,
    %16 = "spirv.CL.fmod"(%y, %x) : (f32, f32) -> f32                    // EXACT-SAME: {{ }}-2.500000e-01,
    %17 = "spirv.CL.remainder"(%z, %x) : (f32, f32) -> f32               // EXACT-SAME: {{ }}2.500000e-01,
    %18 = "spirv.CL.step"(%x, %y) : (f32, f32) -> f32                    // EXACT-SAME: {{ }}0.000000e+00,
    %19 = "spirv.CL.nextafter"(%x, %y) : (f32, f32) -> f32               // EXACT-SAME: {{ }}0.74999994,
    %20 = "spirv.CL.fma"(%x, %y, %z) : (f32, f32, f32) -> f32            // EXACT-SAME: {{ }}-1.250000e-01,
    %21 = "spirv.CL.fma"(%x, %y, %z) {fp_fast_math_mode = #spirv.fastmath_mode<Fast>} : (f32, f32, f32) -> f32 // EXACT-SAME: {{ }}-1.250000e-01,
    %22 = "spirv.CL.mad"(%x, %y, %z) : (f32, f32, f32) -> f32            // EXACT-SAME: {{ }}-1.250000e-01,
    %23 = "spirv.CL.fclamp"(%y, %x, %z) : (f32, f32, f32) -> f32         // EXACT-SAME: {{ }}7.500000e-01,
    %24 = "spirv.CL.mix"(%y, %z, %x) : (f32, f32, f32) -> f32            // EXACT-SAME: {{ }}6.875000e-01,
    %25 = "spirv.CL.smoothstep"(%y, %z, %x) : (f32, f32, f32) -> f32     // EXACT-SAME: {{ }}0.85996{{[0-9]*}},
    %26 = "spirv.CL.select"(%x, %y, %i) : (f32, f32, i32) -> f32         // EXACT-SAME: {{ }}-2.500000e+00,
    %27 = "spirv.CL.bitselect"(%half, %y, %y) : (f32, f32, f32) -> f32   // EXACT-SAME: {{ }}-2.500000e+00,
    %28 = "spirv.CL.ldexp"(%x, %j) : (f32, i32) -> f32                   // EXACT-SAME: {{ }}6.000000e+00,
    %29 = "spirv.CL.nan"(%j) : (i32) -> f32                              // EXACT-SAME: {{ }}0x7FC00000,
    %30 = "spirv.CL.fract"(%y, %pf) : (f32, !spirv.ptr<f32, Function>) -> f32 // EXACT-SAME: {{ }}5.000000e-01,
    %31 = spirv.Load "Function" %pf : f32                                // EXACT-SAME: {{ }}-3.000000e+00,
    %32 = "spirv.CL.modf"(%y, %pf) : (f32, !spirv.ptr<f32, Function>) -> f32 // EXACT-SAME: {{ }}-5.000000e-01,
    %33 = spirv.Load "Function" %pf : f32                                // EXACT-SAME: {{ }}-2.000000e+00,
    %34 = "spirv.FRem"(%y, %x) : (f32, f32) -> f32                       // EXACT-SAME: {{ }}-2.500000e-01,
    %35 = "spirv.FMod"(%y, %x) : (f32, f32) -> f32                       // EXACT-SAME: {{ }}5.000000e-01,
    %36 = "spirv.FDiv"(%x, %y) : (f32, f32) -> f32                       // EXACT-SAME: {{ }}-3.000000e-01,
    %37 = "spirv.FDiv"(%big, %huge) : (f32, f32) -> f32                  // EXACT-SAME: {{ }}3.3333{{[0-9]*}}E-33,
    %38 = "spirv.CL.length"(%u) : (vector<4xf32>) -> f32                 // EXACT-SAME: {{ }}5.000000e+00,
    %39 = "spirv.CL.fast_length"(%u) : (vector<4xf32>) -> f32            // EXACT-SAME: {{ }}5.000000e+00,
    %40 = "spirv.CL.distance"(%u, %v) : (vector<4xf32>, vector<4xf32>) -> f32 // EXACT-SAME: {{ }}6.000000e+00,
    %41 = "spirv.CL.fast_distance"(%u, %v) : (vector<4xf32>, vector<4xf32>) -> f32 // EXACT-SAME: {{ }}6.000000e+00]
    %all = spirv.CompositeConstruct %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17,
        %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39,
        %40, %41 : (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32,
        f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32,
        f32) -> !exact
    spirv.ReturnValue %all : !exact
  }

  spirv.EntryPoint "Kernel" @vectors
  spirv.func @vectors() -> !vectors "None" {
    %u = spirv.Constant dense<[1.0, 2.0, 2.0, 4.0]> : vector<4xf32>
    %v = spirv.Constant dense<[3.0, 2.0, -2.0, 0.0]> : vector<4xf32>
    %w = spirv.Constant dense<[3, 6, -1, 0]> : vector<4xi32>
    %0 = "spirv.CL.normalize"(%u) : (vector<4xf32>) -> vector<4xf32>     // VECTORS: {{^.}}[2.000000e-01, 4.000000e-01, 4.000000e-01, 8.000000e-01],
    %1 = "spirv.CL.fast_normalize"(%u) : (vector<4xf32>) -> vector<4xf32> // VECTORS-SAME: {{ }}[2.000000e-01, 4.000000e-01, 4.000000e-01, 8.000000e-01],
    %2 = "spirv.CL.cross"(%u, %v) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32> // VECTORS-SAME: {{ }}[-8.000000e+00, 8.000000e+00, -4.000000e+00, 0.000000e+00],
    %3 = "spirv.CL.shuffle"(%u, %w) : (vector<4xf32>, vector<4xi32>) -> vector<4xf32> // VECTORS-SAME: {{ }}[4.000000e+00, 2.000000e+00, 4.000000e+00, 1.000000e+00],
    %4 = "spirv.CL.shuffle2"(%u, %v, %w) : (vector<4xf32>, vector<4xf32>, vector<4xi32>) -> vector<4xf32> // VECTORS-SAME: {{ }}[4.000000e+00, -2.000000e+00, 0.000000e+00, 1.000000e+00]]
    %all = spirv.CompositeConstruct %0, %1, %2, %3, %4 : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>,
        vector<4xf32>) -> !vectors
    spirv.ReturnValue %all : !vectors
  }

  spirv.EntryPoint "Kernel" @integers
  spirv.func @integers() -> !integers "None" {
    %y = spirv.Constant -2.5 : f32
    %i = spirv.Constant -7 : i32
    %j = spirv.Constant 3 : i32
    %k = spirv.Constant 100000 : i32
    %max = spirv.Constant 2147483647 : i32
    %s = spirv.Constant -2 : i16
    %t = spirv.Constant 5 : i16
    %0 = "spirv.CL.s_abs"(%i) : (i32) -> i32                             // INTEGERS: {{^.}}7,
    %1 = "spirv.CL.u_abs"(%i) : (i32) -> i32                             // INTEGERS-SAME: {{ }}-7,
    %2 = "spirv.CL.clz"(%j) : (i32) -> i32                               // INTEGERS-SAME: {{ }}30,
    %3 = "spirv.CL.ctz"(%k) : (i32) -> i32                               // INTEGERS-SAME: {{ }}5,
    %4 = "spirv.CL.popcount"(%i) : (i32) -> i32                          // INTEGERS-SAME: {{ }}30,
    %5 = "spirv.CL.rotate"(%i, %j) : (i32, i32) -> i32                   // INTEGERS-SAME: {{ }}-49,
    %6 = "spirv.CL.s_abs_diff"(%i, %j) : (i32, i32) -> i32               // INTEGERS-SAME: {{ }}10,
    %7 = "spirv.CL.u_abs_diff"(%i, %j) : (i32, i32) -> i32               // INTEGERS-SAME: {{ }}-10,
    %8 = "spirv.CL.s_add_sat"(%max, %j) : (i32, i32) -> i32              // INTEGERS-SAME: {{ }}2147483647,
    %9 = "spirv.CL.u_add_sat"(%i, %k) : (i32, i32) -> i32                // INTEGERS-SAME: {{ }}-1,
    %10 = "spirv.CL.s_sub_sat"(%i, %max) : (i32, i32) -> i32             // INTEGERS-SAME: {{ }}-2147483648,
    %11 = "spirv.CL.u_sub_sat"(%j, %i) : (i32, i32) -> i32               // INTEGERS-SAME: {{ }}0,
    %12 = "spirv.CL.s_hadd"(%i, %k) : (i32, i32) -> i32                  // INTEGERS-SAME: {{ }}49996,
    %13 = "spirv.CL.u_hadd"(%i, %k) : (i32, i32) -> i32                  // INTEGERS-SAME: {{ }}-2147433652,
    %14 = "spirv.CL.s_rhadd"(%i, %k) : (i32, i32) -> i32                 // INTEGERS-SAME: {{ }}49997,
    %15 = "spirv.CL.u_rhadd"(%i, %k) : (i32, i32) -> i32                 // INTEGERS-SAME: {{ }}-2147433651,
    %16 = "spirv.CL.s_max"(%i, %j) : (i32, i32) -> i32                   // INTEGERS-SAME: {{ }}3,
    %17 = "spirv.CL.u_max"(%i, %j) : (i32, i32) -> i32                   // INTEGERS-SAME: {{ }}-7,
    %18 = "spirv.CL.s_min"(%i, %j) : (i32, i32) -> i32                   // INTEGERS-SAME: {{ }}-7,
    %19 = "spirv.CL.u_min"(%i, %j) : (i32, i32) -> i32                   // INTEGERS-SAME: {{ }}3,
    %20 = "spirv.CL.s_mul24"(%i, %j) : (i32, i32) -> i32                 // INTEGERS-SAME: {{ }}-21,
    %21 = "spirv.CL.u_mul24"(%k, %j) : (i32, i32) -> i32                 // INTEGERS-SAME: {{ }}300000,
    %22 = "spirv.CL.s_mul_hi"(%i, %k) : (i32, i32) -> i32                // INTEGERS-SAME: {{ }}-1,
    %23 = "spirv.CL.u_mul_hi"(%i, %k) : (i32, i32) -> i32                // INTEGERS-SAME: {{ }}99999,
    %24 = "spirv.CL.s_clamp"(%i, %j, %k) : (i32, i32, i32) -> i32        // INTEGERS-SAME: {{ }}3,
    %25 = "spirv.CL.u_clamp"(%i, %j, %k) : (i32, i32, i32) -> i32        // INTEGERS-SAME: {{ }}100000,
    %26 = "spirv.CL.s_mad24"(%i, %j, %k) : (i32, i32, i32) -> i32        // INTEGERS-SAME: {{ }}99979,
    %27 = "spirv.CL.u_mad24"(%k, %j, %j) : (i32, i32, i32) -> i32        // INTEGERS-SAME: {{ }}300003,
    %28 = "spirv.CL.s_mad_hi"(%i, %k, %j) : (i32, i32, i32) -> i32       // INTEGERS-SAME: {{ }}2,
    %29 = "spirv.CL.u_mad_hi"(%i, %k, %j) : (i32, i32, i32) -> i32       // INTEGERS-SAME: {{ }}100002,
    %30 = "spirv.CL.s_mad_sat"(%max, %i, %j) : (i32, i32, i32) -> i32    // INTEGERS-SAME: {{ }}-2147483648,
    %31 = "spirv.CL.u_mad_sat"(%k, %k, %j) : (i32, i32, i32) -> i32      // INTEGERS-SAME: {{ }}-1,
    %32 = "spirv.CL.s_upsample"(%s, %t) : (i16, i16) -> i32              // INTEGERS-SAME: {{ }}-131067,
    %33 = "spirv.CL.u_upsample"(%t, %s) : (i16, i16) -> i32              // INTEGERS-SAME: {{ }}393214,
    %34 = "spirv.SRem"(%i, %j) : (i32, i32) -> i32                       // INTEGERS-SAME: {{ }}-1,
    %35 = "spirv.SMod"(%i, %j) : (i32, i32) -> i32                       // INTEGERS-SAME: {{ }}2,
    %36 = "spirv.ExpectKHR"(%i, %j) : (i32, i32) -> i32                  // INTEGERS-SAME: {{ }}-7,
    %37 = "spirv.CL.ilogb"(%y) : (f32) -> i32                            // INTEGERS-SAME: {{ }}1]
    %all = spirv.CompositeConstruct %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17,
        %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37 : (i32,
        i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32,
        i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32) -> !integers
    spirv.ReturnValue %all : !integers
  }

  spirv.EntryPoint "Kernel" @mixed
  spirv.func @mixed() -> !mixed "None" {
    %x = spirv.Constant 0.75 : f32
    %y = spirv.Constant -2.5 : f32
    %huge = spirv.Constant 3.0e+38 : f32
    %n = spirv.Constant -20.5 : f32
    %i = spirv.Constant -7 : i32
    %j = spirv.Constant 3 : i32
    %k = spirv.Constant 100000 : i32
    %minus = spirv.Constant -16777219 : i32
    %t = spirv.Constant 5 : i16
    %l = spirv.Constant -9007199254740993 : i64
    %d = spirv.Constant -0.1 : f64
    %e = spirv.Constant 3.0 : f64
    %w = spirv.Constant dense<[3, 6, -1, 0]> : vector<4xi32>
    %pi = spirv.Variable : !spirv.ptr<i32, Function>
    %0 = "spirv.CL.frexp"(%y, %pi) : (f32, !spirv.ptr<i32, Function>) -> f32 // MIXED: {{^.}}-6.250000e-01,
    %1 = spirv.Load "Function" %pi : i32                                 // MIXED-SAME: {{ }}2,
    %2 = "spirv.CL.remquo"(%y, %x, %pi) : (f32, f32, !spirv.ptr<i32, Function>) -> f32 // MIXED-SAME: {{ }}-2.500000e-01,
    %3 = spirv.Load "Function" %pi : i32                                 // MIXED-SAME: {{ }}-3,
    %4 = "spirv.CL.lgamma_r"(%n, %pi) : (f32, !spirv.ptr<i32, Function>) -> f32 // MIXED-SAME: {{ }}-42.707{{[0-9]*}},
    %5 = spirv.Load "Function" %pi : i32                                 // MIXED-SAME: {{ }}-1,
    %6 = "spirv.IsFinite"(%x) : (f32) -> i1                              // MIXED-SAME: {{ }}true,
    %7 = "spirv.IsNormal"(%x) : (f32) -> i1                              // MIXED-SAME: {{ }}true,
    %8 = "spirv.SignBitSet"(%y) : (f32) -> i1                            // MIXED-SAME: {{ }}true,
    %9 = "spirv.LessOrGreater"(%x, %x) : (f32, f32) -> i1                // MIXED-SAME: {{ }}false,
    %10 = "spirv.Ordered"(%x, %y) : (f32, f32) -> i1                     // MIXED-SAME: {{ }}true,
    %11 = "spirv.Unordered"(%x, %y) : (f32, f32) -> i1                   // MIXED-SAME: {{ }}false,
    %12 = "spirv.Any"(%w) : (vector<4xi32>) -> i1                        // MIXED-SAME: {{ }}true,
    %13 = "spirv.All"(%j) : (i32) -> i1                                  // MIXED-SAME: {{ }}false,
    %14 = "spirv.BitCount"(%l) : (i64) -> i64                            // MIXED-SAME: {{ }}63,
    %15 = "spirv.BitReverse"(%t) : (i16) -> i16                          // MIXED-SAME: {{ }}-24576,
    %16 = "spirv.BitReverse"(%l) : (i64) -> i64                          // MIXED-SAME: {{ }}-1025,
    %17 = "spirv.SatConvertSToU"(%i) : (i32) -> i16                      // MIXED-SAME: {{ }}0,
    %18 = "spirv.SatConvertUToS"(%i) : (i32) -> i16                      // MIXED-SAME: {{ }}32767,
    %19 = "spirv.UConvert"(%k) {saturated_conversion} : (i32) -> i16     // MIXED-SAME: {{ }}-1,
    %20 = "spirv.SConvert"(%minus) {saturated_conversion} : (i32) -> i16 // MIXED-SAME: {{ }}-32768,
    %21 = "spirv.UConvert"(%i) : (i32) -> i32                            // MIXED-SAME: {{ }}-7,
    %22 = "spirv.SConvert"(%i) : (i32) -> i32                            // MIXED-SAME: {{ }}-7,
    %23 = "spirv.FConvert"(%x) : (f32) -> f32                            // MIXED-SAME: {{ }}7.500000e-01,
    %24 = "spirv.ConvertFToS"(%huge) {saturated_conversion} : (f32) -> i32 // MIXED-SAME: {{ }}2147483647,
    %25 = "spirv.ConvertFToU"(%y) {saturated_conversion} : (f32) -> i32  // MIXED-SAME: {{ }}0,
    %26 = "spirv.FDiv"(%d, %e) : (f64, f64) -> f64                       // MIXED-SAME: {{ }}-0.033333333333333333,
    %27 = "spirv.FunctionCall"(%l) {callee = @_Z18convert_double_rtzl} : (i64) -> f64 // MIXED-SAME: {{ }}0xC340000000000000]
    %all = spirv.CompositeConstruct %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17,
        %18, %19, %20, %21, %22, %23, %24, %25, %26, %27 : (f32, i32, f32, i32, f32, i32, i1, i1, i1, i1, i1, i1, i1,
        i1, i64, i16, i64, i16, i16, i16, i16, i32, i32, f32, i32, i32, f64, f64) -> !mixed
    spirv.ReturnValue %all : !mixed
  }

  spirv.EntryPoint "Kernel" @rounding
  spirv.func @rounding() -> !rounding "None" {
    %y = spirv.Constant -2.5 : f32
    %z = spirv.Constant 1.75 : f32
    %odd = spirv.Constant 16777219 : i32
    %minus = spirv.Constant -16777219 : i32
    %small = spirv.Constant 2051 : i32
    %d = spirv.Constant -0.1 : f64
    %0 = "spirv.ConvertFToS"(%y) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (f32) -> i32 // ROUNDING: {{^.}}-2,
    %1 = "spirv.ConvertFToU"(%z) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (f32) -> i32 // ROUNDING-SAME: {{ }}2,
    %2 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (f64) -> f16 // ROUNDING-SAME: {{ }}-9.997550e-02,
    %3 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (f64) -> f32 // ROUNDING-SAME: {{ }}-1.000000e-01,
    %4 = "spirv.ConvertSToF"(%small) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (i32) -> f16 // ROUNDING-SAME: {{ }}2.052000e+03,
    %5 = "spirv.ConvertSToF"(%minus) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (i32) -> f32 // ROUNDING-SAME: {{ }}0xCB800002,
    %6 = "spirv.ConvertUToF"(%odd) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (i32) -> f32 // ROUNDING-SAME: {{ }}0x4B800002,
    %7 = "spirv.ConvertFToS"(%y) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (f32) -> i32 // ROUNDING-SAME: {{ }}-2,
    %8 = "spirv.ConvertFToU"(%z) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (f32) -> i32 // ROUNDING-SAME: {{ }}1,
    %9 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (f64) -> f16 // ROUNDING-SAME: {{ }}-9.997550e-02,
    %10 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (f64) -> f32 // ROUNDING-SAME: {{ }}-0.099999994,
    %11 = "spirv.ConvertSToF"(%small) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (i32) -> f16 // ROUNDING-SAME: {{ }}2.050000e+03,
    %12 = "spirv.ConvertSToF"(%minus) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (i32) -> f32 // ROUNDING-SAME: {{ }}0xCB800001,
    %13 = "spirv.ConvertUToF"(%odd) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (i32) -> f32 // ROUNDING-SAME: {{ }}0x4B800001,
    %14 = "spirv.ConvertFToS"(%y) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (f32) -> i32 // ROUNDING-SAME: {{ }}-2,
    %15 = "spirv.ConvertFToU"(%z) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (f32) -> i32 // ROUNDING-SAME: {{ }}2,
    %16 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (f64) -> f16 // ROUNDING-SAME: {{ }}-9.997550e-02,
    %17 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (f64) -> f32 // ROUNDING-SAME: {{ }}-0.099999994,
    %18 = "spirv.ConvertSToF"(%small) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (i32) -> f16 // ROUNDING-SAME: {{ }}2.052000e+03,
    %19 = "spirv.ConvertSToF"(%minus) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (i32) -> f32 // ROUNDING-SAME: {{ }}0xCB800001,
    %20 = "spirv.ConvertUToF"(%odd) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (i32) -> f32 // ROUNDING-SAME: {{ }}0x4B800002,
    %21 = "spirv.ConvertFToS"(%y) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (f32) -> i32 // ROUNDING-SAME: {{ }}-3,
    %22 = "spirv.ConvertFToU"(%z) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (f32) -> i32 // ROUNDING-SAME: {{ }}1,
    %23 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (f64) -> f16 // ROUNDING-SAME: {{ }}-1.000370e-01,
    %24 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (f64) -> f32 // ROUNDING-SAME: {{ }}-1.000000e-01,
    %25 = "spirv.ConvertSToF"(%small) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (i32) -> f16 // ROUNDING-SAME: {{ }}2.050000e+03,
    %26 = "spirv.ConvertSToF"(%minus) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (i32) -> f32 // ROUNDING-SAME: {{ }}0xCB800002,
    %27 = "spirv.ConvertUToF"(%odd) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (i32) -> f32 // ROUNDING-SAME: {{ }}0x4B800001]
    %all = spirv.CompositeConstruct %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17,
        %18, %19, %20, %21, %22, %23, %24, %25, %26, %27 : (i32, i32, f16, f32, f16, f32, f32, i32, i32, f16, f32,
        f16, f32, f32, i32, i32, f16, f32, f16, f32, f32, i32, i32, f16, f32, f16, f32, f32) -> !rounding
    spirv.ReturnValue %all : !rounding
  }
}
