// Maps fuse, and compute the same as written, fused, and lowered.

// RUN: spirula-opt --dialect %S/../sig.dialect %s --canonicalize | FileCheck %s
// RUN: spirula-opt --dialect %S/../sig.dialect %s --run energy --args 1.0 2.0 | FileCheck %s --check-prefix=VALUE
// RUN: spirula-opt --dialect %S/../sig.dialect %s --canonicalize --run energy --args 1.0 2.0 \
// RUN:   | FileCheck %s --check-prefix=VALUE
// RUN: spirula-opt --dialect %S/../sig.dialect %s --canonicalize --rules %S/../lower.rules --run energy --args 1.0 2.0 \
// RUN:   | FileCheck %s --check-prefix=VALUE
// RUN: spirula-opt --dialect %S/../sig.dialect %s --rules %S/../lower.rules --run energy --args 1.0 2.0 \
// RUN:   | FileCheck %s --check-prefix=VALUE

// Two samples of (1 + 2)^2, and one of (2 + 2)^2.
// VALUE: 3.400000e+01

// CHECK-LABEL: @energy
// CHECK:         sig.map
// CHECK:           arith.addf
// CHECK-NEXT:      arith.mulf
// CHECK-NOT:     sig.map
// CHECK:         sig.sum
func.func @energy(%low: f32, %high: f32) -> f32 {
  %start = sig.splat %low : !sig.buf<2 x f32>
  %end = sig.splat %high : !sig.buf<1 x f32>
  %signal = sig.concat %start, %end : !sig.buf<2 x f32>, !sig.buf<1 x f32>
  %raised = sig.map %signal : !sig.buf<3 x f32> {
  ^bb0(%x: f32):
    %y = arith.addf %x, %high : f32
    sig.yield %y : f32
  }
  %same = sig.map %raised : !sig.buf<3 x f32> {
  ^bb0(%x: f32):
    sig.yield %x : f32
  }
  %squared = sig.map %same : !sig.buf<3 x f32> {
  ^bb0(%x: f32):
    %y = arith.mulf %x, %x : f32
    sig.yield %y : f32
  }
  %energy = sig.sum %squared : !sig.buf<3 x f32>
  return %energy : f32
}

// CHECK-LABEL: @map_of_splat
// CHECK-NEXT:    %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
// CHECK-NEXT:    sig.splat %[[SQUARE]]
// CHECK-NEXT:    return
func.func @map_of_splat(%v: f32) -> !sig.buf<8 x f32> {
  %signal = sig.splat %v : !sig.buf<8 x f32>
  %squared = sig.map %signal : !sig.buf<8 x f32> {
  ^bb0(%x: f32):
    %y = arith.mulf %x, %x : f32
    sig.yield %y : f32
  }
  return %squared : !sig.buf<8 x f32>
}
