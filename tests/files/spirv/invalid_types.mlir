// RUN: spirula-opt %s --split-input-file --verify-diagnostics

spirv.func @f(%f: f32) "None" {
  // expected-error @below {{'spirv.IAdd' op operand #0 must be a scalar, vector or cooperative matrix of integer, but got 'f32'}}
  %0 = spirv.IAdd %f, %f : f32
  spirv.Return
}

// -----

spirv.func @f(%i: i32, %l: i64) "None" {
  // expected-error @below {{operand #1 must be a scalar or vector of integer with the width and component count of operand #0, 'i32', but got 'i64'}}
  %0 = spirv.IMul %i, %l : (i32, i64) -> i32
  spirv.Return
}

// -----

spirv.func @f(%v: vector<2xf32>) "None" {
  // expected-error @below {{with the component count of operand #0, 'vector<2xf32>', but got 'i1'}}
  %0 = spirv.FOrdEqual %v, %v : (vector<2xf32>, vector<2xf32>) -> i1
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{must have different widths}}
  %0 = spirv.SConvert %i : i32 to si32
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{cannot cast 32 bits to 64 bits}}
  %0 = spirv.Bitcast %i : i32 to f64
  spirv.Return
}

// -----

spirv.func @f(%d: f64) "None" {
  // expected-error @below {{at most 32-bit float}}
  %0 = spirv.GL.Sin %d : f64
  spirv.Return
}

// -----

spirv.func @f(%m: !spirv.matrix<2 x vector<3xf32>>, %v: vector<3xf32>) "None" {
  // expected-error @below {{cannot multiply 3x2 by 3x1}}
  %0 = spirv.MatrixTimesVector %m, %v : !spirv.matrix<2 x vector<3xf32>>, vector<3xf32> -> vector<3xf32>
  spirv.Return
}

// -----

spirv.func @f(%f: f32) "None" {
  // expected-error @below {{needs 3 constituents, but has 2}}
  %0 = spirv.CompositeConstruct %f, %f : (f32, f32) -> vector<3xf32>
  spirv.Return
}

// -----

spirv.func @f(%v: vector<2xf32>) "None" {
  // expected-error @below {{each index must name a component}}
  %0 = spirv.VectorShuffle [0 : i32, 4 : i32] %v, %v : vector<2xf32>, vector<2xf32> -> vector<2xf32>
  spirv.Return
}

// -----

spirv.func @f(%a: !spirv.array<2 x f32>) "None" {
  // expected-error @below {{but for decorations}}
  %0 = spirv.CopyLogical %a : !spirv.array<2 x f32> to !spirv.array<3 x f32>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{is not a constant of type}}
  %0 = spirv.Constant [1 : i32, 2 : i32] : !spirv.array<2 x f32>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{is not a constant of type}}
  %0 = spirv.Constant "text" : i32
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<f32, Function>, %i: i32) "None" {
  // expected-error @below {{operand #1 must be of the pointee type}}
  spirv.Store "Function" %p, %i : (!spirv.ptr<f32, Function>, i32) -> ()
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<f32, Function>) "None" {
  // expected-error @below {{needs an alignment}}
  %0 = spirv.Load "Function" %p ["Aligned"] : f32
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<!spirv.struct<(f32, i32)>, Function>, %i: i32) "None" {
  // expected-error @below {{indexes a struct, so it must be a constant}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(f32, i32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<!spirv.struct<(f32, i32)>, Function>) "None" {
  %i = spirv.Constant 1 : i32
  // expected-error @below {{result must be a pointer to 'i32'}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(f32, i32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  spirv.Return
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f(%t: !spirv.image<f32, Dim2D, NoDepth, Arrayed, SingleSampled, NeedSampler, Unknown>, %c: vector<2xi32>) "None" {
    // expected-error @below {{a coordinate of at least 3 components}}
    %0 = spirv.ImageFetch %t, %c : !spirv.image<f32, Dim2D, NoDepth, Arrayed, SingleSampled, NeedSampler, Unknown>, vector<2xi32> -> vector<4xf32>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f(%t: !spirv.image<f32, Dim2D, NoDepth, Arrayed, SingleSampled, NeedSampler, Unknown>, %c: vector<3xi32>) "None" {
    // expected-error @below {{image operands take 1 values, but got 0}}
    %0 = spirv.ImageFetch %t, %c ["Lod"] : !spirv.image<f32, Dim2D, NoDepth, Arrayed, SingleSampled, NeedSampler, Unknown>, vector<3xi32> -> vector<4xf32>
    spirv.Return
  }
}

// -----

spirv.func @f(%i: i32) -> f32 "None" {
  // expected-error @below {{operand #0 must be 'f32'}}
  spirv.ReturnValue %i : i32
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{has 0 operands, but the callee needs 1}}
  spirv.FunctionCall @f() : () -> ()
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{@g is not a symbol of the module}}
  %0 = spirv.mlir.addressof @g : !spirv.ptr<f32, Private>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{last block must be the merge block}}
  spirv.mlir.selection {
    spirv.Unreachable
  }
  spirv.Return
}

// -----

// expected-error @below {{storage class cannot be 'Function'}}
spirv.GlobalVariable @g : !spirv.ptr<f32, Function>

// -----

spirv.module Logical GLSL450 {
  spirv.func @f(%s: si32) "None" {
    // expected-error @below {{unsigned integer}}
    %0 = spirv.UDiv %s, %s : si32
    spirv.Return
  }
}

// -----

func.func @scalable(%x: f32, %v: vector<[4]xf32>) {
  // expected-error @below {{'vector<[4]xf32>' is no vector of SPIR-V}}
  %0 = spirv.CompositeInsert %x, %v[2 : i32] : f32 into vector<[4]xf32>
  return
}

// -----

// expected-error @below {{cannot use 'i0' to compose SPIR-V types}}
func.func private @no_bits(!spirv.ptr<i0, Private>)

// -----

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @cell : !spirv.ptr<f32, Private>
  spirv.func @f() "None" {
    // expected-error @below {{names a global variable; use spirv.mlir.addressof}}
    %0 = spirv.Constant @cell : !spirv.ptr<f32, Private>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f() "None" {
    // expected-error @below {{@missing is not a symbol of the module}}
    spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugScope(@missing)
    spirv.Return
  }
}

// -----

// expected-error @below {{cannot end in a terminator}}
spirv.module Logical GLSL450 {
  spirv.Return
}

// -----

func.func @header_with_argument() {
  // expected-error @below {{can have no arguments}}
  spirv.mlir.selection {
  ^header(%x: i32):
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f() "None" {
  ^entry:
    spirv.Branch ^header
  ^header:
    // expected-error @+1 {{entry block of its region}}
    spirv.LoopMerge ^done, ^entry
    spirv.Branch ^done
  ^done:
    spirv.Return
  }
}
