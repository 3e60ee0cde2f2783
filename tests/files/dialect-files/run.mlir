// The interpreter runs declared ops by their meanings, their flow and their traits.
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --run power --args 1.0 1.0 | FileCheck %s --check-prefix=POWER
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --inline --canonicalize --run power --args 1.0 1.0 | FileCheck %s --check-prefix=POWER
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --rules %S/Inputs/lower.rules --run power --args 1.0 1.0 | FileCheck %s --check-prefix=LOWERED
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --run buffers --args 1 2 | FileCheck %s --check-prefix=BUFFERS
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --run choose --args true | FileCheck %s --check-prefix=YES
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --run choose --args false | FileCheck %s --check-prefix=NO
// RUN: spirula-opt --dialect %S/Inputs/sig.dialect %s --run times --args [1,2] [3,-4] | FileCheck %s --check-prefix=TIMES

// TIMES: [1.100000e+01, 2.000000e+00] : !sig.cplx<f32>
sig.stage @times(%a: !sig.cplx<f32>, %b: !sig.cplx<f32>) -> !sig.cplx<f32> {
  %p = sig.mul %a, %b : !sig.cplx<f32>
  sig.return %p : !sig.cplx<f32>
}

// (1 + i)^5
// POWER:      -4.000000e+00 : f32
// POWER-NEXT: [-4.000000e+00, -4.000000e+00] : !sig.cplx<f32>
// LOWERED-COUNT-3: -4.000000e+00 : f32
sig.stage @power(%re: f32, %im: f32) -> (f32, !sig.cplx<f32>) {
  %z = sig.make %re, %im : f32
  %r = sig.repeat 4 from %z : !sig.cplx<f32> {
  ^bb0(%acc: !sig.cplx<f32>):
    %next = sig.apply @times(%acc, %z) : (!sig.cplx<f32>, !sig.cplx<f32>) -> !sig.cplx<f32>
    sig.yield %next : !sig.cplx<f32>
  }
  %real = sig.take <real> %r : !sig.cplx<f32>
  sig.return %real, %r : f32, !sig.cplx<f32>
}

// BUFFERS: [4, 3, 3, 4, 4] : !sig.buf<5 x i32>
func.func @buffers(%a: i32, %b: i32) -> !sig.buf<5 x i32> {
  %as = sig.splat %a : !sig.buf<2 x i32>
  %bs = sig.splat %b : !sig.buf<3 x i32>
  %both = sig.concat %as, %bs : !sig.buf<2 x i32>, !sig.buf<3 x i32>
  %rolled = sig.roll %both <-1> : !sig.buf<5 x i32>
  %sums = sig.map %rolled : !sig.buf<5 x i32> -> !sig.buf<5 x i32> {
  ^bb0(%e: i32):
    %sum = arith.addi %e, %b : i32
    sig.yield %sum : i32
  }
  return %sums : !sig.buf<5 x i32>
}

// YES: 1 : i32
// NO:  2 : i32
func.func @choose(%c: i1) -> i32 {
  %r = sig.choose %c : i32 {
    %one = arith.constant 1 : i32
    sig.yield %one : i32
  } or {
    %two = arith.constant 2 : i32
    sig.yield %two : i32
  }
  return %r : i32
}
