// RUN: spirula-opt %s --split-input-file --verify-diagnostics --spirv-legalize-types

spirv.module Logical GLSL450 {
  spirv.func @f(%p: !spirv.ptr<f32, Function>, %l: i64) "None" {
    // expected-error @below {{'spirv.Store' op cannot be repaired: cannot convert 'i64' to 'f32': their sizes differ}}
    spirv.Store "Function" %p, %l : (!spirv.ptr<f32, Function>, i64) -> ()
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f(%p: !spirv.ptr<f32, Function>) "None" {
    %q = spirv.Variable : !spirv.ptr<i32, Function>
    // expected-error @below {{a logical pointer cannot be cast}}
    spirv.FunctionCall @f(%q) : (!spirv.ptr<i32, Function>) -> ()
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f(%l: i64) "None" {
    // expected-error @below {{no type of SPIR-V holds 'i65', since it is wider than 64 bits}}
    %0 = spirv.UConvert %l : i64 to i65
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f(%n: i5) "None" {
    // expected-error @below {{what it computes depends on the width}}
    %0 = spirv.CL.rotate %n, %n : i5
    spirv.Return
  }
}

// -----

spirv.module Physical32 OpenCL {
  spirv.func @f(%p: !spirv.ptr<i8, CrossWorkgroup>) "None" {
    // expected-error @below {{the widened integer takes more memory}}
    %0 = spirv.Bitcast %p : !spirv.ptr<i8, CrossWorkgroup> to !spirv.ptr<i24, CrossWorkgroup>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f(%i: i32) "None" {
    // expected-error @below {{'spirv.FAdd' op operand #0 must be}}
    %0 = spirv.FAdd %i, %i : i32
    spirv.Return
  }
}
