// A program whose 64-bit values become two each computes what it did.
// RUN: spirula-opt %s --rules %S/Inputs/split.rules | FileCheck %s --implicit-check-not=i64 --implicit-check-not=unrealized
// RUN: spirula-opt %s --run main --args 4000000000 | FileCheck %s --check-prefix=VALUE
// RUN: spirula-opt %s --rules %S/Inputs/split.rules --run main --args 4000000000 | FileCheck %s --check-prefix=VALUE

// The sum is 128 times the argument: 119 * 2^32 + 898891776.
// VALUE:      898891776 : i32
// VALUE-NEXT: 119 : i32

// CHECK: func.func @double(%{{.*}}: i32, %{{.*}}: i32) -> (i32, i32)
func.func @double(%x: i64) -> i64 {
  %y = arith.addi %x, %x : i64
  return %y : i64
}

// CHECK: func.func @main
// CHECK-COUNT-2: arith.select
func.func @main(%x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %shift = arith.constant 32 : i64
  %mask = arith.constant 0xffffffffff : i64
  %wide = arith.extui %x : i32 to i64
  %is_zero = arith.cmpi eq, %x, %zero : i32
  %start = arith.select %is_zero, %shift, %wide : i64
  %times8 = scf.for %i = %c0 to %c3 step %c1 iter_args(%v = %start) -> i64 {
    %next = func.call @double(%v) : (i64) -> i64
    scf.yield %next : i64
  }
  %times32 = scf.for %i = %c0 to %c2 step %c1 iter_args(%v = %times8) -> i64 {
    %next = arith.addi %v, %v : i64
    scf.yield %next : i64
  }
  %times64 = scf.execute_region -> i64 {
    %chosen = scf.if %is_zero -> i64 {
      scf.yield %times32 : i64
    } else {
      %next = arith.addi %times32, %times32 : i64
      scf.yield %next : i64
    }
    scf.yield %chosen : i64
  }
  %last, %_ = scf.while (%v = %times64, %again = %zero) : (i64, i32) -> (i64, i32) {
    %go = arith.cmpi eq, %again, %zero : i32
    scf.condition(%go) %v, %again : i64, i32
  } do {
  ^bb0(%v: i64, %again: i32):
    %next = arith.addi %v, %v : i64
    scf.yield %next, %x : i64, i32
  }
  cf.cond_br %is_zero, ^end(%wide : i64), ^end(%last : i64)
^end(%sum: i64):
  %masked = arith.andi %sum, %mask : i64
  %upper = arith.shrui %masked, %shift : i64
  %low = arith.trunci %masked : i64 to i32
  %high = arith.trunci %upper : i64 to i32
  return %low, %high : i32, i32
}
