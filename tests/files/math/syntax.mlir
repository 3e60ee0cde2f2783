// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out
// The expected output is that of mlir-opt 22.

func.func @all(%x: f32, %v: vector<2xf64>, %a: i32, %t: tensor<?xi8>) {
  %0 = math.absf %x : f32
  %1 = math.acos %v fastmath<afn> : vector<2xf64>
  %2 = math.acosh %x : f32
  %3 = math.asin %v fastmath<afn> : vector<2xf64>
  %4 = math.asinh %x : f32
  %5 = math.atan %v fastmath<afn> : vector<2xf64>
  %6 = math.atanh %x : f32
  %7 = math.cbrt %v fastmath<afn> : vector<2xf64>
  %8 = math.ceil %x : f32
  %9 = math.cos %v fastmath<afn> : vector<2xf64>
  %10 = math.cosh %x : f32
  %11 = math.erf %v fastmath<afn> : vector<2xf64>
  %12 = math.erfc %x : f32
  %13 = math.exp %v fastmath<afn> : vector<2xf64>
  %14 = math.exp2 %x : f32
  %15 = math.expm1 %v fastmath<afn> : vector<2xf64>
  %16 = math.floor %x : f32
  %17 = math.log %v fastmath<afn> : vector<2xf64>
  %18 = math.log10 %x : f32
  %19 = math.log1p %v fastmath<afn> : vector<2xf64>
  %20 = math.log2 %x : f32
  %21 = math.round %v fastmath<afn> : vector<2xf64>
  %22 = math.roundeven %x : f32
  %23 = math.rsqrt %v fastmath<afn> : vector<2xf64>
  %24 = math.sin %x : f32
  %25 = math.sinh %v fastmath<afn> : vector<2xf64>
  %26 = math.sqrt %x : f32
  %27 = math.tan %v fastmath<afn> : vector<2xf64>
  %28 = math.tanh %x : f32
  %29 = math.trunc %v fastmath<afn> : vector<2xf64>
  %30 = math.atan2 %x, %x : f32
  %31 = math.copysign %x, %x : f32
  %32 = math.powf %x, %x : f32
  %33 = math.absi %t : tensor<?xi8>
  %34 = math.ctlz %t : tensor<?xi8>
  %35 = math.cttz %t : tensor<?xi8>
  %36 = math.ctpop %t : tensor<?xi8>
  %37 = math.isfinite %v : vector<2xf64>
  %38 = math.isinf %v : vector<2xf64>
  %39 = math.isnormal %v : vector<2xf64>
  %40 = math.isnan %x {fastmath = #arith.fastmath<ninf>} : f32
  %41 = math.ipowi %a, %a : i32
  %42 = math.fpowi %x, %a fastmath<fast> : f32, i32
  %43 = math.fma %x, %x, %x fastmath<contract> {note} : f32
  %44 = math.clampf %x to [%x, %x] fastmath<nnan> : f32
  %s, %c = math.sincos %x fastmath<afn> : f32
  return
}
