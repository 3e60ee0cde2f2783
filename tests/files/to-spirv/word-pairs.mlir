// RUN: spirula-opt %s --gpu-to-vulkan --target-env=vulkan1.1,-Int64 | FileCheck %s

// The buffers keep eight bytes for each number. `tests/tests/to_spirv` checks what is computed.
// CHECK-NOT: Int64
// CHECK: @k_arg_0 {{.*}}array<4 x i32, stride=4>
// CHECK: spirv.UMulExtended
// CHECK-NOT: i64
gpu.module @m {
  gpu.func @k(%m: memref<vector<2xi64>>, %x: i64) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %v = memref.load %m[] : memref<vector<2xi64>>
    %low, %high = arith.mului_extended %x, %x : i64
    %same, %signed = arith.mulsi_extended %low, %high : i64
    %w = vector.insert %signed, %v[1] : i64 into vector<2xi64>
    memref.store %w, %m[] : memref<vector<2xi64>>
    gpu.return
  }
}
