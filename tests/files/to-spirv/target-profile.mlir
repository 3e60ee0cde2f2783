// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan --target-profile=%S/small-device.json --verify-diagnostics | FileCheck %s
// RUN: not spirula-opt %s --target-profile=%s 2>&1 | FileCheck %s --check-prefix=TEXT
// RUN: not spirula-opt %s --target-profile=%S/small-device.json --target-env=vulkan1.1 2>&1 | FileCheck %s --check-prefix=BOTH

// TEXT: `--target-profile`: {{.*}}target-profile.mlir: it is no JSON
// BOTH: `--target-env` gives a target too

// Dot products of bytes would declare Int8, which the device lacks.
// CHECK: #spirv.vce<v1.3, [Shader, Int16, GroupNonUniform], []>
gpu.module @m {
  gpu.func @types(%out: memref<i64>) kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    %lane = gpu.lane_id
    %byte = arith.index_cast %lane : index to i8
    %short = arith.extsi %byte : i8 to i16
    %long = arith.extsi %short : i16 to i64
    memref.store %long, %out[] : memref<i64>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{has 512 invocations in a workgroup, but the target's max_compute_workgroup_invocations is 256}}
  gpu.func @k() kernel attributes {known_block_size = array<i32: 256, 2, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{has 3 storage buffers, but the target's maxPerStageDescriptorStorageBuffers is 2}}
  gpu.func @k(%a: i32, %b: i32, %c: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{has 1028 bytes in the buffer at binding 0, but the target's maxStorageBufferRange is 1024}}
  gpu.func @k(%m: memref<257xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%x: i32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c8 = arith.constant 8 : i32
    // expected-error @below {{spans 8 lanes, but the target's subgroup_size is 4}}
    %y, %valid = gpu.shuffle xor %x, %x, %c8 : i32
    gpu.return
  }
}
