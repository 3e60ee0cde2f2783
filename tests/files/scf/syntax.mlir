// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out
// The expected output is that of mlir-opt 22.

func.func @loops(%a: i32, %i: index, %c: i1) {
  scf.for %j = %i to %i step %i {
  }
  %0 = scf.for unsigned %j = %a to %a step %a iter_args(%x = %a) -> i32 : i32 {
    scf.yield %x : i32
  } {note}
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  } attributes {note}
  %1:2 = scf.while (%x = %a) : (i32) -> (i32, index) {
    scf.condition(%c) {note} %x, %i : i32, index
  } do {
  ^bb0(%x: i32, %j: index):
    scf.yield %x : i32
  }
  scf.parallel (%j) = (%i) to (%i) step (%i) {
  } {note}
  %2:2 = scf.parallel (%j, %k) = (%i, %i) to (%i, %i) step (%i, %i) init (%a, %i) -> (i32, index) {
    scf.reduce(%a, %j : i32, index) {
    ^bb0(%x: i32, %y: i32):
      scf.reduce.return %x : i32
    }, {
    ^bb0(%x: index, %y: index):
      scf.reduce.return %y {note} : index
    } {note}
  }
  return
}

func.func @branches(%a: i32, %i: index, %c: i1) {
  scf.if %c {
  }
  scf.if %c {
  } else {
  } {note}
  %0 = scf.if %c -> i32 {
    scf.yield %a : i32
  } else {
    scf.yield {note} %a : i32
  }
  scf.index_switch %i {note}
  case -2 {
    scf.yield
  }
  default {
  }
  %1:2 = scf.index_switch %i -> i32, i1
  default {
    scf.yield %a, %c : i32, i1
  }
  %2 = scf.execute_region -> i32 no_inline {
    cf.br ^next
  ^next:
    scf.yield %a : i32
  } {note}
  return
}

func.func @forall(%n: index, %t: tensor<?xf32>) {
  %zero = arith.constant 0 : index
  scf.forall (%i, %j) in (%n, 4) {} {note}
  scf.forall () in () {}
  scf.forall (%i) = (%zero) to (4) step (1) {}
  %0 = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%out = %t) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %out[%i] [%n] [1] : tensor<?xf32> into tensor<?xf32>
    } {note}
  }
  %1 = scf.forall (%i) in (3) shared_outs(%out = %t) -> tensor<?xf32> {}
  return
}
