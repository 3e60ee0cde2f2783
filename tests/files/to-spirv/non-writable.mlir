// RUN: spirula-opt %s --gpu-to-vulkan | FileCheck %s

// The host may bind one buffer to both arguments. A load that feeds the only store cannot move past it.
// CHECK: @once_arg_0 bind(0, 0) {aliased, non_writable} :
// CHECK: @once_arg_1 bind(0, 1) {aliased} :
// In a loop, a load may have to see the store of the trip before.
// CHECK: @repeated_arg_0 bind(0, 0) {aliased} :
// CHECK: @repeated_arg_2 bind(0, 2) {non_writable} :
gpu.module @m {
  gpu.func @once(%in: memref<i32>, %out: memref<i32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %in[] : memref<i32>
    memref.store %x, %out[] : memref<i32>
    gpu.return
  }
  gpu.func @repeated(%in: memref<i32>, %out: memref<i32>, %count: memref<i32> {llvm.noalias}) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c1 = arith.constant 1 : i32
    %n = memref.load %count[] : memref<i32>
    scf.for %i = %c1 to %n step %c1 : i32 {
      %x = memref.load %in[] : memref<i32>
      %y = arith.addi %x, %i : i32
      memref.store %y, %out[] : memref<i32>
    }
    gpu.return
  }
}
