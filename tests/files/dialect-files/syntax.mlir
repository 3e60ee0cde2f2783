// The declared types, attributes and ops print as they are read, from their custom and from their generic form.
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s | FileCheck %s
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --mlir-print-op-generic | spirula-opt --dialect %S/Inputs/sig.dialect | FileCheck %s

// CHECK-LABEL: sig.stage private @all(%arg0: f32, %arg1: i8, %arg2: !sig.buf<2 x f32>) -> (i16, !sig.buf<4 x f32>) {
sig.stage private @all(%x: f32, %n: i8, %b: !sig.buf<2 x f32>) -> (i16, !sig.buf<4 x f32>) {
  // CHECK-NEXT: %0 = sig.make %arg0, %arg0 : f32
  %z = sig.make %x, %x : f32
  // CHECK-NEXT: %1 = sig.take <imaginary> %0 : !sig.cplx<f32>
  %im = sig.take <imaginary> %z : !sig.cplx<f32>
  // CHECK-NEXT: %2 = sig.widening_mul %arg1, %arg1 : i8
  %wide = sig.widening_mul %n, %n <none> : i8
  // CHECK-NEXT: %3 = sig.widening_mul %arg1, %arg1 <hot|cold> : i8
  %hinted = sig.widening_mul %n, %n <cold|hot> : i8
  // CHECK-NEXT: %4 = sig.concat %arg2, %arg2 : !sig.buf<2 x f32>, !sig.buf<2 x f32>
  %long = sig.concat %b, %b : !sig.buf<2 x f32>, !sig.buf<2 x f32>
  // CHECK-NEXT: %5 = sig.roll %4 <-3> : !sig.buf<4 x f32>
  %rolled = sig.roll %long <-3> : !sig.buf<4 x f32>
  // CHECK-NEXT: sig.return %2, %5 : i16, !sig.buf<4 x f32>
  sig.return %wide, %rolled : i16, !sig.buf<4 x f32>
}
