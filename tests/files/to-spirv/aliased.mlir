// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan | FileCheck %s

// The host may bind one buffer to any two memrefs, unless one is `llvm.noalias`.
// CHECK: @any_arg_0 bind(0, 0) {aliased} :
// CHECK: @any_arg_1 bind(0, 1) {aliased} :
// CHECK: @any_arg_2 bind(0, 2) :
// CHECK: @any_arg_3 bind(0, 3) {non_writable} :
gpu.module @m {
  gpu.func @any(%a: memref<i32>, %b: memref<i32>, %c: memref<i32> {llvm.noalias}, %x: i32)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    memref.store %x, %c[] : memref<i32>
    memref.copy %a, %b : memref<i32> to memref<i32>
    gpu.return
  }
}

// -----

// Two arguments at one binding are the same memory, whatever they claim.
// CHECK: @same_arg_0 bind(0, 0) {aliased} :
// CHECK: @same_arg_1 bind(0, 0) {aliased} :
gpu.module @m {
  gpu.func @same(%a: memref<i32> {llvm.noalias}, %b: memref<i32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>})
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    memref.copy %a, %b : memref<i32> to memref<i32>
    gpu.return
  }
}

// -----

// What is written to one buffer before a barrier may be read or overwritten through another after it.
// CHECK: @across_arg_0 bind(0, 0) {aliased, coherent} :
// CHECK: @across_arg_1 bind(0, 1) {aliased, coherent} :
// CHECK: @across_arg_2 bind(0, 2) {aliased, coherent} :
gpu.module @m {
  gpu.func @across(%early: memref<i32>, %late: memref<i32>, %out: memref<i32>, %x: i32)
      kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    memref.store %x, %early[] : memref<i32>
    gpu.barrier
    memref.copy %late, %out : memref<i32> to memref<i32>
    gpu.return
  }
}

// -----

// No buffer is written before the barrier, as in a tiled product, so none pays for coherence.
// CHECK: @tiled_arg_0 bind(0, 0) {aliased} :
// CHECK: @tiled_arg_1 bind(0, 1) {aliased} :
gpu.module @m {
  gpu.func @tiled(%in: memref<i32>, %out: memref<i32>) workgroup(%tile: memref<i32, 3>)
      kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    memref.copy %in, %tile : memref<i32> to memref<i32, 3>
    gpu.barrier
    memref.copy %tile, %out : memref<i32, 3> to memref<i32>
    gpu.return
  }
}

// -----

// The atomics of other invocations must see the store that clears a counter.
// CHECK: @count_arg_0 bind(0, 0) {coherent} :
gpu.module @m {
  gpu.func @count(%counter: memref<i32>, %x: i32) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    memref.store %x, %counter[] : memref<i32>
    gpu.barrier
    %old = memref.atomic_rmw addi %x, %counter[] : (i32, memref<i32>) -> i32
    gpu.return
  }
}
