// RUN: spirula-opt %s --gpu-to-vulkan --target-env=vulkan1.1,-Int64,-Float64 | FileCheck %s

// Every number here fits a word, so nothing carries and no loop divides. The f64 is only a constant.
// CHECK: #spirv.vce<v1.3, [Shader, SignedZeroInfNanPreserve, RoundingModeRTE]
// CHECK-NOT: spirv.UMulExtended
// CHECK-NOT: spirv.mlir.loop
// CHECK: spirv.UMod
// CHECK-NOT: spirv.mlir.loop
// CHECK: spirv.Return
gpu.module @m {
  gpu.func @k(%out: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %id = gpu.global_id x
    %n = arith.index_cast %id : index to i64
    %c7 = arith.constant 7 : i64
    %rest = arith.remsi %n, %c7 : i64
    %byte = arith.andi %rest, %c7 : i64
    %square = arith.muli %byte, %byte : i64
    %x = arith.sitofp %square : i64 to f32
    %scale = arith.constant 0.1 : f64
    %factor = arith.truncf %scale : f64 to f32
    %y = arith.mulf %x, %factor : f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}
