// RUN: spirula-opt --dialect %S/../sig.dialect %s --split-input-file --verify-diagnostics

func.func @f(%x: !sig.buf<8 x f32>) {
  // expected-error @below {{needs a body that takes one sample}}
  %a = sig.map %x : !sig.buf<8 x f32> { ^bb0(%e: i32): sig.yield %e : i32 }
  return
}

// -----

// expected-error @below {{it needs a sample}}
func.func private @f(!sig.buf<0 x f32>)

// -----

func.func @f(%v: f32) {
  // expected-error @below {{calls @nowhere, which is no function}}
  sig.apply @nowhere(%v) : (f32) -> ()
  return
}
