// The canonical forms of memref ops, and the cases next to them that must stay.
// RUN: spirula-opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s

// CHECK-LABEL: @through_casts
// CHECK-NOT:     memref.cast
// CHECK:         return
func.func @through_casts(%m: memref<?xi8, strided<[1]>>, %bytes: memref<16xi8>, %i: index) {
  %c = memref.cast %m : memref<?xi8, strided<[1]>> to memref<?xi8>
  %0 = memref.load %c[%i] : memref<?xi8>
  memref.store %0, %c[%i] : memref<?xi8>
  %1 = memref.atomic_rmw addi %0, %c[%i] : (i8, memref<?xi8>) -> i8
  memref.prefetch %c[%i], read, locality<0>, data : memref<?xi8>
  memref.dma_start %c[%i], %c[%i], %i, %c[%i] : memref<?xi8>, memref<?xi8>, memref<?xi8>
  memref.dma_wait %c[%i], %i : memref<?xi8>
  memref.copy %c, %bytes : memref<?xi8> to memref<16xi8>
  memref.copy %bytes, %c : memref<16xi8> to memref<?xi8>
  %2 = memref.dim %c, %i : memref<?xi8>
  %any = memref.cast %bytes : memref<16xi8> to memref<?xi8>
  %3 = memref.view %any[%i][] : memref<?xi8> to memref<f32>
  "test.use"(%2, %3) : (index, memref<f32>) -> ()
  memref.dealloc %c : memref<?xi8>
  return
}

// CHECK-LABEL: @nothing_done
// CHECK-NEXT:    %[[ALIGNED:.*]] = memref.assume_alignment
// CHECK-NEXT:    "test.use"(%arg0, %arg0, %arg0, %arg1, %[[ALIGNED]])
// CHECK-NEXT:    return
func.func @nothing_done(%m: memref<2x3xf32>, %bytes: memref<8xi8>, %empty: memref<0xf32>, %other: memref<?xf32>) {
  %zero = arith.constant 0 : index
  %0 = memref.cast %m : memref<2x3xf32> to memref<*xf32>
  %1 = memref.cast %0 : memref<*xf32> to memref<2x3xf32>
  %2 = memref.cast %1 : memref<2x3xf32> to memref<2x3xf32>
  %3 = memref.memory_space_cast %m : memref<2x3xf32> to memref<2x3xf32, 1>
  %4 = memref.memory_space_cast %3 : memref<2x3xf32, 1> to memref<2x3xf32>
  %5 = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
  %6 = memref.transpose %5 (i, j) -> (j, i) : memref<3x2xf32, strided<[1, 3]>> to memref<2x3xf32>
  %7 = memref.view %bytes[%zero][] : memref<8xi8> to memref<8xi8>
  %8 = memref.assume_alignment %m, 8 : memref<2x3xf32>
  %9 = memref.assume_alignment %8, 8 : memref<2x3xf32>
  memref.copy %m, %m : memref<2x3xf32> to memref<2x3xf32>
  memref.copy %empty, %other : memref<0xf32> to memref<?xf32>
  memref.alloca_scope {
    "test.use"(%2, %4, %6, %7, %9) : (memref<2x3xf32>, memref<2x3xf32>, memref<2x3xf32>, memref<8xi8>, memref<2x3xf32>) -> ()
  }
  return
}

// A cast that is sure to fail is still valid, but only by way of the dynamic type.
// CHECK-LABEL: @contradiction
// CHECK-COUNT-2: memref.cast
func.func @contradiction(%m: memref<4xf32>) -> memref<5xf32> {
  %0 = memref.cast %m : memref<4xf32> to memref<?xf32>
  %1 = memref.cast %0 : memref<?xf32> to memref<5xf32>
  return %1 : memref<5xf32>
}

memref.global "private" constant @ones : memref<4xf32> = dense<1.0>
memref.global "private" @changing : memref<4xf32> = dense<2.0>

// CHECK-LABEL: @known
// CHECK-NOT:     memref.alloc

