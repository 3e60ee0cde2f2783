// RUN: spirula-opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s
// RUN: spirula-opt %s --allow-unregistered-dialect --canonicalize --target-env=vulkan1.2 | FileCheck %s --check-prefix=TARGET

// `index` has 64 bits, unless the code is for a device or has a data layout of its own.

// CHECK-LABEL:  func.func @host
// CHECK-NEXT:     return %arg0, %arg0, %arg1
// TARGET-LABEL: func.func @host
// TARGET-NOT:     return
// TARGET:         arith.index_cast %arg0 : i64 to index
// TARGET:         arith.index_castui %arg0 : i64 to index
// TARGET:         arith.maxsi
func.func @host(%wide: i64, %index: index) -> (i64, i64, index) {
  %least = arith.constant -9223372036854775808 : index
  %0 = arith.index_cast %wide : i64 to index
  %1 = arith.index_cast %0 : index to i64
  %2 = arith.index_castui %wide : i64 to index
  %3 = arith.index_castui %2 : index to i64
  %4 = arith.maxsi %index, %least : index
  return %1, %3, %4 : i64, i64, index
}

// CHECK-LABEL: func.func @too_wide
// CHECK-NEXT:    arith.index_cast %arg0 : i128 to index
func.func @too_wide(%wide: i128) -> i128 {
  %0 = arith.index_cast %wide : i128 to index
  %1 = arith.index_cast %0 : index to i128
  return %1 : i128
}

// CHECK-LABEL: func.func @launch
// CHECK:         gpu.launch
// CHECK-NEXT:      arith.index_cast %arg0 : i64 to index
func.func @launch(%wide: i64, %n: index, %out: memref<i64>) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %0 = arith.index_cast %wide : i64 to index
    %1 = arith.index_cast %0 : index to i64
    memref.store %1, %out[] : memref<i64>
    gpu.terminator
  }
  return
}

gpu.module @kernels {
  // CHECK-LABEL: gpu.func @kernel
  // CHECK-NEXT:    arith.index_cast %arg0 : i64 to index
  gpu.func @kernel(%wide: i64, %out: memref<i64>) kernel {
    %0 = arith.index_cast %wide : i64 to index
    %1 = arith.index_cast %0 : index to i64
    memref.store %1, %out[] : memref<i64>
    gpu.return
  }

  // CHECK-LABEL: func.func @helper
  // CHECK-NEXT:    arith.index_castui %arg0 : i64 to index
  func.func @helper(%wide: i64) -> i64 {
    %0 = arith.index_castui %wide : i64 to index
    %1 = arith.index_castui %0 : index to i64
    return %1 : i64
  }
}

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
  // CHECK-LABEL: func.func @own_layout
  // CHECK-NEXT:    arith.index_cast %arg0 : i64 to index
  func.func @own_layout(%wide: i64) -> i64 {
    %0 = arith.index_cast %wide : i64 to index
    %1 = arith.index_cast %0 : index to i64
    return %1 : i64
  }
}
