// RUN: spirula-opt %s --remove-dead-values --split-input-file --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func.func private @helper(%arg0: i32 {my.kept}) -> i32 {
// CHECK-NEXT:    arith.muli %arg0, %arg0
// CHECK-NEXT:    return
// CHECK-LABEL: func.func @caller(%arg0: i32, %arg1: i32) -> i32 {
// CHECK-NEXT:    call @helper(%arg1) : (i32) -> i32
func.func private @helper(%unused: i32 {my.gone}, %x: i32 {my.kept}) -> (i32 {my.gone}, i32) {
  %sum = arith.addi %unused, %x : i32
  %square = arith.muli %x, %x : i32
  return %sum, %square : i32, i32
}
func.func @caller(%a: i32, %b: i32) -> i32 {
  %twice = arith.addi %a, %a : i32
  %dead, %live = call @helper(%twice, %b) : (i32, i32) -> (i32, i32)
  return %live : i32
}

// -----

// A parameter that only goes round a recursion is dead too.
// CHECK-LABEL: func.func private @count(%arg0: i1) {
// CHECK:         call @count(%arg0) : (i1) -> ()
func.func private @count(%again: i1, %depth: i32) {
  scf.if %again {
    %deeper = arith.addi %depth, %depth : i32
    func.call @count(%again, %deeper) : (i1, i32) -> ()
  }
  return
}

// -----

// Those who call these functions are not all known.
// CHECK-LABEL: func.func @public(%arg0: i32) -> i32
// CHECK-LABEL: func.func private @taken(%arg0: i32) -> i32
func.func @public(%x: i32) -> i32 {
  return %x : i32
}
func.func private @taken(%x: i32) -> i32 {
  return %x : i32
}
func.func @takes() -> ((i32) -> i32) {
  %f = func.constant @taken : (i32) -> i32
  return %f : (i32) -> i32
}

// -----

// CHECK-LABEL: func.func @carried
// CHECK-NEXT:    scf.for %{{.*}} iter_args(%[[SUM:.*]] = %arg0) -> (index) {
// CHECK-NEXT:      arith.addi %[[SUM]]
// CHECK-NEXT:      scf.yield
// CHECK-NEXT:    }
// CHECK-NEXT:    affine.for %{{.*}} = 0 to %arg1 iter_args(%{{[a-z0-9]*}} = %0) -> (index) {
// CHECK-NEXT:      arith.addi
// CHECK-NEXT:      affine.yield
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @carried(%from: index, %to: index, %step: index) -> index {
  %a:2 = scf.for %i = %from to %to step %step iter_args(%product = %to, %sum = %from) -> (index, index) {
    %p = arith.muli %product, %sum : index
    %s = arith.addi %sum, %i : index
    scf.yield %p, %s : index, index
  }
  %b:2 = affine.for %i = 0 to %to iter_args(%sum = %a#1, %product = %a#0) -> (index, index) {
    %p = arith.muli %product, %i : index
    %s = arith.addi %sum, %i : index
    affine.yield %s, %p : index, index
  }
  return %b#0 : index
}

// -----

// The second value reaches no result, but decides when the loop ends. The first stays a result, since the body gets it.
// CHECK-LABEL: func.func @decides
// CHECK:         %[[R:.*]]:2 = scf.while (%{{[a-z0-9]*}} = %arg0, %{{[a-z0-9]*}} = %arg1) : (i32, i32) -> (i32, i32) {
// CHECK-NOT:     arith.muli
// CHECK:         return %[[R]]#0
func.func @decides(%a: i32, %b: i32) -> i32 {
  %r:3 = scf.while (%x = %a, %n = %b, %waste = %a) : (i32, i32, i32) -> (i32, i32, i32) {
    %goes_on = arith.cmpi slt, %n, %a : i32
    scf.condition(%goes_on) %x, %n, %waste : i32, i32, i32
  } do {
  ^bb0(%x: i32, %n: i32, %waste: i32):
    %next = arith.addi %n, %x : i32
    %more = arith.muli %waste, %n : i32
    scf.yield %x, %next, %more : i32, i32, i32
  }
  return %r#0 : i32
}

// -----

// CHECK-LABEL: func.func @effects
// CHECK-NEXT:    scf.if %arg0 {
// CHECK-NEXT:      memref.store
// CHECK-NEXT:    } else {
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @effects(%c: i1, %m: memref<i32>, %x: i32) {
  %dead = scf.if %c -> i32 {
    memref.store %x, %m[] : memref<i32>
    scf.yield %x : i32
  } else {
    %old = memref.load %m[] : memref<i32>
    scf.yield %old : i32
  }
  %idle = scf.if %c -> i32 {
    scf.yield %dead : i32
  } else {
    scf.yield %x : i32
  }
  return
}

// -----

// Nothing is known of what an unknown branch passes.
// CHECK-LABEL: func.func @blocks
// CHECK-NEXT:    cf.br ^bb1
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    cf.cond_br %arg0, ^bb1, ^bb2
// CHECK:       ^bb3(%{{.*}}: i32):
func.func @blocks(%c: i1, %x: i32) {
  cf.br ^loop(%x : i32)
^loop(%n: i32):
  %next = arith.addi %n, %n : i32
  cf.cond_br %c, ^loop(%next : i32), ^after
^after:
  "my.jump"(%x)[^end] : (i32) -> ()
^end(%unknown: i32):
  return
}
