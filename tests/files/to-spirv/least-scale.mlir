// RUN: spirula-opt %s --convert-arith-to-spirv --canonicalize --run exponent --args 0x00400000 | FileCheck %s --check-prefix=LEAST
// RUN: spirula-opt %s --convert-arith-to-spirv --canonicalize --run exponent --args 0x005fffff | FileCheck %s --check-prefix=LEAST
// RUN: spirula-opt %s --convert-arith-to-spirv --canonicalize --run exponent --args 0x00600000 | FileCheck %s --check-prefix=NEXT

// The least f8E8M0FNU is subnormal as an f32, and the tie with the next lies at one and a half times it.
// LEAST: {{^}}0 : i8
// NEXT:  {{^}}1 : i8
func.func @exponent(%x: f32) -> i8 {
  %scale = arith.truncf %x : f32 to f8E8M0FNU
  %bits = arith.bitcast %scale : f8E8M0FNU to i8
  return %bits : i8
}
