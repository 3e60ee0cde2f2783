// RUN: spirula-opt %s --canonicalize --rule-stats 2>&1 | FileCheck %s

// One firing does each of these, since one for each case or value would take quadratic time.
// CHECK-DAG: {{ 1 .*}}switch_after_switch
// CHECK-DAG: {{ 1 .*}}passed_values

// CHECK-DAG: 1: ^bb1(%arg1 : i32)
// CHECK-DAG: 2: ^bb1(%arg2 : i32)
func.func @switches(%flag: i32, %a: i32, %b: i32) -> i32 {
  cf.switch %flag : i32, [default: ^end(%flag : i32), 1: ^one, 2: ^two]
^one:
  cf.switch %flag : i32, [default: ^end(%flag : i32), 1: ^end(%a : i32)]
^two:
  cf.switch %flag : i32, [default: ^end(%b : i32), 1: ^end(%a : i32)]
^end(%r: i32):
  return %r : i32
}

// CHECK-DAG: scf.for {{.*}} -> (i32)
func.func @dead_chain(%n: i32, %x: i32) -> i32 {
  %r:4 = scf.for %i = %x to %n step %n iter_args(%a = %x, %b = %x, %c = %x, %d = %x) -> (i32, i32, i32, i32) : i32 {
    %0 = arith.addi %a, %i : i32
    %1 = arith.muli %a, %i : i32
    %2 = arith.muli %b, %i : i32
    %3 = arith.muli %c, %i : i32
    scf.yield %0, %1, %2, %3 : i32, i32, i32, i32
  }
  return %r#0 : i32
}
