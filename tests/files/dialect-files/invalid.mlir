// What a dialect file declares is verified.
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --split-input-file --verify-diagnostics

func.func @f(%v: f32) -> i32 {
  // expected-error @below {{calls @nowhere, which is no function of the module}}
  %r = sig.apply @nowhere(%v) : (f32) -> i32
  return %r : i32
}

// -----

sig.stage @id(%x: f32) -> f32 { sig.return %x : f32 }
func.func @f() -> i32 {
  // expected-error @below {{has 0 operands, but the callee needs 1}}
  %r = sig.apply @id() : () -> i32
  return %r : i32
}

// -----

// expected-error @below {{operand #0 must be 'i64' for the function's signature, but got 'f32'}}
sig.stage @bad(%x: f32) -> i64 { sig.return %x : f32 }

// -----

func.func @f(%a: !sig.buf<2 x f32>) {
  // expected-error @below {{result #0 must be '!sig.buf<4 x f32>', but got '!sig.buf<99 x i8>'}}
  %r = "sig.concat"(%a, %a) : (!sig.buf<2 x f32>, !sig.buf<2 x f32>) -> !sig.buf<99 x i8>
  return
}

// -----

func.func @f(%a: !sig.buf<2 x f32>, %b: !sig.buf<2 x i8>) {
  // expected-error @below {{operand #1 must be !sig.buf whose parameter #1 is 'f32'}}
  %r = sig.concat %a, %b : !sig.buf<2 x f32>, !sig.buf<2 x i8>
  return
}

// -----

// expected-error @below {{invalid '!sig.buf<-5 x f32>': its length is negative}}
func.func private @f(!sig.buf<-5 x f32>)

// -----

// expected-error @below {{'element' must be floating-point, but got 'memref<?xi1>'}}
func.func private @f(!sig.cplx<memref<?xi1>>)

// -----

func.func @f(%x: i32) {
  // expected-error @below {{operand #0 must be an integer of at most 16 bits, but got 'i32'}}
  %r = sig.widening_mul %x, %x : i32
  return
}

// -----

func.func @f(%x: !sig.buf<8 x f32>) {
  // expected-error @below {{result #0 must be !sig.buf of the length of operand #0}}
  %a = sig.map %x : !sig.buf<8 x f32> -> !sig.buf<7 x f32> { ^bb0(%e: f32): sig.yield %e : f32 }
  return
}

// -----

func.func @f(%x: !sig.buf<8 x f32>) {
  // expected-error @below {{needs a body that takes one element}}
  %a = sig.map %x : !sig.buf<8 x f32> -> !sig.buf<8 x i32> { ^bb0(%e: i32): sig.yield %e : i32 }
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{failed to verify that `signed(count) >= 0`}}
  %r = sig.repeat -1 from %x : i32 { ^bb0(%v: i32): sig.yield %v : i32 }
  return
}

// -----

func.func @f(%x: i32, %y: f32) {
  %r = sig.repeat 2 from %x : i32 {
  ^bb0(%v: i32):
    // expected-error @below {{passes 'f32' to 'i32' in the region 'body'}}
    sig.yield %y : f32
  }
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{passes 0 values to the results of 'sig.choose', where 1 are taken}}
  %r = sig.choose %c : i32 { sig.yield %x : i32 } or { sig.yield }
  return
}

// -----

// expected-error @below {{attribute 'value' is no value of type '!sig.cplx<f32>'}}
%z = sig.constant [1.0 : f32, 2.0 : f64] : !sig.cplx<f32>

// -----

func.func @f() {
  // expected-error @below {{expects parent op 'sig.stage'}}
  sig.return
}
