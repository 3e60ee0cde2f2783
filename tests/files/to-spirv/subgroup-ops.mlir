// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan --verify-diagnostics | FileCheck %s

// Without a stated subgroup size, a rotation can go through workgroup memory.
// CHECK-LABEL: spirv.func @anywhere
// CHECK: spirv.ControlBarrier
// CHECK: spirv.GroupNonUniformShuffle
// CHECK: spirv.ExtInst "NonSemantic.DebugPrintf" 1("100%% of %+5d: %.2e",
gpu.module @m {
  gpu.func @anywhere(%x: f32, %n: i16) kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
    %y, %valid = gpu.rotate %x, 1, 16 : f32
    gpu.printf "100%% of %+5hi: %.2le", %n, %y : i16, f32
    gpu.return
  }
}

// -----

// CHECK-LABEL: spirv.func @instructions
// CHECK: spirv.GroupNonUniformRotateKHR
// CHECK: spirv.GroupNonUniformBroadcastFirst
// CHECK: spirv.GroupNonUniformBroadcast <Subgroup>
gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformRotateKHR, GroupNonUniformBallot],
                                            [SPV_KHR_subgroup_rotate]>, #spirv.resource_limits<>>] {
  gpu.func @instructions(%m: memref<i64>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %x = memref.load %m[] : memref<i64>
    %y, %valid = gpu.rotate %x, 1, 16 : i64
    %first = gpu.subgroup_broadcast %y, first_active_lane : i64
    %c3 = arith.constant 3 : i32
    %third = gpu.subgroup_broadcast %first, specific_lane %c3 : i64
    memref.store %third, %m[] : memref<i64>
    gpu.return
  }
}

// -----

// Matrices need the Vulkan memory model, in which a barrier passes on only what is marked.
// CHECK: Logical Vulkan requires #spirv.vce<{{.*}}VulkanMemoryModel
// CHECK-NOT: coherent
// CHECK: spirv.GroupNonUniformShuffle
// CHECK: spirv.Store {{.*}}["NonPrivatePointer"]
// CHECK: spirv.ControlBarrier {{.*}}MakeAvailable|MakeVisible>
// CHECK: spirv.KHR.CooperativeMatrixLoad {{.*}}<RowMajor>, <NonPrivatePointer>
// CHECK: spirv.AtomicIAdd <QueueFamily>
gpu.module @m {
  gpu.func @k(%m: memref<64xi32>, %lane: i32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = gpu.subgroup_broadcast %lane, specific_lane %lane : i32
    memref.store %x, %m[%c0] : memref<64xi32>
    gpu.barrier
    %c = gpu.subgroup_mma_load_matrix %m[%c0] {leadDimension = 8 : index} : memref<64xi32> -> !gpu.mma_matrix<8x8xi32, "COp">
    gpu.subgroup_mma_store_matrix %c, %m[%c0] {leadDimension = 8 : index, transpose} : !gpu.mma_matrix<8x8xi32, "COp">, memref<64xi32>
    %old = memref.atomic_rmw addi %x, %m[%c0] : (i32, memref<64xi32>) -> i32
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%m: memref<80xf32>, %i: index) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    // expected-error @below {{has rows that do not start at multiples of 16 bytes}}
    %c = gpu.subgroup_mma_load_matrix %m[%i] {leadDimension = 9 : index} : memref<80xf32> -> !gpu.mma_matrix<8x8xf32, "COp">
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.6, [Shader, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]>,
    #spirv.resource_limits<cooperative_matrix_properties_khr = [#spirv.coop_matrix_props_khr<m_size = 16, n_size = 16, k_size = 16,
      a_type = f32, b_type = f32, c_type = f32, result_type = f32, acc_sat = false, scope = <Subgroup>>]>>] {
  gpu.func @k(%x: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %a = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<8x8xf32, "AOp">
    %b = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<8x8xf32, "BOp">
    %c = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<8x8xf32, "COp">
    // expected-error @below {{has sizes or types that the target's cooperative_matrix_properties_khr lack}}
    %d = gpu.subgroup_mma_compute %a, %b, %c
      : !gpu.mma_matrix<8x8xf32, "AOp">, !gpu.mma_matrix<8x8xf32, "BOp"> -> !gpu.mma_matrix<8x8xf32, "COp">
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%i: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{has no size that Vulkan can know before it runs}}
    %shared = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %byte = memref.load %shared[%i] : memref<?xi8, #gpu.address_space<workgroup>>
    gpu.return
  }
}

// -----

// The launch gives the bytes of dynamic shared memory.
// CHECK: @__workgroup_mem__launched{{.*}}array<25 x i32>
module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @launched(%i: index, %x: f32) kernel {
      %shared = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      %view = memref.view %shared[%i][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<f32, #gpu.address_space<workgroup>>
      memref.store %x, %view[] : memref<f32, #gpu.address_space<workgroup>>
      gpu.return
    }
  }
  func.func @main(%i: index, %x: f32) {
    %c1 = arith.constant 1 : index
    %bytes = arith.constant 100 : i32
    gpu.launch_func @m::@launched blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) dynamic_shared_memory_size %bytes
      args(%i : index, %x : f32)
    return
  }
}

// -----

// The unsigned instructions take no signed type.
// CHECK-LABEL: spirv.func @unsigned_maximum_of_signed
// CHECK: %[[BITS:.*]] = spirv.Bitcast %{{.*}} : si32 to i32
// CHECK: spirv.GroupNonUniformUMax {{.*}}%[[BITS]]
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @unsigned_maximum_of_signed(%in: memref<si32>, %out: memref<si32>) kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
      %x = memref.load %in[] : memref<si32>
      %y = gpu.subgroup_reduce maxui %x : (si32) -> si32
      memref.store %y, %out[] : memref<si32>
      gpu.return
    }
  }
}
