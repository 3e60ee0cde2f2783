// RUN: spirula-opt %s --gpu-to-vulkan | FileCheck %s

// The array of a uniform buffer has a stride of 16, so the elements lie four to a vector.
// CHECK: spirv.GlobalVariable @main_arg_0 bind(0, 0) : {{.*}}!spirv.array<2 x vector<4xf32>, stride=16> [0]), Block>, Uniform>
// CHECK: spirv.GlobalVariable @main_arg_1 : {{.*}}, PushConstant>
// CHECK-DAG: %[[ROW:.*]] = spirv.Constant 1 : i32
// CHECK-DAG: %[[LANE:.*]] = spirv.Constant 2 : i32
// CHECK: spirv.AccessChain %{{.*}}[%{{.*}}, %[[ROW]], %[[LANE]]]
gpu.module @kernels {
  gpu.func @main(%table: memref<7xf32, #spirv.storage_class<Uniform>>, %at: memref<index, 7>, %out: memref<?xf32>)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c6 = arith.constant 6 : index
    %v = memref.load %table[%c6] : memref<7xf32, #spirv.storage_class<Uniform>>
    %i = memref.load %at[] : memref<index, 7>
    memref.store %v, %out[%i] : memref<?xf32>
    gpu.return
  }
}
