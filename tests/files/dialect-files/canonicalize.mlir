// A dialect's rules join the passes, and its ops fold by their meanings.
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --canonicalize | FileCheck %s --check-prefixes=CHECK,GREEDY
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --saturate | FileCheck %s --check-prefixes=CHECK,SATURATED

// CHECK-LABEL: @rules(
// CHECK-NEXT:  return %arg0, %arg1
func.func @rules(%a: f32, %b: f32) -> (f32, f32) {
  %z = sig.make %a, %b : f32
  %once = sig.conj %z : !sig.cplx<f32>
  %twice = sig.conj %once : !sig.cplx<f32>
  %p:2 = sig.parts %twice : !sig.cplx<f32>
  return %p#0, %p#1 : f32, f32
}

// CHECK-LABEL: @folds_to_a_builtin_type(
// CHECK-NEXT:  %[[C:.*]] = arith.constant 2400 : i16
// CHECK-NEXT:  return %[[C]]
func.func @folds_to_a_builtin_type() -> i16 {
  %a = arith.constant 14 : i8
  %b = arith.constant 3 : i8
  %c = arith.constant 200 : i8
  %cleared = sig.clear %a, %b : i8
  %product = sig.widening_mul %cleared, %c : i8
  return %product : i16
}

// CHECK-LABEL: @folds_to_its_own_constant(
// CHECK-NEXT:  %[[C:.*]] = sig.constant [1.100000e+01 : f32, 2.000000e+00 : f32] : !sig.cplx<f32>
// CHECK-NEXT:  return %[[C]]
func.func @folds_to_its_own_constant() -> !sig.cplx<f32> {
  %a = sig.constant [1.0 : f32, 2.0 : f32] : !sig.cplx<f32>
  %b = sig.constant [3.0 : f32, 4.0 : f32] : !sig.cplx<f32>
  %conj = sig.conj %b : !sig.cplx<f32>
  %product = sig.mul %a, %conj : !sig.cplx<f32>
  return %product : !sig.cplx<f32>
}

// CHECK-LABEL: @regions_and_attributes(
// CHECK-NEXT:  %[[R:.*]] = sig.roll %arg0 <8>
// CHECK-NEXT:  return %[[R]]
func.func @regions_and_attributes(%x: !sig.buf<5 x f32>) -> !sig.buf<5 x f32> {
  %a = sig.roll %x <3> : !sig.buf<5 x f32>
  %b = sig.map %a : !sig.buf<5 x f32> -> !sig.buf<5 x f32> { ^bb0(%e: f32): sig.yield %e : f32 }
  %c = sig.roll %b <5> : !sig.buf<5 x f32>
  return %c : !sig.buf<5 x f32>
}

// CHECK-LABEL:    @only_saturation(
// GREEDY-NEXT:    sig.clear
// SATURATED-NEXT: %[[R:.*]] = arith.ori %arg{{.}}, %arg{{.}}
// SATURATED-NEXT: return %[[R]]
func.func @only_saturation(%x: i32, %y: i32) -> i32 {
  %cleared = sig.clear %x, %y : i32
  %r = arith.ori %cleared, %y : i32
  return %r : i32
}
