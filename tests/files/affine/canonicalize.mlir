// The canonical forms of affine ops, and the cases next to them that must stay.
// RUN: spirula-opt %s --allow-unregistered-dialect --canonicalize --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @composed
// CHECK-NEXT:    affine.for %[[I:.*]] = 0 to %arg1 {
// CHECK-NEXT:      affine.load %arg0[%[[I]] * 2 + symbol(%arg1) + 3]
func.func @composed(%m: memref<?xf32>, %n: index) {
  %three = arith.constant 3 : index
  %end = affine.apply affine_map<(d) -> ((d * 4) floordiv 4)>(%n)
  affine.for %i = 0 to min affine_map<(d) -> (d + 1, d)>(%end) {
    %0 = affine.apply affine_map<(a, b) -> (a * 2 + b)>(%i, %three)
    %1 = affine.load %m[%0 + %n] : memref<?xf32>
    "test.use"(%1) : (f32) -> ()
  }
  return
}

// CHECK-LABEL: @known_ranges
// CHECK:         affine.for %[[I:.*]] = 0 to 32 step 8 {
// CHECK-NEXT:      %[[REST:.*]] = affine.apply affine_map<(d0) -> (d0 mod 16)>(%[[I]])
// CHECK-NEXT:      "test.use"(%c0, %[[I]], %c8, %[[REST]])
// CHECK-NEXT:      "test.always"
// CHECK-NEXT:    }
func.func @known_ranges() {
  affine.for %i = 0 to 32 step 8 {
    %0 = affine.apply affine_map<(d) -> (d mod 4)>(%i)
    %1 = affine.apply affine_map<(d) -> (d mod 32)>(%i)
    %2 = affine.min affine_map<(d) -> (8, 32 - d)>(%i)
    %3 = affine.apply affine_map<(d) -> (d mod 16)>(%i)
    "test.use"(%0, %1, %2, %3) : (index, index, index, index) -> ()
    affine.if affine_set<(d) : (d >= 0)>(%i) { "test.always"() : () -> () }
    affine.if affine_set<(d) : (d == 30)>(%i) { "test.never"() : () -> () }
  }
  return
}

// CHECK-LABEL: @extrema
// CHECK-NEXT:    affine.min affine_map<()[s0, s1] -> (16, s1, s0)>()[%arg0, %arg1]
// CHECK-NEXT:    affine.apply affine_map<()[s0] -> (s0 + 2)>()[%arg0]
func.func @extrema(%a: index, %b: index) -> (index, index) {
  %0 = affine.min affine_map<(d) -> (d, 16)>(%a)
  %1 = affine.min affine_map<(d, e) -> (d, e, 32)>(%0, %b)
  %2 = affine.max affine_map<(d) -> (d, d + 2)>(%a)
  return %1, %2 : index, index
}

