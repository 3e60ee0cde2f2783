// RUN: spirula-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: i32) {
  // expected-error @+1 {{'g' does not reference a valid function}}
  call @g() : () -> ()
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{incorrect number of operands for callee}}
  call @f() : () -> ()
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{incorrect number of results for callee}}
  %0 = call @f(%a) : (i32) -> i32
  return
}

// -----

func.func @f(%a: i32) {
  %0 = arith.constant true
  // expected-error @+1 {{expected operand type 'i32', but provided 'i1'}}
  call @f(%0) : (i1) -> ()
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{reference to function with mismatched type}}
  %0 = constant @f : () -> ()
  return
}

// -----

func.func @f() -> i32 {
  // expected-error @+1 {{has 0 operands, but enclosing function (@f) returns 1}}
  return
}

// -----

func.func @f(%a: i32) -> f32 {
  // expected-error @+1 {{doesn't match function result type ('f32')}}
  return %a : i32
}

// -----

// expected-error @+1 {{symbol declaration cannot have public visibility}}
func.func @f()

// -----

// expected-error @+1 {{arguments may only have dialect attributes}}
func.func private @f(i32 {plain})

// -----

func.func @outer() {
  // expected-error @+1 {{symbol's parent must have the SymbolTable trait}}
  func.func private @inner()
  return
}
