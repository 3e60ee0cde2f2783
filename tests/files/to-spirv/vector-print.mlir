// vector.print becomes a debug printf with the same punctuation.
// RUN: spirula-opt %s --gpu-to-vulkan | FileCheck %s

// CHECK: "( ( %g, %g ), ( %g, %g ) )\0A"
// CHECK: "%u, "
// CHECK: "100%%"
gpu.module @kernels {
  gpu.func @main(%m: memref<2x2xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %i = gpu.thread_id x
    %v = vector.load %m[%i, %i] : memref<2x2xf32>, vector<2x2xf32>
    vector.print %v : vector<2x2xf32>
    vector.print %i : index punctuation <comma>
    vector.print str "100%"
    gpu.return
  }
}