// CHECK:         %[[LOADED:.*]] = memref.load
// CHECK-NEXT:    return %c2, %c4, %arg0, %cst, %[[LOADED]]
func.func @known(%n: index) -> (index, index, index, f32, f32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %m = memref.alloc(%n) : memref<4x?xf32>
  %0 = memref.rank %m : memref<4x?xf32>
  %1 = memref.dim %m, %zero : memref<4x?xf32>
  %2 = memref.dim %m, %one : memref<4x?xf32>
  %ones = memref.get_global @ones : memref<4xf32>
  %3 = memref.load %ones[%n] : memref<4xf32>
  memref.store %3, %m[%zero, %zero] : memref<4x?xf32>
  memref.dealloc %m : memref<4x?xf32>
  %changing = memref.get_global @changing : memref<4xf32>
  %4 = memref.load %changing[%n] : memref<4xf32>
  return %0, %1, %2, %3, %4 : index, index, index, f32, f32
}

// CHECK-LABEL: @constant_sizes
// CHECK:         memref.alloca(%c-1) : memref<4x?xf32>
// CHECK:         memref.view %arg0[%c4][] : memref<64xi8> to memref<4xf32>
// CHECK:         memref.dealloc %arg0
func.func @constant_sizes(%bytes: memref<64xi8>) {
  %four = arith.constant 4 : index
  %negative = arith.constant -1 : index
  %0 = memref.alloca(%four, %negative) : memref<?x?xf32>
  %1 = memref.view %bytes[%four][%four] : memref<64xi8> to memref<?xf32>
  "test.use"(%0, %1) : (memref<?x?xf32>, memref<?xf32>) -> ()
  %2 = memref.realloc %bytes : memref<64xi8> to memref<8xi8>
  memref.dealloc %2 : memref<8xi8>
  return
}

// The size is read before the list of sizes changes.
// CHECK-LABEL: @size_of_reshape
// CHECK:         %[[SIZE:.*]] = memref.load %arg1[%c0]
// CHECK-NEXT:    memref.store
// CHECK-NEXT:    return %[[SIZE]]
func.func @size_of_reshape(%m: memref<?xf32>, %sizes: memref<2xindex>) -> index {
  %zero = arith.constant 0 : index
  %0 = memref.reshape %m(%sizes) : (memref<?xf32>, memref<2xindex>) -> memref<?x?xf32>
  memref.store %zero, %sizes[%zero] : memref<2xindex>
  %1 = memref.dim %0, %zero : memref<?x?xf32>
  return %1 : index
}

// Equal types do not mean equal strides.
// CHECK-LABEL: @other_stride
// CHECK-NEXT:    memref.reinterpret_cast
func.func @other_stride(%m: memref<4xf32, strided<[?]>>, %stride: index) -> memref<4xf32, strided<[?]>> {
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [%stride]
    : memref<4xf32, strided<[?]>> to memref<4xf32, strided<[?]>>
  return %0 : memref<4xf32, strided<[?]>>
}

// CHECK-LABEL: @scope_in_loop
// CHECK:         memref.alloca_scope
func.func @scope_in_loop(%n: index) {
  affine.for %i = 0 to %n {
    memref.alloca_scope {
      %0 = memref.alloca(%i) : memref<?xf32>
      "test.use"(%0) : (memref<?xf32>) -> ()
    }
  }
  return
}

// MLIR 22 has no cast between two strides of a dimension of size 1.
// CHECK-LABEL: @other_unit_stride
// CHECK-NOT:     memref.cast
func.func @other_unit_stride(%m: memref<1x4xf32, strided<[9, 1]>>) -> memref<1x4xf32, strided<[4, 1]>> {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<1x4xf32, strided<[9, 1]>> into memref<4xf32, strided<[1]>>
  %1 = memref.expand_shape %0 [[0, 1]] output_shape [1, 4] : memref<4xf32, strided<[1]>> into memref<1x4xf32, strided<[4, 1]>>
  return %1 : memref<1x4xf32, strided<[4, 1]>>
}
