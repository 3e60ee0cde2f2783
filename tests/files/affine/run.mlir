// The accesses that the random programs leave out compute the same before and after they are lowered.
// RUN: spirula-opt %s --run transfers --args 1 | FileCheck %s
// RUN: spirula-opt %s --lower-affine --run transfers --args 1 | FileCheck %s
// RUN: spirula-opt %s --mlir-print-debuginfo | spirula-opt --run transfers --args 1 | FileCheck %s
// RUN: not spirula-opt %s --run divide --args 0 2>&1 | FileCheck %s --check-prefix=ZERO

memref.global constant @numbers : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

// CHECK: dense<[3, 4, 3, 4]> : vector<4xi32>
func.func @transfers(%one: index) -> vector<4xi32> {
  %three = arith.constant 3 : index
  %numbers = memref.get_global @numbers : memref<2x3xi32>
  %near = memref.alloca() : memref<5xi32>
  %tag = memref.alloca() : memref<i32>
  affine.dma_start %numbers[0, %one], %near[0], %tag[], %three : memref<2x3xi32>, memref<5xi32>, memref<i32>
  affine.dma_wait %tag[], %three : memref<i32>
  affine.for %i = 1 to 2 {
    %pair = affine.vector_load %near[%i] : memref<5xi32>, vector<2xi32>
    affine.vector_store %pair, %near[%i + 2] : memref<5xi32>, vector<2xi32>
  }
  %all = affine.vector_load %near[%one] : memref<5xi32>, vector<4xi32>
  return %all : vector<4xi32>
}

// ZERO: undefined behaviour: a divisor is not positive
func.func @divide(%n: index) -> index {
  %0 = affine.apply affine_map<()[s] -> (7 floordiv s)>()[%n]
  return %0 : index
}
