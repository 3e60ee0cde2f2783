// RUN: spirula-opt %s --split-input-file --verify-diagnostics

// spirv-val takes all of these.
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f>
spirv.module Logical GLSL450 {
  spirv.func @f(%i: i32, %s: si32, %b: i1, %image: !image, %uv: vector<2xf32>) "None" {
    %0 = spirv.SDiv %i, %s : (i32, si32) -> si32
    %1 = spirv.ULessThan %s, %i : (si32, i32) -> i1
    %2 = spirv.BitCount %s : (si32) -> i16
    %3 = spirv.ImageRead %image, %uv : !image, vector<2xf32> -> f32
    %4 = spirv.GroupNonUniformBallot <Subgroup> %b : vector<4xi64>
    spirv.Return
  }
}

// -----

// Outside a module MLIR's rules hold, which ignore signedness and nothing else.
func.func @f(%s: si32, %l: i64) {
  %0 = spirv.UDiv %s, %s : si32
  // expected-error @below {{operand #1 must be a scalar or vector of integer with the width}}
  %1 = spirv.UDiv %s, %l : (si32, i64) -> si32
  return
}
