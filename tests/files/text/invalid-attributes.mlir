// Mistakes in types and attributes are errors at their place.
// RUN: spirula-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error@+1 {{integer constant out of range}}
"t.x"() {a = 256 : i8} : () -> ()

// -----

// expected-error@+1 {{integer constant out of range}}
"t.x"() {a = 128 : si8} : () -> ()

// -----

// expected-error@+1 {{negative integer literal not valid for unsigned}}
"t.x"() {a = -1 : ui8} : () -> ()

// -----

// expected-error@+1 {{add a trailing dot}}
"t.x"() {a = 1 : f32} : () -> ()

// -----

// expected-error@+1 {{floating point value not valid for specified type}}
"t.x"() {a = 1.0 : i32} : () -> ()

// -----

// expected-error@+1 {{hexadecimal float constant out of range}}
"t.x"() {a = 0x10000 : f16} : () -> ()

// -----

// expected-error@+1 {{unknown escape in string literal}}
"t.x"() {a = "\q"} : () -> ()

// -----

// expected-error@+1 {{duplicate key 'a'}}
"t.x"() {a = 1, a = 2} : () -> ()

// -----

// expected-error@+1 {{undefined symbol alias id 'nowhere'}}
"t.x"() {a = #nowhere} : () -> ()

// -----

// expected-error@+1 {{does not match type ([3])}}
"t.x"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> ()

// -----

// expected-error@+1 {{ranks are not consistent}}
"t.x"() {a = dense<[[1], 2]> : tensor<2x1xi8>} : () -> ()

// -----

// expected-error@+1 {{must have static shape}}
"t.x"() {a = dense<1> : tensor<?xi8>} : () -> ()

// -----

// expected-error@+1 {{hex data size is invalid}}
"t.x"() {a = dense<"0x010203"> : tensor<2xi8>} : () -> ()

// -----

// expected-error@+1 {{not contained within the value shape}}
"t.x"() {a = sparse<[[4]], [1]> : tensor<4xi8>} : () -> ()

// -----

// expected-error@+1 {{non-affine expression}}
"t.x"() {a = affine_map<(i, j) -> (i * j)>} : () -> ()

// -----

// expected-error@+1 {{use of undeclared identifier 'j'}}
"t.x"() {a = affine_map<(i) -> (j)>} : () -> ()

// -----

// expected-error@+1 {{does not match previous definition}}
"t.x"() {a = [distinct[0]<1>, distinct[0]<2>]} : () -> ()

// -----

// expected-error@+1 {{integer bitwidth is limited to 16777215 bits}}
"t.x"() {a = i16777216} : () -> ()

// -----

// expected-error@+1 {{vector types must have positive constant sizes}}
"t.x"() {a = vector<0xi8>} : () -> ()

// -----

// expected-error@+1 {{invalid tensor element type}}
"t.x"() {a = tensor<2xtensor<2xi8>>} : () -> ()

// -----

// expected-error@+1 {{the number of strides to match the rank}}
"t.x"() {a = memref<2xi8, strided<[1, 1]>>} : () -> ()

// -----

// expected-error@+1 {{the dialect 'arith' has none of that name}}
"t.x"() {a = #arith.nothing} : () -> ()

// -----

#a = 1
// expected-error@+1 {{redefinition of attribute alias id 'a'}}
#a = 2
