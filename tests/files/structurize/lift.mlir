// RUN: spirula-opt %s --lift-cf-to-scf --allow-unregistered-dialect --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @two_returns
// CHECK-NEXT:    %[[R:.*]] = scf.if %arg0 -> (i32) {
// CHECK:         } else {
// CHECK:         return %[[R]]
func.func @two_returns(%c: i1, %a: i32) -> i32 {
  cf.cond_br %c, ^yes, ^no
^yes:
  %b = arith.addi %a, %a : i32
  return %b : i32
^no:
  return %a : i32
}

// CHECK-LABEL: @do_while
// CHECK-NEXT:    %[[R:.*]] = scf.while (%[[X:.*]] = %arg0) : (i32) -> i32 {
// CHECK-NEXT:      %[[Y:.*]] = arith.addi %[[X]], %[[X]]
// CHECK-NEXT:      %[[C:.*]] = arith.cmpi
// CHECK-NEXT:      scf.condition(%[[C]]) %[[Y]] : i32
// CHECK:         return %[[R]]
func.func @do_while(%a: i32, %limit: i32) -> i32 {
  cf.br ^body(%a : i32)
^body(%x: i32):
  %y = arith.addi %x, %x : i32
  %more = arith.cmpi slt, %y, %limit : i32
  cf.cond_br %more, ^body(%y : i32), ^end
^end:
  return %y : i32
}

// No code is copied for the cases that share it.
// CHECK-LABEL: @shared_cases
// CHECK:         %[[CASE:.*]] = scf.index_switch
// CHECK-NEXT:    case 255 {
// CHECK:         scf.index_switch %[[CASE]]
// CHECK-NEXT:    case 1 {
// CHECK-NEXT:      "test.work"
// CHECK-NOT:       "test.work"
func.func @shared_cases(%x: i8) {
  cf.switch %x : i8, [default: ^end, 1: ^work, -1: ^work]
^work:
  "test.work"() : () -> ()
  cf.br ^end
^end:
  return
}

// -----

// Exits of different kinds cannot be united, so one branch chooses between them.
// CHECK-LABEL: @different_exits
// CHECK:         cf.cond_br
// CHECK-DAG:     return
// CHECK-DAG:     ub.unreachable
func.func @different_exits(%c: i1) {
  cf.cond_br %c, ^yes, ^no
^yes:
  return
^no:
  ub.unreachable
}

// CHECK-LABEL: @inside_a_region
// CHECK-NEXT:    scf.execute_region
// CHECK-NEXT:      scf.if
func.func @inside_a_region(%c: i1) {
  scf.execute_region {
    cf.cond_br %c, ^work, ^end
  ^work:
    "test.work"() : () -> ()
    cf.br ^end
  ^end:
    scf.yield
  }
  return
}

// -----

func.func @unknown_branch() {
  cf.br ^first
^first:
  // expected-error @+1 {{branches in a way that only its own dialect knows}}
  "test.jump"()[^end] : () -> ()
^end:
  return
}

// -----

// An index may have 32 bits, so it is not given a wider flag.
// CHECK-LABEL: @wide_switch
// CHECK-NOT:     index_castui
// CHECK:         %[[IS:.*]] = arith.cmpi eq, %arg0, %c4294967297_i64
// CHECK:         %[[CASE:.*]] = arith.select %[[IS]], %c1, %c0
// CHECK:         scf.index_switch %[[CASE]]
// CHECK-NEXT:    case 1
func.func @wide_switch(%flag: i64, %a: i32, %b: i32) -> i32 {
  cf.switch %flag : i64, [default: ^end(%a : i32), 4294967297: ^one]
^one:
  cf.br ^end(%b : i32)
^end(%c: i32):
  return %c : i32
}

// -----

// Of two cases with one value, the first counts.
// CHECK-LABEL: @repeated_case
// CHECK:         case 1
// CHECK-NEXT:      scf.yield %arg1
// CHECK-NOT:     case
func.func @repeated_case(%flag: i32, %a: i32, %b: i32) -> i32 {
  cf.switch %flag : i32, [default: ^end(%flag : i32), 1: ^end(%a : i32), 1: ^end(%b : i32)]
^end(%c: i32):
  return %c : i32
}

// -----

func.func @signed_flag(%flag: si32, %a: i32, %b: i32) -> i32 {
  // expected-error @+1 {{has a signed or unsigned flag}}
  cf.switch %flag : si32, [default: ^end(%a : i32), 1: ^end(%b : i32)]
^end(%c: i32):
  return %c : i32
}

// -----

func.func @wide_unsigned_flag(%flag: ui64, %a: i32, %b: i32) -> i32 {
  // expected-error @+1 {{has a signed or unsigned flag}}
  cf.switch %flag : ui64, [default: ^end(%a : i32), 1: ^end(%b : i32)]
^end(%c: i32):
  return %c : i32
}
