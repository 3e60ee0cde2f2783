// RUN: spirula-opt %s --run bytes | FileCheck %s --check-prefix=BYTES
// RUN: spirula-opt %s --run layouts --args [[1,2,3],[4,5,6]] | FileCheck %s --check-prefix=LAYOUTS
// RUN: spirula-opt %s --run lifetimes --args [1,2] false | FileCheck %s --check-prefix=KEPT
// RUN: not spirula-opt %s --run lifetimes --args [1,2] true 2>&1 | FileCheck %s --check-prefix=FREED
// RUN: not spirula-opt %s --run scope 2>&1 | FileCheck %s --check-prefix=FREED

// 1.0 is 0x3F800000, which lies in bytes 4 to 7.
// BYTES: dense<[0, 16256]> : tensor<2xi16>
// BYTES-NEXT: 63 : i8
func.func @bytes() -> (memref<2xi16>, i8) {
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %one = arith.constant 1.0 : f32
  %bytes = memref.alloc() : memref<8xi8>
  %float = memref.view %bytes[%c4][] : memref<8xi8> to memref<f32>
  %halves = memref.view %bytes[%c4][] : memref<8xi8> to memref<2xi16>
  memref.store %one, %float[] : memref<f32>
  %last = memref.load %bytes[%c7] : memref<8xi8>
  return %halves, %last : memref<2xi16>, i8
}

// LAYOUTS: dense<{{\[\[}}1, 2], [4, 3], [3, 6]]> : tensor<3x2xi32>
// LAYOUTS-NEXT: 3 : index
// LAYOUTS-NEXT: 2 : i32
func.func @layouts(%m: memref<2x?xi32>) -> (memref<?x2xi32, strided<[1, ?]>>, index, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<2x?xi32> to memref<?x2xi32, strided<[1, ?]>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %turned : memref<?x2xi32, strided<[1, ?]>> -> memref<i32>, index, index, index, index, index
  %tag = memref.alloc() : memref<1xi32>
  memref.dma_start %m[%c0, %c1], %m[%c1, %c0], %c2, %tag[%c0] : memref<2x?xi32>, memref<2x?xi32>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c2 : memref<1xi32>
  %old = memref.generic_atomic_rmw %m[%c0, %c1] : memref<2x?xi32> {
  ^bb0(%x: i32):
    %square = arith.muli %x, %x : i32
    memref.atomic_yield %square : i32
  }
  return %turned, %strides#1, %old : memref<?x2xi32, strided<[1, ?]>>, index, i32
}

// KEPT: [1, 2, poison] : tensor<3xi32>
// KEPT-NEXT: dense<[1, 2]> : tensor<2xi32>
// KEPT-NEXT: true
// FREED: has undefined behaviour: the buffer has been freed
func.func @lifetimes(%m: memref<2xi32>, %frees: i1) -> (memref<3xi32>, tensor<2xi32>, i1) {
  %true = arith.constant true
  %copy = bufferization.clone %m : memref<2xi32> to memref<2xi32>
  %longer = memref.realloc %copy : memref<2xi32> to memref<3xi32>
  %owned = bufferization.dealloc (%longer, %m : memref<3xi32>, memref<2xi32>) if (%true, %frees) retain (%longer : memref<3xi32>)
  %t = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  return %longer, %t, %owned : memref<3xi32>, tensor<2xi32>, i1
}

func.func @scope() -> i32 {
  %gone = memref.alloca_scope -> memref<i32> {
    %0 = memref.alloca() : memref<i32>
    memref.alloca_scope.return %0 : memref<i32>
  }
  %1 = memref.load %gone[] : memref<i32>
  return %1 : i32
}
