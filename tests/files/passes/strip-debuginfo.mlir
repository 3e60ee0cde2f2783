// RUN: spirula-opt %s --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --implicit-check-not=secret

// CHECK: func.func @located(%arg0: i32 loc(unknown))
// CHECK:   spirv.IAdd %arg0, %arg0 {no_signed_wrap} : i32 loc(unknown)
func.func @located(%x: i32 loc("secret":1:1)) -> i32 {
  %0 = spirv.IAdd %x, %x {no_signed_wrap, spirv.name = "secret"} : i32 loc("secret":2:3)
  return %0 : i32
} loc("secret":0:0)
