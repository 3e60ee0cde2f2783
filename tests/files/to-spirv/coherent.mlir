// RUN: spirula-opt %s --gpu-to-vulkan --emit=spvasm | FileCheck %s

// A barrier makes writes visible only in a Coherent buffer. One that is only read before it, or that overlaps no
// other and is only written after it, needs none of that.
// CHECK: OpName %[[RELAY:[a-z_0-9]+]] "main_arg_1"
// CHECK-NOT: Coherent
// CHECK: OpDecorate %[[RELAY]] Coherent
// CHECK-NOT: Coherent
gpu.module @kernels {
  gpu.func @main(%in: memref<2xf32>, %relay: memref<2xf32>, %out: memref<2xf32> {llvm.noalias})
      kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %own = memref.load %in[%t] : memref<2xf32>
    memref.store %own, %relay[%t] : memref<2xf32>
    gpu.barrier
    %first = memref.load %relay[%c0] : memref<2xf32>
    memref.store %first, %out[%t] : memref<2xf32>
    gpu.return
  }
}
