// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan --emit=spvasm | FileCheck %s

// A target that can only store narrow numbers has no constants of them.
// CHECK-NOT: OpCapability {{Int8|Int16|Float16}}
// CHECK-LABEL: "narrow_constants"
// CHECK-COUNT-4: OpStore
gpu.module @m [#spirv.target_env<#spirv.vce<v1.5, [Shader, StorageBuffer8BitAccess, StorageBuffer16BitAccess], []>,
                                 #spirv.resource_limits<>>] {
  gpu.func @narrow_constants(%a: memref<i8>, %b: memref<i1>, %c: memref<i16>, %d: memref<f16>)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %byte = arith.constant 5 : i8
    %true = arith.constant true
    %short = arith.constant -2 : i16
    %zero = arith.constant 0.0 : f16
    memref.store %byte, %a[] : memref<i8>
    memref.store %true, %b[] : memref<i1>
    memref.store %short, %c[] : memref<i16>
    memref.store %zero, %d[] : memref<f16>
    gpu.return
  }
}

// -----

// A loop that only selects its allocation carries nothing to the next iteration.
// CHECK-LABEL: "selected_alloca"
// CHECK: OpVariable %{{.*}} Function
// CHECK: OpLoopMerge
// CHECK-COUNT-2: OpStore
gpu.module @m {
  gpu.func @selected_alloca(%m: memref<i32>, %n: index, %c: i1) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %v = arith.constant 7 : i32
    scf.for %i = %c0 to %n step %c1 {
      %t = memref.alloca() : memref<i32>
      %to = arith.select %c, %t, %m : memref<i32>
      memref.store %v, %to[] : memref<i32>
    }
    gpu.return
  }
}
