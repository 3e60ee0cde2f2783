// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan --emit=spvasm | FileCheck %s

// The range of a buffer tells one dynamic size, where that is exact. Push constants tell all else.

// CHECK-NOT: PushConstant
// CHECK-COUNT-3: OpArrayLength
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @exact(%a: memref<?xf32>, %b: memref<?x4xi8>, %c: memref<?x3xf32, strided<[8, 1], offset: 2>>,
                  %out: memref<vector<3xindex>>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %0 = memref.dim %a, %c0 : memref<?xf32>
    %1 = memref.dim %b, %c0 : memref<?x4xi8>
    %2 = memref.dim %c, %c0 : memref<?x3xf32, strided<[8, 1], offset: 2>>
    %sizes = vector.from_elements %0, %1, %2 : vector<3xindex>
    memref.store %sizes, %out[] : memref<vector<3xindex>>
    gpu.return
  }
}

// -----

// Bytes in words, halves of bytes, an inner dimension of a view, a dynamic offset, and two dynamic sizes.
// CHECK-LABEL: "inexact"
// CHECK: OpMemberName %[[BLOCK:.*]] 0 "arg0.size0"
// CHECK-NEXT: OpMemberName %[[BLOCK]] 1 "arg1.size0"
// CHECK-NEXT: OpMemberName %[[BLOCK]] 2 "arg2.size1"
// CHECK-NEXT: OpMemberName %[[BLOCK]] 3 "arg3.offset"
// CHECK-NEXT: OpMemberName %[[BLOCK]] 4 "arg4.size0"
// CHECK-NEXT: OpMemberName %[[BLOCK]] 5 "arg4.size1"
// CHECK-NOT: OpArrayLength
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @inexact(%a: memref<?xi8>, %b: memref<?xi4>, %c: memref<2x?x4xf32, strided<[32, 4, 1]>>,
                    %d: memref<3xindex, strided<[1], offset: ?>>, %out: memref<?x?xindex>)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0 = memref.dim %a, %c0 : memref<?xi8>
    %1 = memref.dim %b, %c0 : memref<?xi4>
    %2 = memref.dim %c, %c1 : memref<2x?x4xf32, strided<[32, 4, 1]>>
    %3 = memref.load %d[%0] : memref<3xindex, strided<[1], offset: ?>>
    memref.store %3, %out[%1, %2] : memref<?x?xindex>
    gpu.return
  }
}

// -----

// Halves of bytes that are only read need no more than the bytes that hold them.
// CHECK-LABEL: "nibbles"
// CHECK: %[[BYTE:.*]] = OpTypeInt 8 0
// CHECK: OpLoad %[[BYTE]]
gpu.module @m {
  gpu.func @nibbles(%a: memref<12xi4>, %b: memref<i32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c10 = arith.constant 10 : index
    %x = memref.load %a[%c10] : memref<12xi4>
    %y = arith.extui %x : i4 to i32
    memref.store %y, %b[] : memref<i32>
    gpu.return
  }
}
