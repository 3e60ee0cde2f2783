// RUN: spirula-opt %s --gpu-to-vulkan | FileCheck %s

// An argument that is unpacked from a word is in the storage class that it states.
// CHECK: spirv.GlobalVariable @main_arg_0 : {{.*}}, PushConstant>
// CHECK: spirv.GlobalVariable @main_arg_1 bind(1, 2) : {{.*}}, Uniform>
gpu.module @kernels {
  gpu.func @main(%x: i16 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), PushConstant>},
                 %keep: i1 {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 2), Uniform>}, %out: memref<i16>)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    scf.if %keep {
      memref.store %x, %out[] : memref<i16>
    }
    gpu.return
  }
}
