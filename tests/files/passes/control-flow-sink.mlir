// RUN: spirula-opt %s --control-flow-sink | FileCheck %s

// CHECK-LABEL: func.func @into_each_side
// CHECK-NEXT:    %[[BOTH:.*]] = arith.xori
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      %[[SUM:.*]] = arith.addi
// CHECK-NEXT:      arith.divsi %[[SUM]], %[[BOTH]]
// CHECK-NEXT:      scf.yield
// CHECK-NEXT:    } else {
// CHECK-NEXT:      scf.if
// CHECK-NEXT:        arith.subi
func.func @into_each_side(%c: i1, %d: i1, %x: i32, %y: i32) -> i32 {
  %both = arith.xori %x, %y : i32
  %sum = arith.addi %x, %y : i32
  %quotient = arith.divsi %sum, %both : i32
  %difference = arith.subi %x, %y : i32
  %r = scf.if %c -> i32 {
    scf.yield %quotient : i32
  } else {
    %inner = scf.if %d -> i32 {
      scf.yield %difference : i32
    } else {
      scf.yield %both : i32
    }
    scf.yield %inner : i32
  }
  return %r : i32
}

// A load would pass the store, and a loop would compute the sum on each trip.
// CHECK-LABEL: func.func @stays
// CHECK-NEXT:    memref.load
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    memref.store
func.func @stays(%c: i1, %m: memref<index>, %x: index) {
  %old = memref.load %m[] : memref<index>
  %sum = arith.addi %x, %x : index
  memref.store %x, %m[] : memref<index>
  scf.if %c {
    memref.store %old, %m[] : memref<index>
  }
  scf.for %i = %x to %x step %x {
    memref.store %sum, %m[] : memref<index>
  }
  return
}
