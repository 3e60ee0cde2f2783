// RUN: spirula-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{'Funktion' is no StorageClass; the nearest is 'Function'}}
func.func private @f(!spirv.ptr<f32, Funktion>)

// -----

// expected-error @below {{expected ','}}
func.func private @f(!spirv.ptr<f32>)

// -----

// expected-error @below {{an array's length must be greater than 0}}
func.func private @f(!spirv.array<0 x f32>)

// -----

// expected-error @below {{expected a size}}
func.func private @f(!spirv.array<f32>)

// -----

// expected-error @below {{ArrayStride must be greater than zero}}
func.func private @f(!spirv.rtarray<f32, stride=0>)

// -----

// expected-error @below {{cannot use 'index' to compose SPIR-V types}}
func.func private @f(!spirv.struct<(index)>)

// -----

// expected-error @below {{a matrix must have 2, 3 or 4 columns}}
func.func private @f(!spirv.matrix<5 x vector<2xf32>>)

// -----

// expected-error @below {{not before its definition}}
func.func private @f(!spirv.struct<A>)

// -----

// expected-error @below {{the recursive struct 'A' was defined differently before}}
func.func private @f(!spirv.struct<A, (!spirv.ptr<!spirv.struct<A>, Generic>)>, !spirv.struct<A, (!spirv.ptr<!spirv.struct<A>, Function>)>)

// -----

// expected-error @below {{unknown version 'v1.7'}}
func.func private @f() attributes {a = #spirv.vce<v1.7, [], []>}

// -----

// expected-error @below {{unknown or repeated field 'size'}}
func.func private @f() attributes {a = #spirv.entry_point_abi<size = 1>}

// -----

// expected-error @below {{needs the field 'linkage_type'}}
func.func private @f() attributes {a = #spirv.linkage_attributes<linkage_name = "x">}

// -----

spirv.func @f(%v: vector<2xf32>) "None" {
  // expected-error @below {{index 2 is out of bounds for 'vector<2xf32>'}}
  %0 = spirv.CompositeExtract %v[2 : i32] : vector<2xf32>
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{cannot infer the type of 'value'}}
  %0 = spirv.AtomicIAdd <Device> <None> %i, %i : i32
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @below {{got 2 operands and 1 types}}
  %0 = spirv.IAdd %i, %i : (i32) -> i32
  spirv.Return
}

// -----

spirv.func @f(%i: i8) "None" {
  // expected-error @below {{the literal does not fit the selector}}
  spirv.Switch %i : i8, [default: ^end, 256: ^end]
^end:
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @below {{no instruction 'Sin' is known in "other"}}
  spirv.ExtInst "other" Sin()
  spirv.Return
}
