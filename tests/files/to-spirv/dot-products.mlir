// Sums of products of bytes use the integer dot products, in the form that the target has.
// RUN: spirula-opt %s --gpu-to-vulkan --target-env=vulkan1.3 | FileCheck %s --check-prefix=VECTORS
// RUN: spirula-opt %s --gpu-to-vulkan --target-env=vulkan1.3,-Int8 | FileCheck %s --check-prefix=PACKED
// RUN: spirula-opt %s --gpu-to-vulkan --target-env=vulkan1.3,-DotProduct | FileCheck %s --check-prefix=PLAIN

// VECTORS-COUNT-4: spirv.SDot {{.*}} : vector<4xi8> -> i32
// VECTORS: spirv.SUDot {{.*}} : vector<4xi8> -> i32
// PACKED-COUNT-4: spirv.SDot {{.*}}, <PackedVectorFormat4x8Bit> : i32 -> i32
// PACKED: spirv.SUDot {{.*}}, <PackedVectorFormat4x8Bit> : i32 -> i32
// PLAIN-NOT: Dot
// PLAIN: spirv.IMul
// PLAIN-NOT: Dot
gpu.module @kernels {
  gpu.func @main(%a: memref<2x8xi8>, %b: memref<8xi8>, %out: memref<3xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %matrix = vector.load %a[%c0, %c0] : memref<2x8xi8>, vector<2x8xi8>
    %column = vector.load %b[%c0] : memref<8xi8>, vector<8xi8>
    %old = vector.load %out[%c0] : memref<3xi32>, vector<2xi32>
    %new = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]} %matrix, %column, %old : vector<2x8xi8>, vector<8xi8> into vector<2xi32>
    vector.store %new, %out[%c0] : memref<3xi32>, vector<2xi32>

    %unsigned = arith.extui %column : vector<8xi8> to vector<8xi32>
    %signed = arith.extsi %column : vector<8xi8> to vector<8xi32>
    %products = arith.muli %unsigned, %signed : vector<8xi32>
    %sum = vector.reduction <add>, %products : vector<8xi32> into i32
    memref.store %sum, %out[%c2] : memref<3xi32>
    gpu.return
  }
}
