// RUN: spirula-opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s

// CHECK-LABEL: @constant_branches(
// CHECK-SAME: %[[A:.*]]: i32, %{{.*}}: i32)
// CHECK-NEXT: call @constant_branches(%[[A]], %[[A]])
// CHECK-NEXT: return
func.func @constant_branches(%a: i32, %b: i32) {
  %true = arith.constant true
  %false = arith.constant false
  cf.assert %true, "holds"
  cf.cond_br %true, ^one(%a : i32), ^last(%b : i32)
^one(%x: i32):
  cf.cond_br %false, ^last(%b : i32), ^two
^two:
  cf.switch %b : i32, [default: ^last(%x : i32)]
^last(%y: i32):
  %f = func.constant @constant_branches : (i32, i32) -> ()
  func.call_indirect %f(%y, %y) : (i32, i32) -> ()
  return
}

// A loop with no effect and no used result is dead, even if it never ends.
// CHECK-LABEL: @endless
// CHECK: scf.while
// CHECK: "test.effect"
// CHECK-NOT: scf.while
// CHECK: return
func.func @endless() {
  %true = arith.constant true
  scf.while : () -> () {
    scf.condition(%true)
  } do {
    "test.effect"() : () -> ()
    scf.yield
  }
  scf.while : () -> () {
    scf.condition(%true)
  } do {
    scf.yield
  }
  return
}

// CHECK-LABEL: @cycle_of_jumps
// CHECK-NEXT: cf.br ^[[SPIN:.*]]
// CHECK-NEXT: ^[[SPIN]]:
// CHECK-NEXT: cf.br ^[[SPIN]]
// CHECK-NEXT: }
func.func @cycle_of_jumps(%c: i1) {
  cf.cond_br %c, ^one, ^two
^one:
  cf.br ^two
^two:
  cf.br ^three
^three:
  cf.br ^one
}

// The two meet only once the dead op between them is gone.
// CHECK-LABEL: @ifs_become_adjacent
// CHECK-NEXT: scf.if
// CHECK-NEXT: "test.first"
// CHECK-NEXT: "test.second"
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @ifs_become_adjacent(%c: i1, %a: i32) {
  scf.if %c {
    "test.first"() : () -> ()
  }
  %0 = arith.muli %a, %a : i32
  scf.if %c {
    "test.second"() : () -> ()
  }
  %1 = arith.muli %0, %0 : i32
  return
}

// CHECK-LABEL: @nested_conditions
// CHECK: %[[BOTH:.*]] = arith.select %arg0, %arg1, %arg0
// CHECK-NEXT: scf.if %[[BOTH]]
// CHECK: %[[GUARDED:.*]] = arith.select %arg1, %{{.*}}, %arg1
// CHECK-NEXT: scf.if %[[GUARDED]]
func.func @nested_conditions(%c: i1, %d: i1, %a: i32) {
  scf.if %c {
    scf.if %d {
      "test.effect"() : () -> ()
    }
  }
  %maybe_poison = arith.trunci %a overflow<nuw> : i32 to i1
  scf.if %d {
    scf.if %maybe_poison {
      "test.effect"() : () -> ()
    }
  }
  return
}
