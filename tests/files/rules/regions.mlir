// Rules match, move, inline and build regions, and the program computes what it did.
// RUN: spirula-opt %s --rules %S/Inputs/regions.rules | FileCheck %s
// RUN: spirula-opt %s --run main --args 5 | FileCheck %s --check-prefix=VALUE
// RUN: spirula-opt %s --rules %S/Inputs/regions.rules --run main --args 5 | FileCheck %s --check-prefix=VALUE
// RUN: spirula-opt %s --rules %S/Inputs/regions.rules --explain to_select --explain nested --trace-rewrites 2>&1 | FileCheck %s --check-prefix=WHY

// VALUE:      26 : i32
// VALUE-NEXT: 46 : i32
// VALUE-NEXT: 12 : i32
// VALUE-NEXT: 125 : i32
// VALUE-NEXT: 2 : i32
func.func @main(%x: i32) -> (i32, i32, i32, i32, i32) {
  %true = arith.constant true
  %0 = call @hoisted(%true, %x) : (i1, i32) -> i32
  %1 = call @unrolled(%x) : (i32) -> i32
  %2 = call @from_two(%x) : (i32) -> i32
  %3 = call @cube(%x) : (i32) -> i32
  %4 = call @sure_to_run(%x) : (i32) -> i32
  return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: func.func @hoisted
// CHECK:      %[[SQUARE:.*]] = arith.muli %arg1, %arg1
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %[[SQUARE]]
// CHECK-NEXT: arith.select %arg0, %[[SUM]], %arg1
// WHY-DAG: - %{{[0-9]+}} = scf.if(%0) { ... } { ... } : i32
func.func @hoisted(%c: i1, %x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r = scf.if %c -> i32 {
    %square = arith.muli %x, %x : i32
    %sum = arith.addi %square, %one : i32
    scf.yield %sum : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

// CHECK-LABEL: func.func @may_trap
// CHECK-NEXT: scf.if %arg0
// CHECK-NEXT:   arith.divui
// WHY-DAG: the i32 from `arith.divui` on line [[@LINE+4]] cannot leave its region
func.func @may_trap(%c: i1, %x: i32, %y: i32) -> i32 {
  %r = scf.if %c -> i32 {
    // This must not run when %c is false.
    %q = arith.divui %x, %y : i32
    scf.yield %q : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

// CHECK-LABEL: func.func @has_effect
// CHECK-NEXT: scf.if %arg0
// CHECK-NEXT:   memref.store
// WHY-DAG: expected 1 ops with effects, counting the terminator, found [`memref.store`, `scf.yield`]
func.func @has_effect(%c: i1, %x: i32, %y: i32, %m: memref<i32>) -> i32 {
  %r = scf.if %c -> i32 {
    memref.store %x, %m[] : memref<i32>
    scf.yield %y : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

// CHECK-LABEL: func.func @sure_to_run
// CHECK-NOT: scf.if
// CHECK: arith.divui
// CHECK-NEXT: return
func.func @sure_to_run(%x: i32) -> i32 {
  %true = arith.constant true
  %ten = arith.constant 10 : i32
  %r = scf.if %true -> i32 {
    %q = arith.divui %ten, %x : i32
    scf.yield %q : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}

// CHECK-LABEL: func.func @swapped
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT:   memref.store %arg2
// CHECK-NEXT: } else {
// CHECK-NEXT:   memref.store %arg1
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @swapped(%c: i1, %x: i32, %y: i32, %m: memref<i32>) {
  %true = arith.constant true
  %false = arith.constant false
  %not = arith.xori %c, %true : i1
  scf.if %not {
    memref.store %x, %m[] : memref<i32>
  } else {
    memref.store %y, %m[] : memref<i32>
  }
  scf.if %false {
    memref.store %x, %m[] : memref<i32>
  }
  return
}

// CHECK-LABEL: func.func @nested
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: %[[BOTH:.*]] = arith.andi %arg0, %arg1
// CHECK-NEXT: scf.if %[[BOTH]] {
// CHECK-NEXT:   memref.store %[[SUM]]
// CHECK-NEXT: }
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT:   memref.load
// WHY-DAG: the i32 from `memref.load` on line [[@LINE+9]] cannot leave its region
func.func @nested(%a: i1, %b: i1, %x: i32, %m: memref<i32>) {
  scf.if %a {
    %sum = arith.addi %x, %x : i32
    scf.if %b {
      memref.store %sum, %m[] : memref<i32>
    }
  }
  scf.if %a {
    %old = memref.load %m[] : memref<i32>
    scf.if %b {
      memref.store %old, %m[] : memref<i32>
    }
  }
  return
}

// CHECK-LABEL: func.func @unrolled
// CHECK-NOT: scf.for
// CHECK: return
func.func @unrolled(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%v = %x) -> i32 : i32 {
    %triple = arith.muli %v, %c3 : i32
    %next = arith.addi %triple, %i : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// CHECK-LABEL: func.func @from_two
// CHECK: %[[COUNT:.*]] = arith.subi %arg0
// CHECK-NEXT: scf.for %{{.*}} = %c0_i32 to %[[COUNT]]
// CHECK-NOT: scf.for
func.func @from_two(%n: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %r = scf.for %i = %c2 to %n step %c1 iter_args(%v = %c3) -> i32 : i32 {
    %next = arith.addi %v, %i : i32
    scf.yield %next : i32
  }
  %same = scf.for %i = %c2 to %n step %c2 iter_args(%v = %r) -> i32 : i32 {
    scf.yield %v : i32
  }
  return %same : i32
}

// CHECK-LABEL: func.func @cube
// CHECK: scf.for {{.*}} iter_args(%[[PRODUCT:.*]] = %c1_i32)
// CHECK-NEXT: arith.muli %[[PRODUCT]], %arg0
func.func @cube(%x: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %r = math.ipowi %x, %c3 : i32
  return %r : i32
}

// CHECK-LABEL: func.func @sign
// CHECK-DAG: %[[MINUS:.*]] = arith.constant -1.000000e+00 : f16
// CHECK: scf.execute_region -> f16
// CHECK: arith.select %{{.*}}, %[[MINUS]]
func.func @sign(%x: f16) -> f16 {
  %one = arith.constant 1.0 : f16
  %r = math.copysign %one, %x : f16
  return %r : f16
}
