// Each memref op prints as MLIR prints it.
// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out

memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]> {alignment = 8}
memref.global @scratch : memref<2x2xi8, 3> = uninitialized
memref.global "nested" @external : memref<i32>

func.func @allocate(%n: index) {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc(%n)[%n] {alignment = 64} : memref<?xf32, affine_map<(i)[s] -> (i + s)>>
  %c = memref.alloca()[%n, %n] : memref<4xf32, strided<[?], offset: ?>>
  %d = memref.assume_alignment %a, 16 : memref<4xf32>
  %e = memref.get_global @table : memref<2xf32> {note}
  %f = memref.dim {note} %b, %n : memref<?xf32, affine_map<(i)[s] -> (i + s)>>
  memref.copy %a, %c : memref<4xf32> to memref<4xf32, strided<[?], offset: ?>>
  memref.dealloc %a : memref<4xf32>
  return
}

func.func @access(%m: memref<?x4xf32>, %z: memref<i32>, %i: index, %k: i32) {
  %a = memref.load %m[%i, %i] {nontemporal = true, alignment = 4} : memref<?x4xf32>
  memref.store %a, %m[%i, %i] {nontemporal = false} : memref<?x4xf32>
  %b = memref.load %z[] : memref<i32>
  %c = memref.atomic_rmw maximumf %a, %m[%i, %i] : (f32, memref<?x4xf32>) -> f32
  %d = memref.atomic_rmw "xori" %k, %z[] : (i32, memref<i32>) -> i32
  return
}

func.func @views(%m: memref<8x?x4xf32>, %one: memref<1x1xf32>, %s: memref<6x4xf32, strided<[8, 2], offset: 1>>, %i: index) {
  %a = memref.cast %m : memref<8x?x4xf32> to memref<*xf32>
  %b = memref.cast %m : memref<8x?x4xf32> to memref<?x?x4xf32, strided<[?, 4, 1], offset: ?>>
  %c = memref.reinterpret_cast %a to offset: [%i], sizes: [2, %i], strides: [%i, 1] : memref<*xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
  %d = memref.subview %m[1, %i, 0] [1, %i, 2] [1, 1, 2] : memref<8x?x4xf32> to memref<?x2xf32, strided<[4, 2], offset: ?>>
  %e = memref.subview %s[5, 0] [3, 1] [-2, 1] : memref<6x4xf32, strided<[8, 2], offset: 1>> to memref<3xf32, strided<[-16], offset: 41>>
  %f = memref.collapse_shape %m [[0, 1], [2]] : memref<8x?x4xf32> into memref<?x4xf32>
  %g = memref.collapse_shape %one [] : memref<1x1xf32> into memref<f32>
  %h = memref.collapse_shape %s [[0, 1]] : memref<6x4xf32, strided<[8, 2], offset: 1>> into memref<24xf32, strided<[2], offset: 1>>
  %j = memref.expand_shape %f [[0, 1], [2]] output_shape [%i, 2, 4] : memref<?x4xf32> into memref<?x2x4xf32>
  %k = memref.expand_shape %h [[0, 1]] output_shape [3, 8] : memref<24xf32, strided<[2], offset: 1>> into memref<3x8xf32, strided<[16, 2], offset: 1>>
  return
}

func.func @scopes_and_transfers(%m: memref<8x?xf32>, %near: memref<64xf32, 2>, %tag: memref<1xi32>, %n: index, %x: f32) {
  %0 = memref.realloc %tag : memref<1xi32> to memref<4xi32>
  %1 = memref.realloc %0(%n) {alignment = 8} : memref<4xi32> to memref<?xi32>
  %2:2 = memref.distinct_objects %m, %1 : memref<8x?xf32>, memref<?xi32>
  %3 = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %x : f32
  } {note}
  memref.alloca_scope {}
  memref.dma_start %m[%n, %n], %near[%n], %n, %1[%n], %n, %n : memref<8x?xf32>, memref<64xf32, 2>, memref<?xi32>
  memref.dma_wait %1[%n], %n : memref<?xi32>
  memref.prefetch %1[%n], write, locality<0>, instr : memref<?xi32>
  %4 = memref.generic_atomic_rmw %1[%n] : memref<?xi32> {
  ^bb0(%old: i32):
    memref.atomic_yield %old : i32
  } {note}
  return
}

func.func @more_views(%m: memref<8x?xf32, 1>, %bytes: memref<64xi8>, %any: memref<*xf32>, %sizes: memref<2xindex>, %n: index) {
  %0 = memref.extract_aligned_pointer_as_index %m : memref<8x?xf32, 1> -> index
  %1:6 = memref.extract_strided_metadata %m : memref<8x?xf32, 1> -> memref<f32, 1>, index, index, index, index, index
  %2:4 = memref.extract_strided_metadata %bytes : memref<64xi8> -> memref<i8>, index, index, index
  %3 = memref.memory_space_cast %m : memref<8x?xf32, 1> to memref<8x?xf32>
  %4 = memref.rank %any : memref<*xf32>
  %5 = memref.reshape %any(%sizes) : (memref<*xf32>, memref<2xindex>) -> memref<?x?xf32>
  %6 = memref.transpose %3 (i, j) -> (j, i) {note} : memref<8x?xf32> to memref<?x8xf32, strided<[1, ?]>>
  %7 = memref.view %bytes[%1#5][%n] : memref<64xi8> to memref<?x2xf32>
  return
}
