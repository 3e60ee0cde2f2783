// RUN: spirula-opt %s --run views --args [[1,2,3],[4,5,6]] | FileCheck %s --check-prefix=VIEWS
// RUN: spirula-opt %s --run globals | FileCheck %s --check-prefix=GLOBALS
// RUN: spirula-opt %s --run strided_global | FileCheck %s --check-prefix=STRIDED
// RUN: spirula-opt %s --run dynamic --args [1.5,2.5,4.0] | FileCheck %s --check-prefix=DYNAMIC
// RUN: not spirula-opt %s --run fault --args 0 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: not spirula-opt %s --run fault --args 1 2>&1 | FileCheck %s --check-prefix=FREED
// RUN: not spirula-opt %s --run fault --args 2 2>&1 | FileCheck %s --check-prefix=CONSTANT
// RUN: not spirula-opt %s --run fault --args 3 2>&1 | FileCheck %s --check-prefix=RETURNED
// RUN: not spirula-opt %s --run fault --args 4 2>&1 | FileCheck %s --check-prefix=SLICE
// RUN: not spirula-opt %s --run fault --args 5 2>&1 | FileCheck %s --check-prefix=CAST
// RUN: not spirula-opt %s --run fault --args 6 2>&1 | FileCheck %s --check-prefix=LARGE
// RUN: spirula-opt %s --run fault --args 7 | FileCheck %s --check-prefix=UNSET

// VIEWS: dense<[9, 5]> : tensor<2xi32>
// VIEWS-NEXT: dense<[1, 9, 3, 4, 5, 6]> : tensor<6xi32>
// VIEWS-NEXT: dense<{{\[\[}}9, 4], [3, 5]]> : tensor<2x2xi32>
func.func @views(%m: memref<2x3xi32>) -> (memref<2xi32, strided<[3], offset: 1>>, memref<6xi32>, memref<2x2xi32, strided<[1, 2], offset: 1>>) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %column = memref.subview %m[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
  memref.store %nine, %column[%c0] : memref<2xi32, strided<[3], offset: 1>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  %skew = memref.reinterpret_cast %m to offset: [1], sizes: [2, 2], strides: [1, 2] : memref<2x3xi32> to memref<2x2xi32, strided<[1, 2], offset: 1>>
  return %column, %flat, %skew : memref<2xi32, strided<[3], offset: 1>>, memref<6xi32>, memref<2x2xi32, strided<[1, 2], offset: 1>>
}

memref.global "private" constant @spaced : memref<2xi32, strided<[3], offset: 5>> = dense<[7, 8]>

// STRIDED: 5 : index
// STRIDED-NEXT: 3 : index
// STRIDED-NEXT: dense<[7, 8]> : tensor<2xi32>
func.func @strided_global() -> (index, index, memref<2xi32, strided<[3], offset: 5>>) {
  %m = memref.get_global @spaced : memref<2xi32, strided<[3], offset: 5>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m
    : memref<2xi32, strided<[3], offset: 5>> -> memref<i32>, index, index, index
  return %offset, %stride, %m : index, index, memref<2xi32, strided<[3], offset: 5>>
}

memref.global "private" @counter : memref<i32> = dense<10>
memref.global "private" constant @table : memref<2xi32> = dense_resource<table>

func.func @count(%by: i32) -> i32 {
  %counter = memref.get_global @counter : memref<i32>
  %old = memref.atomic_rmw addi %by, %counter[] : (i32, memref<i32>) -> i32
  return %old : i32
}

// GLOBALS: 10 : i32
// GLOBALS-NEXT: 17 : i32
func.func @globals() -> (i32, i32) {
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<2xi32>
  %seven = memref.load %table[%c1] : memref<2xi32>
  %0 = call @count(%seven) : (i32) -> i32
  %1 = call @count(%seven) : (i32) -> i32
  return %0, %1 : i32, i32
}

// DYNAMIC: dense<[3.000000e+00, 5.000000e+00, 8.000000e+00]> : tensor<3xf32>
func.func @dynamic(%t: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.addf %t, %t : tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @local() -> memref<2xi32> {
  %0 = memref.alloca() : memref<2xi32>
  return %0 : memref<2xi32>
}

func.func @fault(%which: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<2xi32>
  scf.index_switch %which
  case 0 {
    // BOUNDS: 'memref.store' op has undefined behaviour: an index is out of bounds
    memref.store %one, %m[%c2] : memref<2xi32>
    scf.yield
  }
  case 1 {
    // FREED: 'memref.load' op has undefined behaviour: the buffer has been freed
    memref.dealloc %m : memref<2xi32>
    scf.yield
  }
  case 2 {
    // CONSTANT: 'memref.copy' op has undefined behaviour: the buffer is constant
    %table = memref.get_global @table : memref<2xi32>
    memref.copy %m, %table : memref<2xi32> to memref<2xi32>
    scf.yield
  }
  case 3 {
    // RETURNED: 'memref.copy' op has undefined behaviour: the buffer has been freed
    %gone = func.call @local() : () -> memref<2xi32>
    memref.copy %gone, %m : memref<2xi32> to memref<2xi32>
    scf.yield
  }
  case 4 {
    // SLICE: 'memref.subview' op has undefined behaviour: the slice is out of bounds
    %past = memref.subview %m[%c2] [1] [1] : memref<2xi32> to memref<1xi32, strided<[1], offset: ?>>
    scf.yield
  }
  case 5 {
    // CAST: 'memref.cast' op has undefined behaviour: the sizes are not those of the type
    %open = memref.cast %m : memref<2xi32> to memref<?xi32>
    %wrong = memref.cast %open : memref<?xi32> to memref<3xi32>
    scf.yield
  }
  case 6 {
    // LARGE: 'memref.alloc' op needs more than 67108864 elements
    %large = memref.alloc() : memref<100000x100000xi32>
    scf.yield
  }
  default {
    // UNSET: poison : i32
    scf.yield
  }
  %0 = memref.load %m[%c0] : memref<2xi32>
  return %0 : i32
}

{-#
  dialect_resources: { builtin: { table: "0x040000000300000007000000" } }
#-}