// Only `affine.min` may take an induction variable as a symbol.
// CHECK-LABEL: @product_of_indices
// CHECK:         affine.min affine_map<(d0)[s0] -> (d0 * s0)>
func.func @product_of_indices() {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %same = arith.addi %i, %zero : index
    %0 = affine.apply affine_map<(d)[s] -> (d * s)>(%i)[%same]
    "test.use"(%0) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @regions
// CHECK-NEXT:    affine.if {{.*}} {
// CHECK-NEXT:      "test.then"
// CHECK-NEXT:    }{{$}}
// CHECK-NEXT:    return %arg1, %arg1, %arg0
func.func @regions(%n: index, %x: f32) -> (f32, f32, index) {
  affine.if affine_set<(d) : (d >= 0)>(%n) { "test.then"() : () -> () } else {}
  %0 = affine.for %i = 4 to 4 iter_args(%a = %x) -> f32 {
    %next = "test.next"(%a) : (f32) -> f32
    affine.yield %next : f32
  }
  %zero = arith.constant 0 : index
  %1:2 = affine.for %i = 0 to 2 iter_args(%a = %x, %b = %zero) -> (f32, index) { affine.yield %a, %n : f32, index }
  return %0, %1#0, %1#1 : f32, f32, index
}

// CHECK-LABEL: @split_and_joined
// CHECK-NEXT:    %[[TWICE:.*]] = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%arg0]
// CHECK-NEXT:    return %arg0, %[[TWICE]], %arg0, %arg1, %arg0, %arg1
func.func @split_and_joined(%x: index, %y: index) -> (index, index, index, index, index, index) {
  %0:3 = affine.delinearize_index %x into (1, 4) : index, index, index
  %1 = affine.linearize_index [%0#0, %0#1, %0#2] by (1, 4) : index
  %2:2 = affine.delinearize_index %x into (8) : index, index
  %3 = affine.apply affine_map<(a, b) -> (a * 16 + b * 2)>(%2#0, %2#1)
  %4 = affine.linearize_index disjoint [%x, %y] by (8) : index
  %5:2 = affine.delinearize_index %4 into (8) : index, index
  %6 = affine.delinearize_index %x into (%y) : index
  %7 = affine.linearize_index [%y] by (%x) : index
  return %1, %3, %5#0, %5#1, %6, %7 : index, index, index, index, index, index
}

// Without `disjoint`, the second index may carry into the first.
// CHECK-LABEL: @may_carry
// CHECK-NEXT:    affine.linearize_index
// CHECK-NEXT:    affine.delinearize_index
func.func @may_carry(%x: index, %y: index) -> index {
  %0 = affine.linearize_index [%x, %y] by (8) : index
  %1:2 = affine.delinearize_index %0 into (8) : index, index
  return %1#0 : index
}

memref.global "private" constant @table : memref<2x2xi16> = dense<[[1, 2], [3, 4]]>

// CHECK-LABEL: @memrefs
// CHECK-NOT:     memref.cast
// CHECK:         "test.use"(%c3_i16)
func.func @memrefs(%m: memref<4xi16>, %i: index) {
  %c = memref.cast %m : memref<4xi16> to memref<?xi16>
  %0 = affine.load %c[%i] : memref<?xi16>
  affine.store %0, %c[0] : memref<?xi16>
  %1 = affine.vector_load %c[%i] : memref<?xi16>, vector<2xi16>
  affine.vector_store %1, %c[0] : memref<?xi16>, vector<2xi16>
  affine.prefetch %c[0], read, locality<0>, data : memref<?xi16>
  affine.dma_start %c[0], %c[1], %c[2], %i : memref<?xi16>, memref<?xi16>, memref<?xi16>
  affine.dma_wait %c[2], %i : memref<?xi16>
  %table = memref.get_global @table : memref<2x2xi16>
  %2 = affine.load %table[1, 0] : memref<2x2xi16>
  "test.use"(%2) : (i16) -> ()
  return
}

// CHECK-LABEL: @by_symbols
// CHECK:         %[[REST:.*]] = affine.apply affine_map<()[s0, s1] -> (s0 mod s1)>()[%arg0, %arg2]
// CHECK-NEXT:    %[[QUOTIENT:.*]] = affine.apply affine_map<()[s0, s1] -> (s0 floordiv s1)>()[%arg0, %arg2]
// CHECK-NEXT:    return %c0, %[[REST]], %[[QUOTIENT]]
func.func @by_symbols(%x: index, %n: index, %m: index) -> (index, index, index) {
  %0 = affine.apply affine_map<()[x, n, m] -> ((x + m - (x + m) mod n) mod n)>()[%x, %n, %m]
  %1 = affine.apply affine_map<()[x, n, m] -> (((x * n) mod (m * n)) floordiv n)>()[%x, %n, %m]
  %2 = affine.apply affine_map<()[x, n, m] -> (((x * n) floordiv m) floordiv n)>()[%x, %n, %m]
  return %0, %1, %2 : index, index, index
}
