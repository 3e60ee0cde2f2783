// Mistakes in ops, values and blocks are errors at their place.
// RUN: spirula-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error@+1 {{use of undeclared SSA value name '%a'}}
"t.use"(%a) : (i32) -> ()

// -----

// expected-note@+1 {{previously defined here}}
%a = "t.def"() : () -> i32
// expected-error@+1 {{redefinition of SSA value '%a'}}
%a = "t.def"() : () -> i32

// -----

// expected-note@+1 {{prior use here}}
%a = "t.def"() : () -> i32
// expected-error@+1 {{expects different type than prior uses: 'i8' vs 'i32'}}
"t.use"(%a) : (i8) -> ()

// -----

// expected-note@+1 {{previously used here with type 'i8'}}
"t.use"(%a) : (i8) -> ()
// expected-error@+1 {{definition of SSA value '%a#0' has type 'i32'}}
%a = "t.def"() : () -> i32

// -----

%a:2 = "t.def"() : () -> (i1, i1)
// expected-error@+1 {{reference to invalid result number}}
"t.use"(%a#2) : (i1) -> ()

// -----

"t.outer"() ({ %a = "t.def"() : () -> i1 }) : () -> ()
// expected-error@+1 {{use of undeclared SSA value name}}
"t.use"(%a) : (i1) -> ()

// -----

%a = "t.def"() : () -> i1
func.func @f() {
  // expected-error@+1 {{use of undeclared SSA value name}}
  "t.use"(%a) : (i1) -> ()
  return
}

// -----

// expected-error@+1 {{operation defines 1 results but was provided 2 to bind}}
%a, %b = "t.def"() : () -> i32

// -----

// expected-error@+1 {{cannot name an operation with no results}}
%a = "t.def"() : () -> ()

// -----

// expected-error@+1 {{expected 0 operand types but had 1}}
"t.use"() : (i32) -> ()

// -----

// expected-error@+1 {{reference to an undefined block}}
"t.outer"() ({ "t.jump"()[^nowhere] : () -> () }) : () -> ()

// -----

// expected-error@+1 {{redefinition of block '^a'}}
"t.outer"() ({ ^a: ^a: }) : () -> ()

// -----

// expected-error@+1 {{invalid block name in region with named arguments}}
func.func @f(%a: i32) { ^entry: return }

// -----

// expected-error@+1 {{expected non-empty function body}}
func.func @f() {}

// -----

// expected-error@+1 {{'sym_name' is an inferred attribute}}
func.func private @f() attributes {sym_name = "g"}

// -----

// expected-error@+1 {{did you mean 'arith.constant'?}}
"arith.constnat"() : () -> ()

// -----

// expected-error@+1 {{custom op 'tosa.add' is unknown: only its generic form passes through}}
tosa.add

// -----

// expected-error@+1 {{'builtin.module' op requires one region}}
"builtin.module"() : () -> ()

// -----

// expected-error@+1 {{can only contain attributes with dialect-prefixed names, found: 'plain'}}
module attributes {plain} {}

// -----

func.func @f(%c: i1) {
  // expected-error@+1 {{do not fit it or its 'operandSegmentSizes'}}
  "cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1) -> ()
^a:
  return
}

// -----

// expected-error@+1 {{operation location alias was never defined}}
"t.x"() : () -> () loc(#nowhere)
