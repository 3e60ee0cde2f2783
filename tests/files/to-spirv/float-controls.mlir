// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan | FileCheck %s
// RUN: spirula-opt %s --split-input-file --gpu-to-vulkan -O | FileCheck %s

// `x - x` is a NaN if `x` is infinite. The target has only one of the modes.
// CHECK-LABEL: spirv.func @nan_is_kept(
// CHECK:       spirv.FSub %[[X:[0-9]+]], %[[X]] {no_contraction}
// CHECK:       spirv.IsNan
// CHECK-NOT:   RoundingModeRTE
// CHECK:       @nan_is_kept "SignedZeroInfNanPreserve", 32
// CHECK-NOT:   RoundingModeRTE
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Shader, SignedZeroInfNanPreserve], []>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @nan_is_kept(%m: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      %x = memref.load %m[] : memref<f32>
      %d = arith.subf %x, %x : f32
      %is = math.isnan %d : f32
      %y = arith.uitofp %is : i1 to f32
      memref.store %y, %m[] : memref<f32>
      gpu.return
    }
  }
}

// -----

// Without the modes, a conversion rounds by its bits.
// CHECK-LABEL: spirv.func @plain_target(
// CHECK:       spirv.GL.FindUMsb
// CHECK-NOT:   {{SignedZeroInfNanPreserve|RoundingModeRTE}}
// CHECK:       // -----
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @plain_target(%i: memref<i32>, %f: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      %n = memref.load %i[] : memref<i32>
      %x = arith.sitofp %n : i32 to f32
      memref.store %x, %f[] : memref<f32>
      gpu.return
    }
  }
}

// -----

gpu.module @m {
  // With no target, each width gets both modes. A stated rounding needs neither.
  // CHECK-LABEL: spirv.func @conversions(
  // CHECK-NOT:   spirv.FConvert
  // CHECK:       spirv.GL.RoundEven
  // CHECK:       spirv.ConvertSToF %{{.*}} {no_contraction}
  // CHECK-DAG:   @conversions "SignedZeroInfNanPreserve", 16
  // CHECK-DAG:   @conversions "SignedZeroInfNanPreserve", 32
  // CHECK-DAG:   @conversions "RoundingModeRTE", 16
  // CHECK-DAG:   @conversions "RoundingModeRTE", 32
  gpu.func @conversions(%f: memref<f32>, %h: memref<f16>, %n: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %f[] : memref<f32>
    %half = arith.truncf %x to_nearest_even : f32 to f16
    memref.store %half, %h[] : memref<f16>
    %y = arith.sitofp %n : i32 to f32
    memref.store %y, %f[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: spirv.func @all_fast(
  // CHECK-NOT:   {{no_contraction|SignedZeroInfNanPreserve|RoundingModeRTE}}
  gpu.func @all_fast(%m: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %m[] : memref<f32>
    %three = arith.constant 3.0 : f32
    %y = arith.divf %three, %x fastmath<fast> : f32
    %z = math.fma %x, %y, %three fastmath<fast> : f32
    memref.store %z, %m[] : memref<f32>
    gpu.return
  }

  // The flags of one op say nothing of a value that passes it by.
  // CHECK-LABEL: spirv.func @fast_and_a_copy(
  // CHECK:       @fast_and_a_copy "SignedZeroInfNanPreserve", 32
  gpu.func @fast_and_a_copy(%m: memref<f32>, %copy: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %m[] : memref<f32>
    memref.store %x, %copy[] : memref<f32>
    %y = arith.mulf %x, %x fastmath<fast> : f32
    memref.store %y, %m[] : memref<f32>
    gpu.return
  }

  // Regrouping does not make `x * 0` zero.
  // CHECK-LABEL: spirv.func @regroups_only(
  // CHECK:       spirv.FMul %{{[^ ]*}}, %{{[^ ]*}} : f32
  // CHECK:       @regroups_only "SignedZeroInfNanPreserve", 32
  gpu.func @regroups_only(%m: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %m[] : memref<f32>
    %zero = arith.constant 0.0 : f32
    %y = arith.mulf %x, %zero fastmath<reassoc,contract> : f32
    memref.store %y, %m[] : memref<f32>
    gpu.return
  }
}
