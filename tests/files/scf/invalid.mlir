// RUN: spirula-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: i32, %i: index, %c: i1) {
  // expected-error @+1 {{has 0 yielded values, but 1 results}}
  %0 = scf.for %j = %i to %i step %i iter_args(%x = %a) -> i32 {
  }
  return
}

// -----

func.func @f(%a: i32, %i: index, %c: i1) {
  // expected-error @+1 {{expected induction variable to be same type}}
  "scf.for"(%i, %i, %i) ({
  ^bb0(%j: i32):
    scf.yield
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%a: i32, %i: index, %c: i1) {
  // expected-error @+1 {{must have an else block if defining values}}
  %0 = scf.if %c -> i32 {
    scf.yield %a : i32
  }
  return
}

// -----

func.func @f(%a: i32, %i: index, %c: i1) {
  // expected-error @+1 {{has 'i1' as #0 of its yielded values, but 'i32'}}
  %0 = scf.execute_region -> i32 {
    scf.yield %c : i1
  }
  return
}

// -----

func.func @f(%a: i32, %i: index, %c: i1) {
  // expected-error @+1 {{to end with 'scf.condition'}}
  scf.while : () -> () {
    scf.yield
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%a: i32, %i: index, %c: i1) {
  // expected-error @+1 {{has duplicate case value: 1}}
  scf.index_switch %i
  case 1 {
    scf.yield
  }
  case 1 {
    scf.yield
  }
  default {
  }
  return
}

// -----

func.func @f(%a: i32, %i: index, %c: i1) {
  %0 = arith.constant 0 : index
  // expected-error @+1 {{constant step operand must be positive}}
  scf.parallel (%j) = (%i) to (%i) step (%0) {
  }
  return
}

// -----

func.func @f(%a: i32, %i: index, %c: i1) {
  %0 = scf.parallel (%j) = (%i) to (%i) step (%i) init (%a) -> i32 {
    scf.reduce(%a : i32) {
    ^bb0(%x: i32, %y: i32):
  // expected-error @+1 {{must have type 'i32'}}
      scf.reduce.return %c : i1
    }
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects parent op to be one of}}
  scf.yield
}

// -----

func.func @f(%t: tensor<4xf32>) {
  %0 = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      // expected-error@+1 {{may only insert into an output block argument}}
      tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{mapping attribute size must match op rank}}
  scf.forall (%i, %j) in (4, 4) {} {mapping = ["x"]}
  return
}

// -----

func.func @f() {
  // expected-error@+1 {{expected one bound or step for each induction variable}}
  scf.forall (%i, %j) in (4) {}
  return
}
