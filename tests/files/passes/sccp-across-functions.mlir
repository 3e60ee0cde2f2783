// RUN: spirula-opt %s --sccp --allow-unregistered-dialect --split-input-file | FileCheck %s

// All callers of a private function pass 4, so its branch is decided and its result known.
// CHECK-LABEL: @square_or_zero
// CHECK-NOT:     arith.muli
// CHECK-LABEL: @twice
// CHECK:         %[[R:.*]] = arith.constant 32 : i32
// CHECK:         return %[[R]]
func.func private @square_or_zero(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %is_positive = arith.cmpi sgt, %x, %zero : i32
  cf.cond_br %is_positive, ^square, ^nothing
^square:
  %square = arith.muli %x, %x : i32
  return %square : i32
^nothing:
  return %zero : i32
}
func.func @twice() -> i32 {
  %four = arith.constant 4 : i32
  %a = call @square_or_zero(%four) : (i32) -> i32
  %b = call @square_or_zero(%four) : (i32) -> i32
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}

// -----

// An argument that recursion hands on unchanged stays constant; the one that it changes does not.
// CHECK-LABEL: @count_down
// CHECK:         arith.subi %arg0
// CHECK-LABEL: @start
// CHECK:         %[[R:.*]] = arith.constant 7 : i32
// CHECK:         return %[[R]]
func.func private @count_down(%n: i32, %kept: i32) -> i32 {
  %one = arith.constant 1 : i32
  %is_done = arith.cmpi slt, %n, %one : i32
  %result = scf.if %is_done -> i32 {
    scf.yield %kept : i32
  } else {
    %next = arith.subi %n, %one : i32
    %rest = func.call @count_down(%next, %kept) : (i32, i32) -> i32
    scf.yield %rest : i32
  }
  return %result : i32
}
func.func @start() -> i32 {
  %three = arith.constant 3 : i32
  %seven = arith.constant 7 : i32
  %result = call @count_down(%three, %seven) : (i32, i32) -> i32
  return %result : i32
}

// -----

// A function may have other callers if it is public, if its address is taken, or if an unknown op names it.
// CHECK-LABEL: @public(
// CHECK-NEXT:    return %arg0
// CHECK-LABEL: @taken(
// CHECK-NEXT:    return %arg0
// CHECK-LABEL: @named(
// CHECK-NEXT:    return %arg0
// CHECK-LABEL: @differs(
// CHECK-NEXT:    return %arg0
func.func @public(%x: i32) -> i32 { return %x : i32 }
func.func private @taken(%x: i32) -> i32 { return %x : i32 }
func.func private @named(%x: i32) -> i32 { return %x : i32 }
func.func private @differs(%x: i32) -> i32 { return %x : i32 }
func.func @callers() -> ((i32) -> i32) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  call @public(%one) : (i32) -> i32
  call @taken(%one) : (i32) -> i32
  call @named(%one) : (i32) -> i32
  call @differs(%one) : (i32) -> i32
  call @differs(%two) : (i32) -> i32
  "other.schedule"() {jobs = [@named]} : () -> ()
  %address = constant @taken : (i32) -> i32
  return %address : (i32) -> i32
}

// -----

// An unknown op at the end of a function may return anything.
// CHECK-LABEL: @caller
// CHECK:         %[[R:.*]] = call @may_leave
// CHECK:         return %[[R]]
func.func private @may_leave(%c: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.cond_br %c, ^known, ^unknown
^known:
  return %one : i32
^unknown:
  "other.leave"() : () -> ()
}
func.func @caller(%c: i1) -> i32 {
  %result = call @may_leave(%c) : (i1) -> i32
  return %result : i32
}
