// The rules of `scf` and `cf` that `control.mlir` leaves out, and the cases next to them that must stay.
// RUN: spirula-opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s

// CHECK-LABEL: @constant_conditions
// CHECK-NEXT:    "test.yes"
// CHECK-NEXT:    "test.no"
// CHECK-NEXT:    return
func.func @constant_conditions() {
  %true = arith.constant true
  %false = arith.constant false
  scf.if %true { "test.yes"() : () -> () } else { "test.no"() : () -> () }
  scf.if %false { "test.yes"() : () -> () } else { "test.no"() : () -> () }
  scf.if %false { "test.yes"() : () -> () }
  return
}

// CHECK-LABEL: @negation
// CHECK:         scf.if %arg0 {
// CHECK-NEXT:      "test.no"
// CHECK-NEXT:    } else {
// CHECK-NEXT:      "test.yes"(%true)
// CHECK-NEXT:    } {kept}
func.func @negation(%c: i1) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not { "test.yes"(%not) : (i1) -> () } else { "test.no"() : () -> () } {kept}
  return
}

// CHECK-LABEL: @one_result_is_a_choice
// CHECK-NEXT:    %[[CHOICE:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT:    %[[MADE:.*]] = scf.if %arg0 -> (i32)
// CHECK:         return %[[CHOICE]], %[[MADE]]
func.func @one_result_is_a_choice(%c: i1, %a: i32, %b: i32) -> (i32, i32) {
  %0:2 = scf.if %c -> (i32, i32) {
    %made = "test.make"() : () -> i32
    scf.yield %a, %made : i32, i32
  } else {
    scf.yield %b, %b : i32, i32
  }
  return %0#0, %0#1 : i32, i32
}

// CHECK-LABEL: @switches
// CHECK-NEXT:    "test.case"
// CHECK-NEXT:    "test.default"
// CHECK-NEXT:    "test.only"
// CHECK-NEXT:    return
func.func @switches(%n: index) {
  %k = arith.constant -1 : index
  scf.index_switch %k
  case -1 { "test.case"() : () -> ()
    scf.yield }
  default { "test.default"() : () -> () }
  scf.index_switch %k
  case 4294967295 { "test.case"() : () -> ()
    scf.yield }
  default { "test.default"() : () -> () }
  scf.index_switch %n
  default { "test.only"() : () -> () }
  return
}

// CHECK-LABEL: @regions
// CHECK-NEXT:    "test.inlined"
// CHECK-NEXT:    scf.execute_region no_inline
func.func @regions() {
  scf.execute_region {
    "test.inlined"() : () -> ()
    scf.yield
  }
  scf.execute_region no_inline {
    "test.kept"() : () -> ()
    scf.yield
  }
  return
}

// Nothing is sent to the result of a region that never yields, and it goes if it is unused.
// CHECK-LABEL: @never_yields
// CHECK-NEXT:    {{^ *}}scf.execute_region no_inline {
func.func @never_yields() {
  %0 = scf.execute_region -> i32 no_inline {
    cf.br ^again
  ^again:
    "test.step"() : () -> ()
    cf.br ^again
  }
  return
}

// CHECK-LABEL: @trips
// CHECK:         "test.once"(%c0)
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      "test.twice"
// CHECK-NEXT:    }
// CHECK-NEXT:    return %arg1
func.func @trips(%a: i32, %b: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c2 to %c0 step %c1 { "test.never"(%i) : (index) -> () }
  scf.for %i = %c0 to %c1 step %c1 { "test.once"(%i) : (index) -> () }
  %0 = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %a) -> i32 {
    "test.twice"(%i) : (index) -> ()
    scf.yield %b : i32
  }
  return %0 : i32
}

// CHECK-LABEL: @whiles
// CHECK:         "test.before"(%arg0)
// CHECK-NEXT:    scf.while
// CHECK:           "test.use"(%true)
func.func @whiles(%a: i32) {
  %false = arith.constant false
  scf.while (%x = %a) : (i32) -> () {
    "test.before"(%x) : (i32) -> ()
    scf.condition(%false)
  } do {
    scf.yield %a : i32
  }
  %0 = scf.while : () -> i1 {
    %more = "test.make"() : () -> i1
    scf.condition(%more) %more : i1
  } do {
  ^bb0(%held: i1):
    "test.use"(%held) : (i1) -> ()
    scf.yield
  }
  return
}

// CHECK-LABEL: @both_edges_to_one_block
// CHECK-NEXT:    %[[CHOICE:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT:    return %[[CHOICE]], %arg1
func.func @both_edges_to_one_block(%c: i1, %a: i32, %b: i32) -> (i32, i32) {
  cf.cond_br %c, ^end(%a, %a : i32, i32), ^end(%b, %a : i32, i32)
^end(%x: i32, %y: i32):
  return %x, %y : i32, i32
}

// CHECK-LABEL: @targets_know_the_condition
// CHECK:         "test.yes"(%true)
// CHECK:         "test.either"(%arg0)
func.func @targets_know_the_condition(%c: i1) {
  cf.cond_br %c, ^yes, ^either
^yes:
  "test.yes"(%c) : (i1) -> ()
  cf.br ^either
^either:
  "test.either"(%c) : (i1) -> ()
  return
}
