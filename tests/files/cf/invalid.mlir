// RUN: spirula-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: i32, %c: i1) {
  // expected-error @+1 {{number of branch weights}}
  cf.cond_br %c weights([1]), ^out, ^out
^out:
  return
}

// -----

func.func @f(%a: i32, %c: i1) {
  // expected-error @+1 {{should match case value type}}
  "cf.switch"(%a)[^out, ^out] <{case_values = dense<1> : vector<1xi8>, case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^out:
  return
}

// -----

func.func @f(%a: i32, %c: i1) {
  // expected-error @+1 {{number of case values (2)}}
  "cf.switch"(%a)[^out, ^out] <{case_values = dense<1> : vector<2xi32>, case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^out:
  return
}
