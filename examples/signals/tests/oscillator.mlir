// A complex number goes through a call, a loop and a select, and gives the same before and after the lowering.

// RUN: spirula-opt --dialect %S/../sig.dialect %s --run main --args 1.0 1.0 | FileCheck %s --check-prefix=VALUE
// RUN: spirula-opt --dialect %S/../sig.dialect %s --rules %S/../lower.rules --run main --args 1.0 1.0 \
// RUN:   | FileCheck %s --check-prefix=VALUE
// RUN: spirula-opt --dialect %S/../sig.dialect %s --rules %S/../lower.rules | FileCheck %s --implicit-check-not=!sig.
// RUN: spirula-opt --dialect %S/../sig.dialect %s --inline --symbol-dce --rules %S/../lower.rules \
// RUN:   | FileCheck %s --check-prefix=INLINED --implicit-check-not=sig.apply

// (1 + i)^5 is -4 - 4i, and its conjugate is chosen.
// VALUE:      -4.000000e+00
// VALUE-NEXT: {{^}}4.000000e+00

// CHECK: sig.stage private @times(%{{.*}}: f32, %{{.*}}: f32, %{{.*}}: f32, %{{.*}}: f32) -> (f32, f32)
sig.stage private @times(%a: !sig.cplx<f32>, %b: !sig.cplx<f32>) -> !sig.cplx<f32> {
  %product = sig.mul %a, %b : !sig.cplx<f32>
  sig.return %product : !sig.cplx<f32>
}

// CHECK-LABEL: @main
// CHECK:         scf.for {{.*}} -> (f32, f32)
// CHECK:           sig.apply @times({{.*}}) : (f32, f32, f32, f32) -> (f32, f32)
// INLINED:       scf.for
// INLINED:         arith.mulf
sig.stage @main(%re: f32, %im: f32) -> (f32, f32) {
  %z = sig.make %re, %im : f32
  %turns = arith.constant 4 : index
  %power = sig.repeat %turns from %z : !sig.cplx<f32> {
  ^bb0(%so_far: !sig.cplx<f32>):
    %next = sig.apply @times(%so_far, %z) : (!sig.cplx<f32>, !sig.cplx<f32>) -> !sig.cplx<f32>
    sig.yield %next : !sig.cplx<f32>
  }
  %mirrored = sig.conj %power : !sig.cplx<f32>
  %is_diagonal = arith.cmpf oeq, %re, %im : f32
  %chosen = arith.select %is_diagonal, %mirrored, %power : !sig.cplx<f32>
  %p:2 = sig.parts %chosen : !sig.cplx<f32>
  sig.return %p#0, %p#1 : f32, f32
}
