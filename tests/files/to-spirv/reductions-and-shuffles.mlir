// RUN: spirula-opt %s --convert-gpu-to-spirv=replace | FileCheck %s

gpu.module @m {
  // Reductions of one type share their scratch memory, which has a place for each invocation.
  // CHECK:         spirv.GlobalVariable @__workgroup_mem__tree{{.*}} : !spirv.ptr<!spirv.struct<(!spirv.array<24 x i32>)>, Workgroup>
  // CHECK-NOT:     spirv.GlobalVariable @__workgroup_mem__tree
  // CHECK-LABEL: spirv.func @tree
  // CHECK:         spirv.mlir.loop
  // CHECK:           spirv.GL.SMax
  // CHECK:           spirv.ControlBarrier
  // CHECK:         spirv.mlir.loop
  // CHECK:           spirv.BitwiseXor
  // CHECK:           spirv.ControlBarrier
  gpu.func @tree(%x: i32, %out: memref<i32>) kernel attributes {known_block_size = array<i32: 4, 3, 2>} {
    %most = gpu.all_reduce maxsi %x {} : (i32) -> i32
    %parity = gpu.all_reduce %most {
    ^bb0(%a: i32, %b: i32):
      %c = arith.xori %a, %b : i32
      gpu.yield %c : i32
    } : (i32) -> i32
    memref.store %parity, %out[] : memref<i32>
    gpu.return
  }

  // No instruction reduces in strided clusters, so lanes trade values at the distances 2 and 4.
  // CHECK-LABEL: spirv.func @strided
  // CHECK:         spirv.BitwiseXor %{{.*}}, %cst2_i32
  // CHECK:         %[[NEAR:.*]] = spirv.GroupNonUniformShuffle
  // CHECK:         %[[PAIR:.*]] = spirv.IAdd %arg0, %[[NEAR]]
  // CHECK:         spirv.BitwiseXor %{{.*}}, %cst4_i32
  // CHECK:         %[[FAR:.*]] = spirv.GroupNonUniformShuffle <Subgroup> %[[PAIR]]
  // CHECK:         spirv.IAdd %[[PAIR]], %[[FAR]]
  // CHECK-NOT:     spirv.GroupNonUniformShuffle
  gpu.func @strided(%x: i32, %out: memref<i32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %sum = gpu.subgroup_reduce add %x cluster(size = 4, stride = 2) : (i32) -> i32
    memref.store %sum, %out[] : memref<i32>
    gpu.return
  }

  // On a device whose subgroups have fewer than 16 lanes, this shuffle goes through workgroup memory.
  // CHECK-LABEL: spirv.func @wide_shuffle
  // CHECK:         spirv.ULessThan %{{.*}}, %cst16_i32
  // CHECK:         spirv.mlir.selection
  // CHECK:           spirv.Store "Workgroup"
  // CHECK:           spirv.ControlBarrier
  // CHECK:           spirv.Load "Workgroup"
  // CHECK:           spirv.ControlBarrier
  // CHECK:           spirv.GroupNonUniformShuffle
  gpu.func @wide_shuffle(%x: i32, %out: memref<i32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %offset = arith.constant 8 : i32
    %width = arith.constant 16 : i32
    %other, %valid = gpu.shuffle xor %x, %offset, %width : i32
    memref.store %other, %out[] : memref<i32>
    gpu.return
  }
}
