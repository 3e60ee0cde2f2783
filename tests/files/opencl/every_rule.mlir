// RUN: spirula-opt %s --opencl-lower-builtins | FileCheck %s
// RUN: spirula-opt %s --opencl-lower-builtins=native-math | FileCheck %s
// RUN: spirula-opt %s --opencl-to-vulkan --emit=spvasm | FileCheck %s --check-prefix=SHADER
// Every built-in function is lowered, to ops whose types verify. `tests/tests/opencl` checks their results.

// CHECK:      spirv.func @k(
// CHECK-NOT:  {{spirv.CL|spirv.FunctionCall|fp_rounding_mode|saturated_conversion}}
// SHADER-NOT: {{OpenCL.std|Kernel$}}
// SHADER:     OpEntryPoint GLCompute

!p = !spirv.ptr<i32, CrossWorkgroup>
!local = !spirv.ptr<i32, Workgroup>
!in = !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, ReadOnly>
!out = !spirv.image<none, Dim2D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, WriteOnly>
#import = #spirv.linkage_attributes<linkage_name = "built-in", linkage_type = <Import>>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @_Z10atomic_incPi(!p) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z10atomic_decPi(!p) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_addPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_subPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_andPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z7atom_orPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_xorPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_minPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z8atom_maxPii(!p, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z11atomic_xchgPff(!p, f32) -> f32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z14atomic_cmpxchgPiii(!p, i32, i32) -> i32 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z9mem_fencej(i32) "None" attributes {linkage_attributes = #import}
  spirv.func @_Z14read_mem_fencej(i32) "None" attributes {linkage_attributes = #import}
  spirv.func @_Z15write_mem_fencej(i32) "None" attributes {linkage_attributes = #import}
  spirv.func @_Z18convert_double_rtzl(i64) -> f64 "None" attributes {linkage_attributes = #import}
  spirv.func @_Z11read_imageh1(!in, vector<2xi32>) -> vector<4xf16> "None" attributes {linkage_attributes = #import}
  spirv.func @_Z11read_imageh2(!in, !spirv.sampler, vector<2xi32>) -> vector<4xf16> "None" attributes {linkage_attributes = #import}
  spirv.func @_Z12write_imageh(!out, vector<2xi32>, vector<4xf16>) "None" attributes {linkage_attributes = #import}
  spirv.func @k(%x: f32, %i: i32, %v: vector<4xf32>, %w: vector<4xi32>, %p: !p, %d: f64, %l: i64, %s: i16,
                %h: f16, %t: !local, %in: !in, %out: !out, %sampler: !spirv.sampler, %at: vector<2xi32>, %g: vector<4xf16>) "None" {
    %two = spirv.Constant 2.0 : f32
    %three = spirv.Constant 3 : i32
    %e = spirv.Undef : !spirv.event
    %1 = "spirv.CL.acos"(%x) : (f32) -> f32
    %2 = "spirv.CL.acosh"(%x) : (f32) -> f32
    %3 = "spirv.CL.acospi"(%x) : (f32) -> f32
    %4 = "spirv.CL.asin"(%x) : (f32) -> f32
    %5 = "spirv.CL.asinh"(%x) : (f32) -> f32
    %6 = "spirv.CL.asinpi"(%x) : (f32) -> f32
    %7 = "spirv.CL.atan"(%x) : (f32) -> f32
    %8 = "spirv.CL.atanh"(%x) : (f32) -> f32
    %9 = "spirv.CL.atanpi"(%x) : (f32) -> f32
    %10 = "spirv.CL.cbrt"(%x) : (f32) -> f32
    %11 = "spirv.CL.ceil"(%x) : (f32) -> f32
    %12 = "spirv.CL.cos"(%x) : (f32) -> f32
    %13 = "spirv.CL.cosh"(%x) : (f32) -> f32
    %14 = "spirv.CL.cospi"(%x) : (f32) -> f32
    %15 = "spirv.CL.degrees"(%x) : (f32) -> f32
    %16 = "spirv.CL.erf"(%x) : (f32) -> f32
    %17 = "spirv.CL.erfc"(%x) : (f32) -> f32
    %18 = "spirv.CL.exp"(%x) : (f32) -> f32
    %19 = "spirv.CL.exp2"(%x) : (f32) -> f32
    %20 = "spirv.CL.exp10"(%x) : (f32) -> f32
    %21 = "spirv.CL.expm1"(%x) : (f32) -> f32
    %22 = "spirv.CL.fabs"(%x) : (f32) -> f32
    %23 = "spirv.CL.floor"(%x) : (f32) -> f32
    %24 = "spirv.CL.lgamma"(%x) : (f32) -> f32
    %25 = "spirv.CL.log"(%x) : (f32) -> f32
    %26 = "spirv.CL.log2"(%x) : (f32) -> f32
    %27 = "spirv.CL.log10"(%x) : (f32) -> f32
    %28 = "spirv.CL.log1p"(%x) : (f32) -> f32
    %29 = "spirv.CL.logb"(%x) : (f32) -> f32
    %30 = "spirv.CL.radians"(%x) : (f32) -> f32
    %31 = "spirv.CL.rint"(%x) : (f32) -> f32
    %32 = "spirv.CL.round"(%x) : (f32) -> f32
    %33 = "spirv.CL.rsqrt"(%x) : (f32) -> f32
    %34 = "spirv.CL.sign"(%x) : (f32) -> f32
    %35 = "spirv.CL.sin"(%x) : (f32) -> f32
    %36 = "spirv.CL.sinh"(%x) : (f32) -> f32
    %37 = "spirv.CL.sinpi"(%x) : (f32) -> f32
    %38 = "spirv.CL.sqrt"(%x) : (f32) -> f32
    %39 = "spirv.CL.tan"(%x) : (f32) -> f32
    %40 = "spirv.CL.tanh"(%x) : (f32) -> f32
    %41 = "spirv.CL.tanpi"(%x) : (f32) -> f32
    %42 = "spirv.CL.tgamma"(%x) : (f32) -> f32
    %43 = "spirv.CL.trunc"(%x) : (f32) -> f32
    %44 = "spirv.CL.half_sin"(%x) : (f32) -> f32
    %45 = "spirv.CL.half_cos"(%x) : (f32) -> f32
    %46 = "spirv.CL.half_tan"(%x) : (f32) -> f32
    %47 = "spirv.CL.half_exp"(%x) : (f32) -> f32
    %48 = "spirv.CL.half_exp2"(%x) : (f32) -> f32
    %49 = "spirv.CL.half_exp10"(%x) : (f32) -> f32
    %50 = "spirv.CL.half_log"(%x) : (f32) -> f32
    %51 = "spirv.CL.half_log2"(%x) : (f32) -> f32
    %52 = "spirv.CL.half_log10"(%x) : (f32) -> f32
    %53 = "spirv.CL.half_sqrt"(%x) : (f32) -> f32
    %54 = "spirv.CL.half_rsqrt"(%x) : (f32) -> f32
    %55 = "spirv.CL.half_recip"(%x) : (f32) -> f32
    %56 = "spirv.CL.native_sin"(%x) : (f32) -> f32
    %57 = "spirv.CL.native_cos"(%x) : (f32) -> f32
    %58 = "spirv.CL.native_tan"(%x) : (f32) -> f32
    %59 = "spirv.CL.native_exp"(%x) : (f32) -> f32
    %60 = "spirv.CL.native_exp2"(%x) : (f32) -> f32
    %61 = "spirv.CL.native_exp10"(%x) : (f32) -> f32
    %62 = "spirv.CL.native_log"(%x) : (f32) -> f32
    %63 = "spirv.CL.native_log2"(%x) : (f32) -> f32
    %64 = "spirv.CL.native_log10"(%x) : (f32) -> f32
    %65 = "spirv.CL.native_sqrt"(%x) : (f32) -> f32
    %66 = "spirv.CL.native_rsqrt"(%x) : (f32) -> f32
    %67 = "spirv.CL.native_recip"(%x) : (f32) -> f32
    %68 = "spirv.CL.atan2"(%x, %x) : (f32, f32) -> f32
    %69 = "spirv.CL.atan2pi"(%x, %x) : (f32, f32) -> f32
    %70 = "spirv.CL.copysign"(%x, %x) : (f32, f32) -> f32
    %71 = "spirv.CL.fdim"(%x, %x) : (f32, f32) -> f32
    %72 = "spirv.CL.fmax"(%x, %x) : (f32, f32) -> f32
    %73 = "spirv.CL.fmin"(%x, %x) : (f32, f32) -> f32
    %74 = "spirv.CL.fmax_common"(%x, %x) : (f32, f32) -> f32
    %75 = "spirv.CL.fmin_common"(%x, %x) : (f32, f32) -> f32
    %76 = "spirv.CL.fmod"(%x, %x) : (f32, f32) -> f32
    %77 = "spirv.CL.hypot"(%x, %x) : (f32, f32) -> f32
    %78 = "spirv.CL.maxmag"(%x, %x) : (f32, f32) -> f32
    %79 = "spirv.CL.minmag"(%x, %x) : (f32, f32) -> f32
    %80 = "spirv.CL.nextafter"(%x, %x) : (f32, f32) -> f32
    %81 = "spirv.CL.pow"(%x, %x) : (f32, f32) -> f32
    %82 = "spirv.CL.powr"(%x, %x) : (f32, f32) -> f32
    %83 = "spirv.CL.remainder"(%x, %x) : (f32, f32) -> f32
    %84 = "spirv.CL.step"(%x, %x) : (f32, f32) -> f32
    %85 = "spirv.CL.half_powr"(%x, %x) : (f32, f32) -> f32
    %86 = "spirv.CL.half_divide"(%x, %x) : (f32, f32) -> f32
    %87 = "spirv.CL.native_powr"(%x, %x) : (f32, f32) -> f32
    %88 = "spirv.CL.native_divide"(%x, %x) : (f32, f32) -> f32
    %89 = "spirv.CL.fma"(%x, %x, %x) : (f32, f32, f32) -> f32
    %90 = "spirv.CL.mad"(%x, %x, %x) : (f32, f32, f32) -> f32
    %91 = "spirv.CL.fclamp"(%x, %x, %x) : (f32, f32, f32) -> f32
    %92 = "spirv.CL.mix"(%x, %x, %x) : (f32, f32, f32) -> f32
    %93 = "spirv.CL.smoothstep"(%x, %x, %x) : (f32, f32, f32) -> f32
    %94 = "spirv.CL.bitselect"(%x, %x, %x) : (f32, f32, f32) -> f32
    %95 = "spirv.CL.select"(%x, %x, %i) : (f32, f32, i32) -> f32
    %96 = "spirv.CL.ldexp"(%x, %i) : (f32, i32) -> f32
    %97 = "spirv.CL.pown"(%x, %i) : (f32, i32) -> f32
    %98 = "spirv.CL.rootn"(%x, %i) : (f32, i32) -> f32
    %99 = "spirv.CL.ilogb"(%x) : (f32) -> i32
    %100 = "spirv.CL.nan"(%i) : (i32) -> f32
    %101 = "spirv.CL.pow"(%x, %two) : (f32, f32) -> f32
    %102 = "spirv.CL.pown"(%x, %three) : (f32, i32) -> f32
    %103 = "spirv.CL.fract"(%x, %p) : (f32, !p) -> f32
    %104 = "spirv.CL.modf"(%x, %p) : (f32, !p) -> f32
    %105 = "spirv.CL.frexp"(%x, %p) : (f32, !p) -> f32
    %106 = "spirv.CL.sincos"(%x, %p) : (f32, !p) -> f32
    %107 = "spirv.CL.lgamma_r"(%x, %p) : (f32, !p) -> f32
    %108 = "spirv.CL.remquo"(%x, %x, %p) : (f32, f32, !p) -> f32
    %109 = "spirv.CL.length"(%v) : (vector<4xf32>) -> f32
    %110 = "spirv.CL.fast_length"(%v) : (vector<4xf32>) -> f32
    %111 = "spirv.CL.distance"(%v, %v) : (vector<4xf32>, vector<4xf32>) -> f32
    %112 = "spirv.CL.fast_distance"(%v, %v) : (vector<4xf32>, vector<4xf32>) -> f32
    %113 = "spirv.CL.normalize"(%v) : (vector<4xf32>) -> vector<4xf32>
    %114 = "spirv.CL.fast_normalize"(%v) : (vector<4xf32>) -> vector<4xf32>
    %115 = "spirv.CL.cross"(%v, %v) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %116 = "spirv.CL.shuffle"(%v, %w) : (vector<4xf32>, vector<4xi32>) -> vector<4xf32>
    %117 = "spirv.CL.shuffle2"(%v, %v, %w) : (vector<4xf32>, vector<4xf32>, vector<4xi32>) -> vector<4xf32>
    %118 = "spirv.CL.s_abs"(%i) : (i32) -> i32
    %119 = "spirv.CL.u_abs"(%i) : (i32) -> i32
    %120 = "spirv.CL.clz"(%i) : (i32) -> i32
    %121 = "spirv.CL.ctz"(%i) : (i32) -> i32
    %122 = "spirv.CL.popcount"(%i) : (i32) -> i32
    %123 = "spirv.CL.s_abs_diff"(%i, %i) : (i32, i32) -> i32
    %124 = "spirv.CL.s_add_sat"(%i, %i) : (i32, i32) -> i32
    %125 = "spirv.CL.s_sub_sat"(%i, %i) : (i32, i32) -> i32
    %126 = "spirv.CL.s_hadd"(%i, %i) : (i32, i32) -> i32
    %127 = "spirv.CL.s_rhadd"(%i, %i) : (i32, i32) -> i32
    %128 = "spirv.CL.s_max"(%i, %i) : (i32, i32) -> i32
    %129 = "spirv.CL.s_min"(%i, %i) : (i32, i32) -> i32
    %130 = "spirv.CL.s_mul24"(%i, %i) : (i32, i32) -> i32
    %131 = "spirv.CL.s_mul_hi"(%i, %i) : (i32, i32) -> i32
    %132 = "spirv.CL.u_abs_diff"(%i, %i) : (i32, i32) -> i32
    %133 = "spirv.CL.u_add_sat"(%i, %i) : (i32, i32) -> i32
    %134 = "spirv.CL.u_sub_sat"(%i, %i) : (i32, i32) -> i32
    %135 = "spirv.CL.u_hadd"(%i, %i) : (i32, i32) -> i32
    %136 = "spirv.CL.u_rhadd"(%i, %i) : (i32, i32) -> i32
    %137 = "spirv.CL.u_max"(%i, %i) : (i32, i32) -> i32
    %138 = "spirv.CL.u_min"(%i, %i) : (i32, i32) -> i32
    %139 = "spirv.CL.u_mul24"(%i, %i) : (i32, i32) -> i32
    %140 = "spirv.CL.u_mul_hi"(%i, %i) : (i32, i32) -> i32
    %141 = "spirv.CL.rotate"(%i, %i) : (i32, i32) -> i32
    %142 = "spirv.CL.s_clamp"(%i, %i, %i) : (i32, i32, i32) -> i32
    %143 = "spirv.CL.s_mad24"(%i, %i, %i) : (i32, i32, i32) -> i32
    %144 = "spirv.CL.s_mad_hi"(%i, %i, %i) : (i32, i32, i32) -> i32
    %145 = "spirv.CL.s_mad_sat"(%i, %i, %i) : (i32, i32, i32) -> i32
    %146 = "spirv.CL.u_clamp"(%i, %i, %i) : (i32, i32, i32) -> i32
    %147 = "spirv.CL.u_mad24"(%i, %i, %i) : (i32, i32, i32) -> i32
    %148 = "spirv.CL.u_mad_hi"(%i, %i, %i) : (i32, i32, i32) -> i32
    %149 = "spirv.CL.u_mad_sat"(%i, %i, %i) : (i32, i32, i32) -> i32
    %150 = "spirv.CL.s_upsample"(%s, %s) : (i16, i16) -> i32
    %151 = "spirv.CL.u_upsample"(%s, %s) : (i16, i16) -> i32
    %152 = "spirv.IsFinite"(%x) : (f32) -> i1
    %153 = "spirv.IsNormal"(%x) : (f32) -> i1
    %154 = "spirv.SignBitSet"(%x) : (f32) -> i1
    %155 = "spirv.LessOrGreater"(%x, %x) : (f32, f32) -> i1
    %156 = "spirv.Ordered"(%x, %x) : (f32, f32) -> i1
    %157 = "spirv.Unordered"(%x, %x) : (f32, f32) -> i1
    %158 = "spirv.FRem"(%x, %x) : (f32, f32) -> f32
    %159 = "spirv.FMod"(%x, %x) : (f32, f32) -> f32
    %160 = "spirv.SRem"(%i, %i) : (i32, i32) -> i32
    %161 = "spirv.SMod"(%i, %i) : (i32, i32) -> i32
    %162 = "spirv.ExpectKHR"(%i, %i) : (i32, i32) -> i32
    %163 = "spirv.Any"(%w) : (vector<4xi32>) -> i1
    %164 = "spirv.All"(%i) : (i32) -> i1
    %165 = "spirv.BitCount"(%l) : (i64) -> i64
    %166 = "spirv.BitReverse"(%s) : (i16) -> i16
    %167 = "spirv.BitReverse"(%l) : (i64) -> i64
    %168 = "spirv.SatConvertSToU"(%i) : (i32) -> i16
    %169 = "spirv.SatConvertUToS"(%i) : (i32) -> i16
    %170 = "spirv.UConvert"(%i) {saturated_conversion} : (i32) -> i16
    %171 = "spirv.UConvert"(%i) : (i32) -> i32
    %172 = "spirv.SConvert"(%i) {saturated_conversion} : (i32) -> i16
    %173 = "spirv.SConvert"(%i) : (i32) -> i32
    %174 = "spirv.FConvert"(%x) : (f32) -> f32
    %175 = "spirv.ConvertFToS"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>, saturated_conversion} : (f32) -> i32
    %176 = "spirv.ConvertFToU"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>, saturated_conversion} : (f32) -> i32
    %177 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (f64) -> f16
    %178 = "spirv.ConvertSToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (i32) -> f16
    %179 = "spirv.ConvertUToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (i32) -> f16
    %180 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (f64) -> f32
    %181 = "spirv.ConvertSToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (i32) -> f32
    %182 = "spirv.ConvertUToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (i32) -> f32
    "spirv.CL.vstore_half_r"(%x, %i, %p) {mode = #spirv.fp_rounding_mode<RTE>} : (f32, i32, !p) -> ()
    "spirv.CL.vstore_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTE>} : (vector<4xf32>, i32, !p) -> ()
    "spirv.CL.vstorea_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTE>} : (vector<4xf32>, i32, !p) -> ()
    %186 = "spirv.ConvertFToS"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (f32) -> i32
    %187 = "spirv.ConvertFToU"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (f32) -> i32
    %188 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (f64) -> f16
    %189 = "spirv.ConvertSToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (i32) -> f16
    %190 = "spirv.ConvertUToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (i32) -> f16
    %191 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (f64) -> f32
    %192 = "spirv.ConvertSToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (i32) -> f32
    %193 = "spirv.ConvertUToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (i32) -> f32
    "spirv.CL.vstore_half_r"(%x, %i, %p) {mode = #spirv.fp_rounding_mode<RTZ>} : (f32, i32, !p) -> ()
    "spirv.CL.vstore_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTZ>} : (vector<4xf32>, i32, !p) -> ()
    "spirv.CL.vstorea_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTZ>} : (vector<4xf32>, i32, !p) -> ()
    %197 = "spirv.ConvertFToS"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (f32) -> i32
    %198 = "spirv.ConvertFToU"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (f32) -> i32
    %199 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (f64) -> f16
    %200 = "spirv.ConvertSToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (i32) -> f16
    %201 = "spirv.ConvertUToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (i32) -> f16
    %202 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (f64) -> f32
    %203 = "spirv.ConvertSToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (i32) -> f32
    %204 = "spirv.ConvertUToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (i32) -> f32
    "spirv.CL.vstore_half_r"(%x, %i, %p) {mode = #spirv.fp_rounding_mode<RTP>} : (f32, i32, !p) -> ()
    "spirv.CL.vstore_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTP>} : (vector<4xf32>, i32, !p) -> ()
    "spirv.CL.vstorea_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTP>} : (vector<4xf32>, i32, !p) -> ()
    %208 = "spirv.ConvertFToS"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (f32) -> i32
    %209 = "spirv.ConvertFToU"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (f32) -> i32
    %210 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (f64) -> f16
    %211 = "spirv.ConvertSToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (i32) -> f16
    %212 = "spirv.ConvertUToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (i32) -> f16
    %213 = "spirv.FConvert"(%d) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (f64) -> f32
    %214 = "spirv.ConvertSToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (i32) -> f32
    %215 = "spirv.ConvertUToF"(%i) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (i32) -> f32
    "spirv.CL.vstore_half_r"(%x, %i, %p) {mode = #spirv.fp_rounding_mode<RTN>} : (f32, i32, !p) -> ()
    "spirv.CL.vstore_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTN>} : (vector<4xf32>, i32, !p) -> ()
    "spirv.CL.vstorea_halfn_r"(%v, %i, %p) {mode = #spirv.fp_rounding_mode<RTN>} : (vector<4xf32>, i32, !p) -> ()
    %219 = "spirv.CL.vloadn"(%i, %p) {n = 4 : i32} : (i32, !p) -> vector<4xf32>
    %220 = "spirv.CL.vload_halfn"(%i, %p) {n = 4 : i32} : (i32, !p) -> vector<4xf32>
    %221 = "spirv.CL.vloada_halfn"(%i, %p) {n = 4 : i32} : (i32, !p) -> vector<4xf32>
    %222 = "spirv.CL.vload_half"(%i, %p) : (i32, !p) -> f32
    "spirv.CL.vstore_half"(%x, %i, %p) : (f32, i32, !p) -> ()
    "spirv.CL.vstoren"(%v, %i, %p) : (vector<4xf32>, i32, !p) -> ()
    "spirv.CL.vstore_halfn"(%v, %i, %p) : (vector<4xf32>, i32, !p) -> ()
    "spirv.CL.vstorea_halfn"(%v, %i, %p) : (vector<4xf32>, i32, !p) -> ()
    "spirv.CL.prefetch"(%p, %i) : (!p, i32) -> ()
    %228 = "spirv.AtomicCompareExchangeWeak"(%p, %i, %i) {memory_scope = #spirv.scope<Workgroup>, equal_semantics = #spirv.memory_semantics<None>, unequal_semantics = #spirv.memory_semantics<None>} : (!p, i32, i32) -> i32
    %229 = "spirv.GroupAsyncCopy"(%t, %p, %i, %i, %e) {execution_scope = #spirv.scope<Workgroup>} : (!local, !p, i32, i32, !spirv.event) -> !spirv.event
    "spirv.GroupWaitEvents"(%i, %p) {execution_scope = #spirv.scope<Workgroup>} : (i32, !p) -> ()
    %231 = "spirv.FunctionCall"(%p) {callee = @_Z10atomic_incPi} : (!p) -> i32
    %232 = "spirv.FunctionCall"(%p) {callee = @_Z10atomic_decPi} : (!p) -> i32
    %233 = "spirv.FunctionCall"(%p, %i) {callee = @_Z8atom_addPii} : (!p, i32) -> i32
    %234 = "spirv.FunctionCall"(%p, %i) {callee = @_Z8atom_subPii} : (!p, i32) -> i32
    %235 = "spirv.FunctionCall"(%p, %i) {callee = @_Z8atom_andPii} : (!p, i32) -> i32
    %236 = "spirv.FunctionCall"(%p, %i) {callee = @_Z7atom_orPii} : (!p, i32) -> i32
    %237 = "spirv.FunctionCall"(%p, %i) {callee = @_Z8atom_xorPii} : (!p, i32) -> i32
    %238 = "spirv.FunctionCall"(%p, %i) {callee = @_Z8atom_minPii} : (!p, i32) -> i32
    %239 = "spirv.FunctionCall"(%p, %i) {callee = @_Z8atom_maxPii} : (!p, i32) -> i32
    %240 = "spirv.FunctionCall"(%p, %x) {callee = @_Z11atomic_xchgPff} : (!p, f32) -> f32
    %241 = "spirv.FunctionCall"(%p, %i, %i) {callee = @_Z14atomic_cmpxchgPiii} : (!p, i32, i32) -> i32
    "spirv.FunctionCall"(%i) {callee = @_Z9mem_fencej} : (i32) -> ()
    "spirv.FunctionCall"(%i) {callee = @_Z14read_mem_fencej} : (i32) -> ()
    "spirv.FunctionCall"(%i) {callee = @_Z15write_mem_fencej} : (i32) -> ()
    %245 = "spirv.FunctionCall"(%l) {callee = @_Z18convert_double_rtzl} : (i64) -> f64
    %246 = "spirv.FunctionCall"(%in, %at) {callee = @_Z11read_imageh1} : (!in, vector<2xi32>) -> vector<4xf16>
    %247 = "spirv.FunctionCall"(%in, %sampler, %at) {callee = @_Z11read_imageh2} : (!in, !spirv.sampler, vector<2xi32>) -> vector<4xf16>
    "spirv.FunctionCall"(%out, %at, %g) {callee = @_Z12write_imageh} : (!out, vector<2xi32>, vector<4xf16>) -> ()
    spirv.Return
  }
}
