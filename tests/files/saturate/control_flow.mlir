// RUN: spirula-opt %s --saturate | FileCheck %s

// CHECK-LABEL: @across_blocks
// CHECK-NOT:     arith.subi
// CHECK:         %[[SUM:.*]] = arith.addi %arg{{[12]}}, %arg{{[12]}}
// CHECK-NEXT:    return %[[SUM]]
func.func @across_blocks(%x: i32, %y: i32, %z: i32, %c: i1) -> i32 {
  %0 = arith.addi %x, %y : i32
  cf.cond_br %c, ^yes, ^no
^yes:
  %1 = arith.addi %0, %z : i32
  %2 = arith.subi %1, %x : i32
  return %2 : i32
^no:
  return %0 : i32
}

// The sum in the other arm does not dominate, so it is not shared.
// CHECK-LABEL: @not_from_the_other_arm
// CHECK:         arith.addi %arg0, %arg2
// CHECK:       } else {
// CHECK-NEXT:    arith.addi %arg0, %arg1
// CHECK-NEXT:    arith.addi
func.func @not_from_the_other_arm(%x: i32, %y: i32, %z: i32, %c: i1) -> i32 {
  %0 = scf.if %c -> i32 {
    %1 = arith.addi %x, %z : i32
    func.call @effect() : () -> ()
    scf.yield %1 : i32
  } else {
    %1 = arith.addi %x, %y : i32
    %2 = arith.addi %1, %z : i32
    scf.yield %2 : i32
  }
  return %0 : i32
}

// One product in place of two would be fewer ops, but two of them in the loop.
// CHECK-LABEL: @nothing_moves_into_a_loop
// CHECK-COUNT-2: arith.muli
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      arith.addi
// CHECK-NEXT:      memref.store
func.func @nothing_moves_into_a_loop(%x: index, %y: index, %z: index, %m: memref<?xindex>) {
  %0 = arith.muli %x, %y : index
  %1 = arith.muli %x, %z : index
  scf.for %i = %x to %y step %z {
    %2 = arith.addi %0, %1 : index
    memref.store %2, %m[%i] : memref<?xindex>
  }
  return
}

// CHECK-LABEL: @loads_stay_apart
// CHECK-NEXT:    memref.load
// CHECK-NEXT:    call @effect
// CHECK-NEXT:    memref.load
// CHECK-NEXT:    arith.subi
func.func @loads_stay_apart(%m: memref<i32>) -> i32 {
  %0 = memref.load %m[] : memref<i32>
  call @effect() : () -> ()
  %1 = memref.load %m[] : memref<i32>
  %2 = arith.subi %0, %1 : i32
  return %2 : i32
}

// The sum with `nsw` may be poison where the plain one is not, so it cannot stand in for it.
// CHECK-LABEL: @flags_do_not_spread
// CHECK-NEXT:    %[[FLAGGED:.*]] = arith.addi %arg0, %arg1 overflow<nsw>
// CHECK-NEXT:    %[[PLAIN:.*]] = arith.addi %arg0, %arg1 : i32
// CHECK-NEXT:    return %[[FLAGGED]], %[[PLAIN]]
func.func @flags_do_not_spread(%x: i32, %y: i32, %c: i1) -> (i32, i32) {
  %0 = arith.addi %x, %y overflow<nsw> : i32
  %1 = arith.addi %x, %y : i32
  %2 = arith.select %c, %0, %1 : i32
  return %0, %2 : i32, i32
}

func.func private @effect()
