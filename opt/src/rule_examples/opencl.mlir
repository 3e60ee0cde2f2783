// Functions on which the rules that lower OpenCL's memory functions and conversions are sampled.
// `@F.meaning` says what the import `@F` does, after the OpenCL C specification.

!half = !spirv.ptr<f16, Function>
!float = !spirv.ptr<f32, Function>
!int = !spirv.ptr<i32, Function>

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Float16, Float64, Int8, Int16, Vector16], []> {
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

  spirv.func @_Z16atomic_fetch_subPVii(!int, i32) -> i32 "None"
  spirv.func @_Z16atomic_fetch_subPVii.meaning(%p: !int, %x: i32) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    %new = spirv.ISub %old, %x : i32
    spirv.Store "Function" %p, %new : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z11atomic_loadPVii(!int) -> i32 "None"
  spirv.func @_Z11atomic_loadPVii.meaning(%p: !int) -> i32 "None" {
    %old = spirv.Load "Function" %p : i32
    spirv.ReturnValue %old : i32
  }

  spirv.func @_Z12atomic_storePVii(!int, i32) "None"
  spirv.func @_Z12atomic_storePVii.meaning(%p: !int, %x: i32) "None" {
    spirv.Store "Function" %p, %x : i32
    spirv.Return
  }

  spirv.func @_Z30atomic_compare_exchange_strongPVii(!int, !int, i32) -> i1 "None"
  spirv.func @_Z30atomic_compare_exchange_strongPVii.meaning(%p: !int, %expected: !int, %x: i32) -> i1 "None" {
    %old = spirv.Load "Function" %p : i32
    %wanted = spirv.Load "Function" %expected : i32
    %is_wanted = spirv.IEqual %old, %wanted : i32
    %new = spirv.Select %is_wanted, %x, %old : i1, i32
    spirv.Store "Function" %p, %new : i32
    spirv.Store "Function" %expected, %old : i32
    spirv.ReturnValue %is_wanted : i1
  }

  spirv.func @atomics_of_c11(%start: i32, %x: i32, %y: i32) -> !spirv.struct<(i32, i32, i1, i32, i32)> "None" {
    %p = spirv.Variable : !int
    %expected = spirv.Variable init(%x) : !int
    spirv.FunctionCall @_Z12atomic_storePVii(%p, %start) : (!int, i32) -> ()
    %0 = spirv.FunctionCall @_Z16atomic_fetch_subPVii(%p, %y) : (!int, i32) -> i32
    %1 = spirv.FunctionCall @_Z11atomic_loadPVii(%p) : (!int) -> i32
    %2 = spirv.FunctionCall @_Z30atomic_compare_exchange_strongPVii(%p, %expected, %y) : (!int, !int, i32) -> i1
    %3 = spirv.Load "Function" %p : i32
    %4 = spirv.Load "Function" %expected : i32
    %all = spirv.CompositeConstruct %0, %1, %2, %3, %4 : (i32, i32, i1, i32, i32) -> !spirv.struct<(i32, i32, i1, i32, i32)>
    spirv.ReturnValue %all : !spirv.struct<(i32, i32, i1, i32, i32)>
  }

  spirv.func @_Z24atomic_flag_test_and_setPVii(!int) -> i1 "None"
  spirv.func @_Z24atomic_flag_test_and_setPVii.meaning(%p: !int) -> i1 "None" {
    %0 = "spirv.AtomicFlagTestAndSet"(%p) {memory_scope = #spirv.scope<Device>, semantics = #spirv.memory_semantics<None>} : (!int) -> i1
    spirv.ReturnValue %0 : i1
  }

  spirv.func @_Z17atomic_flag_clearPVii(!int) "None"
  spirv.func @_Z17atomic_flag_clearPVii.meaning(%p: !int) "None" {
    "spirv.AtomicFlagClear"(%p) {memory_scope = #spirv.scope<Device>, semantics = #spirv.memory_semantics<None>} : (!int) -> ()
    spirv.Return
  }

  spirv.func @flags(%start: i32) -> vector<4xi1> "None" {
    %p = spirv.Variable init(%start) : !int
    %0 = spirv.FunctionCall @_Z24atomic_flag_test_and_setPVii(%p) : (!int) -> i1
    spirv.FunctionCall @_Z17atomic_flag_clearPVii(%p) : (!int) -> ()
    %1 = "spirv.AtomicFlagTestAndSet"(%p) {memory_scope = #spirv.scope<Device>, semantics = #spirv.memory_semantics<None>} : (!int) -> i1
    %2 = spirv.FunctionCall @_Z24atomic_flag_test_and_setPVii(%p) : (!int) -> i1
    "spirv.AtomicFlagClear"(%p) {memory_scope = #spirv.scope<Device>, semantics = #spirv.memory_semantics<None>} : (!int) -> ()
    %3 = spirv.FunctionCall @_Z24atomic_flag_test_and_setPVii(%p) : (!int) -> i1
    %all = spirv.CompositeConstruct %0, %1, %2, %3 : (i1, i1, i1, i1) -> vector<4xi1>
    spirv.ReturnValue %all : vector<4xi1>
  }

  spirv.func @_Z3madPVii(f32, f32, f32) -> f32 "None"
  spirv.func @_Z3madPVii.meaning(%x: f32, %y: f32, %z: f32) -> f32 "None" {
    %0 = "spirv.CL.mad"(%x, %y, %z) : (f32, f32, f32) -> f32
    spirv.ReturnValue %0 : f32
  }

  spirv.func @called_mad(%x: f32, %y: f32, %z: f32) -> f32 "None" {
    %0 = spirv.FunctionCall @_Z3madPVii(%x, %y, %z) : (f32, f32, f32) -> f32
    spirv.ReturnValue %0 : f32
  }

  spirv.func @_Z14integer_dot_uuPVii(vector<4xi8>, vector<4xi8>) -> i32 "None"
  spirv.func @_Z14integer_dot_uuPVii.meaning(%a: vector<4xi8>, %b: vector<4xi8>) -> i32 "None" {
    %wide_a = spirv.UConvert %a : vector<4xi8> to vector<4xi32>
    %wide_b = spirv.UConvert %b : vector<4xi8> to vector<4xi32>
    %products = spirv.IMul %wide_a, %wide_b : vector<4xi32>
    %sum = spirv.FunctionCall @sum_of_lanes(%products) : (vector<4xi32>) -> i32
    spirv.ReturnValue %sum : i32
  }

  spirv.func @_Z14integer_dot_ssPVii(vector<4xi8>, vector<4xi8>) -> i32 "None"
  spirv.func @_Z14integer_dot_ssPVii.meaning(%a: vector<4xi8>, %b: vector<4xi8>) -> i32 "None" {
    %wide_a = spirv.SConvert %a : vector<4xi8> to vector<4xi32>
    %wide_b = spirv.SConvert %b : vector<4xi8> to vector<4xi32>
    %products = spirv.IMul %wide_a, %wide_b : vector<4xi32>
    %sum = spirv.FunctionCall @sum_of_lanes(%products) : (vector<4xi32>) -> i32
    spirv.ReturnValue %sum : i32
  }

  spirv.func @_Z14integer_dot_suPVii(vector<4xi8>, vector<4xi8>) -> i32 "None"
  spirv.func @_Z14integer_dot_suPVii.meaning(%a: vector<4xi8>, %b: vector<4xi8>) -> i32 "None" {
    %wide_a = spirv.SConvert %a : vector<4xi8> to vector<4xi32>
    %wide_b = spirv.UConvert %b : vector<4xi8> to vector<4xi32>
    %products = spirv.IMul %wide_a, %wide_b : vector<4xi32>
    %sum = spirv.FunctionCall @sum_of_lanes(%products) : (vector<4xi32>) -> i32
    spirv.ReturnValue %sum : i32
  }

  spirv.func @_Z14integer_dot_usPVii(vector<4xi8>, vector<4xi8>) -> i32 "None"
  spirv.func @_Z14integer_dot_usPVii.meaning(%a: vector<4xi8>, %b: vector<4xi8>) -> i32 "None" {
    %wide_a = spirv.UConvert %a : vector<4xi8> to vector<4xi32>
    %wide_b = spirv.SConvert %b : vector<4xi8> to vector<4xi32>
    %products = spirv.IMul %wide_a, %wide_b : vector<4xi32>
    %sum = spirv.FunctionCall @sum_of_lanes(%products) : (vector<4xi32>) -> i32
    spirv.ReturnValue %sum : i32
  }

  spirv.func @sum_of_lanes(%v: vector<4xi32>) -> i32 "None" {
    %0 = spirv.CompositeExtract %v[0 : i32] : vector<4xi32>
    %1 = spirv.CompositeExtract %v[1 : i32] : vector<4xi32>
    %2 = spirv.CompositeExtract %v[2 : i32] : vector<4xi32>
    %3 = spirv.CompositeExtract %v[3 : i32] : vector<4xi32>
    %low = spirv.IAdd %0, %1 : i32
    %high = spirv.IAdd %2, %3 : i32
    %sum = spirv.IAdd %low, %high : i32
    spirv.ReturnValue %sum : i32
  }

  spirv.func @dot_products(%a: vector<4xi8>, %b: vector<4xi8>) -> vector<4xi32> "None" {
    %0 = spirv.FunctionCall @_Z14integer_dot_uuPVii(%a, %b) : (vector<4xi8>, vector<4xi8>) -> i32
    %1 = spirv.FunctionCall @_Z14integer_dot_ssPVii(%a, %b) : (vector<4xi8>, vector<4xi8>) -> i32
    %2 = spirv.FunctionCall @_Z14integer_dot_suPVii(%a, %b) : (vector<4xi8>, vector<4xi8>) -> i32
    %3 = spirv.FunctionCall @_Z14integer_dot_usPVii(%a, %b) : (vector<4xi8>, vector<4xi8>) -> i32
    %all = spirv.CompositeConstruct %0, %1, %2, %3 : (i32, i32, i32, i32) -> vector<4xi32>
    spirv.ReturnValue %all : vector<4xi32>
  }

  spirv.func @short_products(%x: i16, %y: i16) -> i32 "None" {
    %a = spirv.SConvert %x : i16 to i32
    %b = spirv.SConvert %y : i16 to i32
    %0 = "spirv.CL.s_mul24"(%a, %b) : (i32, i32) -> i32
    spirv.ReturnValue %0 : i32
  }

  spirv.func @whole_powers(%x: f32, %few: i8) -> vector<2xf32> "None" {
    %three = spirv.Constant 3 : i32
    %n = spirv.SConvert %few : i8 to i32
    %0 = "spirv.CL.pown"(%x, %three) : (f32, i32) -> f32
    %1 = "spirv.CL.pown"(%x, %n) : (f32, i32) -> f32
    %both = spirv.CompositeConstruct %0, %1 : (f32, f32) -> vector<2xf32>
    spirv.ReturnValue %both : vector<2xf32>
  }
}
