// RUN: spirula-opt %s --convert-memref-to-spirv --convert-arith-to-spirv | FileCheck %s

// A kernel's memory is lowered only together with its signature, by `--convert-gpu-to-spirv`.
// CHECK:      gpu.func @main(%[[DATA:.*]]: memref<2xf32>) workgroup(%[[SHARED:.*]] : memref<2xf32, 3>) kernel
// CHECK:      memref.load %[[DATA]]
// CHECK-NEXT: spirv.FAdd
// CHECK-NEXT: memref.store %{{.*}}, %[[SHARED]]
gpu.module @kernels {
  gpu.func @main(%data: memref<2xf32>) workgroup(%shared : memref<2xf32, 3>) kernel {
    %x = gpu.thread_id x
    %value = memref.load %data[%x] : memref<2xf32>
    %twice = arith.addf %value, %value : f32
    memref.store %twice, %shared[%x] : memref<2xf32, 3>
    gpu.return
  }
}
