// A callee's stack memory does not pile up in a loop: it moves out of the loop, or else the call stays.
// RUN: spirula-opt %s --inline | FileCheck %s

func.func private @scratch(%i: index, %x: i32) -> i32 {
  %t = memref.alloca() : memref<1024xi32>
  %c = arith.constant 1024 : index
  %k = arith.remui %i, %c : index
  %one = arith.constant 1 : i32
  %y = arith.addi %x, %one : i32
  memref.store %y, %t[%k] : memref<1024xi32>
  %r = memref.load %t[%k] : memref<1024xi32>
  return %r : i32
}

// CHECK-LABEL: func.func @main
// CHECK-NEXT:    memref.alloca
// CHECK:         scf.for
// CHECK-NOT:     {{alloca\(|call}}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 200000 : index
  %z = arith.constant 0 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %z) -> i32 {
    %b = func.call @scratch(%i, %a) : (index, i32) -> i32
    scf.yield %b : i32
  }
  return %r : i32
}

func.func private @forwards(%i: index, %x: i32) -> i32 {
  %0 = func.call @scratch(%i, %x) : (index, i32) -> i32
  return %0 : i32
}

// CHECK-LABEL: func.func @in_a_cycle_of_blocks
// CHECK-NEXT:    memref.alloca
// CHECK-NEXT:    cf.br
// CHECK-NOT:     {{alloca\(|call}}
func.func @in_a_cycle_of_blocks(%i: index, %x: i32, %again: i1) -> i32 {
  cf.br ^loop(%x : i32)
^loop(%a: i32):
  %b = func.call @forwards(%i, %a) : (index, i32) -> i32
  cf.cond_br %again, ^loop(%b : i32), ^done
^done:
  return %b : i32
}

// The iterations must not share one buffer.
// CHECK-LABEL: func.func @in_parallel
// CHECK:         func.call @scratch
func.func @in_parallel(%low: index, %high: index, %step: index, %x: i32) {
  scf.parallel (%i) = (%low) to (%high) step (%step) {
    %0 = func.call @scratch(%i, %x) : (index, i32) -> i32
  }
  return
}

func.func private @sized(%n: index) {
  %0 = memref.alloca(%n) : memref<?xi32>
  return
}

// CHECK-LABEL: func.func @dynamic_size
// CHECK-NEXT:    memref.alloca(%arg1)
// CHECK-NEXT:    scf.for
// CHECK-NEXT:    func.call @sized
func.func @dynamic_size(%low: index, %high: index, %step: index) {
  func.call @sized(%high) : (index) -> ()
  scf.for %i = %low to %high step %step {
    func.call @sized(%i) : (index) -> ()
  }
  return
}
