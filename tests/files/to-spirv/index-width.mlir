// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan --verify-diagnostics | FileCheck %s
// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan=use-64bit-index | FileCheck %s --check-prefix=WIDE

// An index that needs more than 32 bits is never cut short.

// INT64_MAX, as PyTorch spells the end of x[a:], limits nothing.
// CHECK: %[[END:.*]] = spirv.Constant 2147483647 : i32
// CHECK: spirv.GL.SMin %{{.*}}, %[[END]]
// WIDE: spirv.Constant 9223372036854775807 : i64
gpu.module @m {
  gpu.func @k(%n: index, %out: memref<index>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %unused = arith.constant 5000000000 : index
    %end = arith.constant 9223372036854775807 : index
    %r = arith.minsi %n, %end : index
    memref.store %r, %out[] : memref<index>
    gpu.return
  }
}

// -----

// WIDE: spirv.Constant 3000000000 : i64
gpu.module @m {
  gpu.func @k(%n: index, %out: memref<i1>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{the index 3000000000 does not fit: an index has 32 bits unless the option use-64bit-index}}
    %big = arith.constant 3000000000 : index
    %r = arith.cmpi slt, %n, %big : index
    memref.store %r, %out[] : memref<i1>
    gpu.return
  }
}

// -----

// WIDE: spirv.Constant 4294967296 : i64
gpu.module @m {
  gpu.func @k(%a: memref<65536xf32>, %out: memref<index>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %side = memref.dim %a, %c0 : memref<65536xf32>
    // expected-error @below {{the index 4294967296 does not fit}}
    %area = index.mul %side, %side
    memref.store %area, %out[] : memref<index>
    gpu.return
  }
}

// -----

// WIDE: spirv.Constant dense<[1, -2147483649]> : vector<2xi64>
gpu.module @m {
  gpu.func @k(%out: memref<vector<2xindex>>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{the index -2147483649 does not fit}}
    %lanes = arith.constant dense<[1, -2147483649]> : vector<2xindex>
    memref.store %lanes, %out[] : memref<vector<2xindex>>
    gpu.return
  }
}

// -----

// WIDE: spirv.ShiftRightLogical
gpu.module @m {
  gpu.func @k(%n: index, %out: memref<index>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c32 = arith.constant 32 : index
    // expected-error @below {{shifts by 32 bits, but an index has 32 bits unless the option use-64bit-index}}
    %high = arith.shrui %n, %c32 : index
    memref.store %high, %out[] : memref<index>
    gpu.return
  }
}

// -----

// Each size fits, but the place of an element does not.
// WIDE: !spirv.array<3221225472 x i8
gpu.module @m {
  // expected-error @below {{its memory spans 3221225472 numbers, but an index has 32 bits unless the option use-64bit-index}}
  gpu.func @k(%a: memref<3x1073741824xi8>, %i: index, %x: i8) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    memref.store %x, %a[%i, %i] : memref<3x1073741824xi8>
    gpu.return
  }
}

// -----

// WIDE: spirv.Constant 2147483648 : i64
gpu.module @m {
  gpu.func @k(%a: memref<?x2x1073741824xi8>, %i: index, %x: i8) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @-1 {{use-64bit-index}}
    memref.store %x, %a[%i, %i, %i] : memref<?x2x1073741824xi8>
    gpu.return
  }
}

// -----

// WIDE: spirv.Constant 2147483650 : i64
gpu.module @m {
  gpu.func @k(%a: memref<?xi8>, %x: i8) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{use-64bit-index}}
    %far = memref.reinterpret_cast %a to offset: [2147483650], sizes: [], strides: []
      : memref<?xi8> to memref<i8, strided<[], offset: 2147483650>>
    memref.store %x, %far[] : memref<i8, strided<[], offset: 2147483650>>
    gpu.return
  }
}

// -----

// WIDE: 5000000000
gpu.module @m {
  // expected-error @below {{the index 5000000000 does not fit}}
  memref.global "private" constant @table : memref<2xindex> = dense<[1, 5000000000]>
  gpu.func @k(%out: memref<2xindex>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %table = memref.get_global @table : memref<2xindex>
    memref.copy %table, %out : memref<2xindex> to memref<2xindex>
    gpu.return
  }
}
