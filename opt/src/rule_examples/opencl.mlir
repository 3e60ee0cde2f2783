// Functions on which the rules that lower OpenCL's memory functions and conversions are sampled.
// `@F.meaning` says what the import `@F` does, after the OpenCL C specification.

!half = !spirv.ptr<f16, Function>
!float = !spirv.ptr<f32, Function>
!int = !spirv.ptr<i32, Function>

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Float16, Float64, Int16, Vector16], []> {
  spirv.func @runs(%all: vector<8xf32>, %v: vector<3xf32>) -> !spirv.struct<(vector<3xf32>, vector<8xf32>)> "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %memory = spirv.Variable init(%all) : !spirv.ptr<vector<8xf32>, Function>
    %p = spirv.AccessChain %memory[%one] : !spirv.ptr<vector<8xf32>, Function>, i32 -> !float
    %read = "spirv.CL.vloadn"(%one, %p) {n = 3 : i32} : (i32, !float) -> vector<3xf32>
    "spirv.CL.vstoren"(%v, %one, %p) : (vector<3xf32>, i32, !float) -> ()
    %after = spirv.Load "Function" %memory : vector<8xf32>
    %both = spirv.CompositeConstruct %read, %after : (vector<3xf32>, vector<8xf32>) -> !spirv.struct<(vector<3xf32>, vector<8xf32>)>
    spirv.ReturnValue %both : !spirv.struct<(vector<3xf32>, vector<8xf32>)>
  }

  spirv.func @load_halves(%all: vector<16xf16>) -> !spirv.struct<(f32, vector<3xf32>, vector<3xf32>)> "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %memory = spirv.Variable init(%all) : !spirv.ptr<vector<16xf16>, Function>
    %p = spirv.AccessChain %memory[%zero] : !spirv.ptr<vector<16xf16>, Function>, i32 -> !half
    %a = "spirv.CL.vload_half"(%one, %p) : (i32, !half) -> f32
    %b = "spirv.CL.vload_halfn"(%one, %p) {n = 3 : i32} : (i32, !half) -> vector<3xf32>
    %c = "spirv.CL.vloada_halfn"(%one, %p) {n = 3 : i32} : (i32, !half) -> vector<3xf32>
    %read = spirv.CompositeConstruct %a, %b, %c : (f32, vector<3xf32>, vector<3xf32>) -> !spirv.struct<(f32, vector<3xf32>, vector<3xf32>)>
    spirv.ReturnValue %read : !spirv.struct<(f32, vector<3xf32>, vector<3xf32>)>
  }

  spirv.func @store_halves(%all: vector<16xf16>, %x: f32, %v: vector<3xf32>) -> vector<16xf16> "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %memory = spirv.Variable init(%all) : !spirv.ptr<vector<16xf16>, Function>
    %p = spirv.AccessChain %memory[%zero] : !spirv.ptr<vector<16xf16>, Function>, i32 -> !half
    %two = spirv.Constant 2 : i32
    "spirv.CL.vstore_half"(%x, %one, %p) : (f32, i32, !half) -> ()
    "spirv.CL.vstore_halfn"(%v, %one, %p) : (vector<3xf32>, i32, !half) -> ()
    "spirv.CL.vstorea_halfn"(%v, %two, %p) : (vector<3xf32>, i32, !half) -> ()
    %after = spirv.Load "Function" %memory : vector<16xf16>
    spirv.ReturnValue %after : vector<16xf16>
  }

  spirv.func @store_halves_rte(%all: vector<16xf16>, %x: f32, %v: vector<3xf32>) -> vector<16xf16> "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %memory = spirv.Variable init(%all) : !spirv.ptr<vector<16xf16>, Function>
    %p = spirv.AccessChain %memory[%zero] : !spirv.ptr<vector<16xf16>, Function>, i32 -> !half
    %two = spirv.Constant 2 : i32
    "spirv.CL.vstore_half_r"(%x, %one, %p) {mode = #spirv.fp_rounding_mode<RTE>} : (f32, i32, !half) -> ()
    "spirv.CL.vstore_halfn_r"(%v, %one, %p) {mode = #spirv.fp_rounding_mode<RTE>} : (vector<3xf32>, i32, !half) -> ()
    "spirv.CL.vstorea_halfn_r"(%v, %two, %p) {mode = #spirv.fp_rounding_mode<RTE>} : (vector<3xf32>, i32, !half) -> ()
    %after = spirv.Load "Function" %memory : vector<16xf16>
    spirv.ReturnValue %after : vector<16xf16>
  }

  spirv.func @store_halves_rtz(%all: vector<16xf16>, %x: f32, %v: vector<3xf32>) -> vector<16xf16> "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %memory = spirv.Variable init(%all) : !spirv.ptr<vector<16xf16>, Function>
    %p = spirv.AccessChain %memory[%zero] : !spirv.ptr<vector<16xf16>, Function>, i32 -> !half
    %two = spirv.Constant 2 : i32
    "spirv.CL.vstore_half_r"(%x, %one, %p) {mode = #spirv.fp_rounding_mode<RTZ>} : (f32, i32, !half) -> ()
    "spirv.CL.vstore_halfn_r"(%v, %one, %p) {mode = #spirv.fp_rounding_mode<RTZ>} : (vector<3xf32>, i32, !half) -> ()
    "spirv.CL.vstorea_halfn_r"(%v, %two, %p) {mode = #spirv.fp_rounding_mode<RTZ>} : (vector<3xf32>, i32, !half) -> ()
    %after = spirv.Load "Function" %memory : vector<16xf16>
    spirv.ReturnValue %after : vector<16xf16>
  }

  spirv.func @store_halves_rtp(%all: vector<16xf16>, %x: f32, %v: vector<3xf32>) -> vector<16xf16> "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %memory = spirv.Variable init(%all) : !spirv.ptr<vector<16xf16>, Function>
    %p = spirv.AccessChain %memory[%zero] : !spirv.ptr<vector<16xf16>, Function>, i32 -> !half
    %two = spirv.Constant 2 : i32
    "spirv.CL.vstore_half_r"(%x, %one, %p) {mode = #spirv.fp_rounding_mode<RTP>} : (f32, i32, !half) -> ()
    "spirv.CL.vstore_halfn_r"(%v, %one, %p) {mode = #spirv.fp_rounding_mode<RTP>} : (vector<3xf32>, i32, !half) -> ()
    "spirv.CL.vstorea_halfn_r"(%v, %two, %p) {mode = #spirv.fp_rounding_mode<RTP>} : (vector<3xf32>, i32, !half) -> ()
    %after = spirv.Load "Function" %memory : vector<16xf16>
    spirv.ReturnValue %after : vector<16xf16>
  }

  spirv.func @store_halves_rtn(%all: vector<16xf16>, %x: f32, %v: vector<3xf32>) -> vector<16xf16> "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %memory = spirv.Variable init(%all) : !spirv.ptr<vector<16xf16>, Function>
    %p = spirv.AccessChain %memory[%zero] : !spirv.ptr<vector<16xf16>, Function>, i32 -> !half
    %two = spirv.Constant 2 : i32
    "spirv.CL.vstore_half_r"(%x, %one, %p) {mode = #spirv.fp_rounding_mode<RTN>} : (f32, i32, !half) -> ()
    "spirv.CL.vstore_halfn_r"(%v, %one, %p) {mode = #spirv.fp_rounding_mode<RTN>} : (vector<3xf32>, i32, !half) -> ()
    "spirv.CL.vstorea_halfn_r"(%v, %two, %p) {mode = #spirv.fp_rounding_mode<RTN>} : (vector<3xf32>, i32, !half) -> ()
    %after = spirv.Load "Function" %memory : vector<16xf16>
    spirv.ReturnValue %after : vector<16xf16>
  }

  spirv.func @fract(%x: f32) -> !spirv.struct<(f32, f32)> "None" {
    %p = spirv.Variable : !float
    %given = "spirv.CL.fract"(%x, %p) : (f32, !float) -> f32
    %stored = spirv.Load "Function" %p : f32
    %both = spirv.CompositeConstruct %given, %stored : (f32, f32) -> !spirv.struct<(f32, f32)>
    spirv.ReturnValue %both : !spirv.struct<(f32, f32)>
  }

  spirv.func @modf(%x: f32) -> !spirv.struct<(f32, f32)> "None" {
    %p = spirv.Variable : !float
    %given = "spirv.CL.modf"(%x, %p) : (f32, !float) -> f32
    %stored = spirv.Load "Function" %p : f32
    %both = spirv.CompositeConstruct %given, %stored : (f32, f32) -> !spirv.struct<(f32, f32)>
    spirv.ReturnValue %both : !spirv.struct<(f32, f32)>
  }

  spirv.func @sincos(%x: f32) -> !spirv.struct<(f32, f32)> "None" {
    %p = spirv.Variable : !float
    %given = "spirv.CL.sincos"(%x, %p) : (f32, !float) -> f32
    %stored = spirv.Load "Function" %p : f32
    %both = spirv.CompositeConstruct %given, %stored : (f32, f32) -> !spirv.struct<(f32, f32)>
    spirv.ReturnValue %both : !spirv.struct<(f32, f32)>
  }

  spirv.func @frexp(%x: f32) -> !spirv.struct<(f32, i32)> "None" {
    %p = spirv.Variable : !int
    %given = "spirv.CL.frexp"(%x, %p) : (f32, !int) -> f32
    %stored = spirv.Load "Function" %p : i32
    %both = spirv.CompositeConstruct %given, %stored : (f32, i32) -> !spirv.struct<(f32, i32)>
    spirv.ReturnValue %both : !spirv.struct<(f32, i32)>
  }

  spirv.func @lgamma_r(%x: f32) -> !spirv.struct<(f32, i32)> "None" {
    %p = spirv.Variable : !int
    %given = "spirv.CL.lgamma_r"(%x, %p) : (f32, !int) -> f32
    %stored = spirv.Load "Function" %p : i32
    %both = spirv.CompositeConstruct %given, %stored : (f32, i32) -> !spirv.struct<(f32, i32)>
    spirv.ReturnValue %both : !spirv.struct<(f32, i32)>
  }

  spirv.func @remquo(%x: f32, %y: f32) -> !spirv.struct<(f32, i32)> "None" {
    %p = spirv.Variable : !int
    %given = "spirv.CL.remquo"(%x, %y, %p) : (f32, f32, !int) -> f32
    %stored = spirv.Load "Function" %p : i32
    %both = spirv.CompositeConstruct %given, %stored : (f32, i32) -> !spirv.struct<(f32, i32)>
    spirv.ReturnValue %both : !spirv.struct<(f32, i32)>
  }

  spirv.func @rounded(%x: f32) -> vector<8xi32> "None" {
    %0 = "spirv.ConvertFToS"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (f32) -> i32
    %1 = "spirv.ConvertFToS"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (f32) -> i32
    %2 = "spirv.ConvertFToS"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (f32) -> i32
    %3 = "spirv.ConvertFToS"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (f32) -> i32
    %4 = "spirv.ConvertFToU"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTE>} : (f32) -> i32
    %5 = "spirv.ConvertFToU"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : (f32) -> i32
    %6 = "spirv.ConvertFToU"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>} : (f32) -> i32
    %7 = "spirv.ConvertFToU"(%x) {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : (f32) -> i32
    %all = spirv.CompositeConstruct %0, %1, %2, %3, %4, %5, %6, %7 : (i32, i32, i32, i32, i32, i32, i32, i32) -> vector<8xi32>
    spirv.ReturnValue %all : vector<8xi32>
  }

  spirv.func @to_same_type(%x: f32, %n: i32) -> !spirv.struct<(f32, i32)> "None" {
    %same = "spirv.FConvert"(%x) : (f32) -> f32
    %0 = "spirv.UConvert"(%n) : (i32) -> i32
    %1 = "spirv.SConvert"(%0) : (i32) -> i32
    %both = spirv.CompositeConstruct %same, %1 : (f32, i32) -> !spirv.struct<(f32, i32)>
    spirv.ReturnValue %both : !spirv.struct<(f32, i32)>
  }

  spirv.func @scaled(%x: f32, %n: i8) -> f32 "None" {
    %power = spirv.SConvert %n : i8 to i32
    %0 = "spirv.CL.ldexp"(%x, %power) : (f32, i32) -> f32
    spirv.ReturnValue %0 : f32
  }

  spirv.func @fast(%x: f32, %y: f32) -> f32 "None" {
    %0 = "spirv.CL.fma"(%x, %y, %x) {fp_fast_math_mode = #spirv.fastmath_mode<Fast>} : (f32, f32, f32) -> f32
    spirv.ReturnValue %0 : f32
  }

  spirv.func @shuffles(%a: vector<4xi32>, %b: vector<4xi32>, %mask: vector<2xi32>) -> vector<4xi32> "None" {
    %0 = "spirv.CL.shuffle"(%a, %mask) : (vector<4xi32>, vector<2xi32>) -> vector<2xi32>
    %1 = "spirv.CL.shuffle2"(%a, %b, %mask) : (vector<4xi32>, vector<4xi32>, vector<2xi32>) -> vector<2xi32>
    %both = spirv.CompositeConstruct %0, %1 : (vector<2xi32>, vector<2xi32>) -> vector<4xi32>
    spirv.ReturnValue %both : vector<4xi32>
  }

  spirv.func @joined(%high: i16, %low: i16) -> i32 "None" {
    %0 = "spirv.CL.u_upsample"(%high, %low) : (i16, i16) -> i32
    %1 = "spirv.CL.s_upsample"(%low, %high) : (i16, i16) -> i32
    %both = spirv.BitwiseXor %0, %1 : i32
    spirv.ReturnValue %both : i32
  }

  spirv.func @_Z16convert_half_rtzf(f32) -> f16 "None"
  spirv.func @_Z16convert_half_rtzf.meaning(%x: f32) -> f16 "None" {
    %0 = spirv.FConvert %x {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to f16
    spirv.ReturnValue %0 : f16
  }

  spirv.func @called_conversion(%x: f32) -> f16 "None" {
    %0 = spirv.FunctionCall @_Z16convert_half_rtzf(%x) : (f32) -> f16
    spirv.ReturnValue %0 : f16
  }

  spirv.func @_Z10atomic_incPVi(!int) -> i32 "None"
  spirv.func @_Z10atomic_incPVi.meaning(%p: !int) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %one = spirv.Constant 1 : i32
    %new = spirv.IAdd %old, %one : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z10atomic_decPVi(!int) -> i32 "None"
  spirv.func @_Z10atomic_decPVi.meaning(%p: !int) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %one = spirv.Constant 1 : i32
    %new = spirv.ISub %old, %one : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z10atomic_addPVii(!int, i32) -> i32 "None"
  spirv.func @_Z10atomic_addPVii.meaning(%p: !int, %x: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %new = spirv.IAdd %old, %x : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z10atomic_subPVii(!int, i32) -> i32 "None"
  spirv.func @_Z10atomic_subPVii.meaning(%p: !int, %x: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %new = spirv.ISub %old, %x : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z10atomic_andPVii(!int, i32) -> i32 "None"
  spirv.func @_Z10atomic_andPVii.meaning(%p: !int, %x: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %new = spirv.BitwiseAnd %old, %x : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z9atomic_orPVii(!int, i32) -> i32 "None"
  spirv.func @_Z9atomic_orPVii.meaning(%p: !int, %x: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %new = spirv.BitwiseOr %old, %x : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z10atomic_xorPVii(!int, i32) -> i32 "None"
  spirv.func @_Z10atomic_xorPVii.meaning(%p: !int, %x: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %new = spirv.BitwiseXor %old, %x : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z10atomic_minPVii(!int, i32) -> i32 "None"
  spirv.func @_Z10atomic_minPVii.meaning(%p: !int, %x: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %new = spirv.GL.SMin %old, %x : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z10atomic_minPVjj(!int, i32) -> i32 "None"
  spirv.func @_Z10atomic_minPVjj.meaning(%p: !int, %x: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %new = spirv.GL.UMin %old, %x : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z10atomic_maxPVii(!int, i32) -> i32 "None"
  spirv.func @_Z10atomic_maxPVii.meaning(%p: !int, %x: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %new = spirv.GL.SMax %old, %x : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z10atomic_maxPVjj(!int, i32) -> i32 "None"
  spirv.func @_Z10atomic_maxPVjj.meaning(%p: !int, %x: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %new = spirv.GL.UMax %old, %x : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z11atomic_xchgPVii(!int, i32) -> i32 "None"
  spirv.func @_Z11atomic_xchgPVii.meaning(%p: !int, %x: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    spirv.Store "Function" %p, %x : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z14atomic_cmpxchgPViii(!int, i32, i32) -> i32 "None"
  spirv.func @_Z14atomic_cmpxchgPViii.meaning(%p: !int, %x: i32, %y: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %is_expected = spirv.IEqual %old, %x : i32
    %new = spirv.Select %is_expected, %y, %old : i1, i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @atomic_arithmetic(%start: i32, %x: i32, %y: i32) -> !spirv.array<8 x i32> "None" {
    %p = spirv.Variable init(%start) : !int
    %0 = spirv.FunctionCall @_Z10atomic_incPVi(%p) : (!int) -> i32
    %1 = spirv.FunctionCall @_Z10atomic_decPVi(%p) : (!int) -> i32
    %2 = spirv.FunctionCall @_Z10atomic_addPVii(%p, %x) : (!int, i32) -> i32
    %3 = spirv.FunctionCall @_Z10atomic_subPVii(%p, %y) : (!int, i32) -> i32
    %4 = spirv.FunctionCall @_Z10atomic_andPVii(%p, %x) : (!int, i32) -> i32
    %5 = spirv.FunctionCall @_Z9atomic_orPVii(%p, %y) : (!int, i32) -> i32
    %6 = spirv.FunctionCall @_Z10atomic_xorPVii(%p, %x) : (!int, i32) -> i32
    %7 = spirv.Load "Function" %p : i32
    %all = spirv.CompositeConstruct %0, %1, %2, %3, %4, %5, %6, %7 : (i32, i32, i32, i32, i32, i32, i32, i32) -> !spirv.array<8 x i32>
    spirv.ReturnValue %all : !spirv.array<8 x i32>
  }

  spirv.func @atomic_choices(%start: i32, %x: i32, %y: i32) -> !spirv.array<7 x i32> "None" {
    %p = spirv.Variable init(%start) : !int
    %0 = spirv.FunctionCall @_Z10atomic_minPVii(%p, %x) : (!int, i32) -> i32
    %1 = spirv.FunctionCall @_Z10atomic_minPVjj(%p, %y) : (!int, i32) -> i32
    %2 = spirv.FunctionCall @_Z10atomic_maxPVii(%p, %x) : (!int, i32) -> i32
    %3 = spirv.FunctionCall @_Z10atomic_maxPVjj(%p, %y) : (!int, i32) -> i32
    %4 = spirv.FunctionCall @_Z11atomic_xchgPVii(%p, %x) : (!int, i32) -> i32
    %5 = spirv.FunctionCall @_Z14atomic_cmpxchgPViii(%p, %y, %x) : (!int, i32, i32) -> i32
    %6 = spirv.Load "Function" %p : i32
    %all = spirv.CompositeConstruct %0, %1, %2, %3, %4, %5, %6 : (i32, i32, i32, i32, i32, i32, i32) -> !spirv.array<7 x i32>
    spirv.ReturnValue %all : !spirv.array<7 x i32>
  }

  spirv.func @exchange_float(%start: f32, %x: f32) -> !spirv.struct<(f32, f32)> "None" {
    %p = spirv.Variable init(%start) : !float
    %old = spirv.AtomicExchange <Workgroup> <None> %p, %x : !float
    %new = spirv.Load "Function" %p : f32
    %both = spirv.CompositeConstruct %old, %new : (f32, f32) -> !spirv.struct<(f32, f32)>
    spirv.ReturnValue %both : !spirv.struct<(f32, f32)>
  }

  spirv.func @weak_exchange(%start: i32, %x: i32, %expected: i32) -> vector<2xi32> "None" {
    %p = spirv.Variable init(%start) : !int
    %old = spirv.AtomicCompareExchangeWeak <Workgroup> <None> <None> %p, %x, %expected : !int
    %new = spirv.Load "Function" %p : i32
    %both = spirv.CompositeConstruct %old, %new : (i32, i32) -> vector<2xi32>
    spirv.ReturnValue %both : vector<2xi32>
  }
}
