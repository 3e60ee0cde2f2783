// RUN: spirula-opt %s --convert-vector-to-spirv | FileCheck %s

// CHECK-LABEL: func.func @short(
// CHECK-SAME: %[[V:.*]]: vector<4xf32>, %[[W:.*]]: vector<2xf32>
// CHECK: %[[X:.*]] = spirv.CompositeExtract %[[V]][3 : i32]
// CHECK-NEXT: %[[Y:.*]] = arith.negf %[[X]]
// CHECK-NEXT: %[[U:.*]] = spirv.CompositeInsert %[[Y]], %[[W]][0 : i32]
// CHECK-NEXT: %[[S:.*]] = spirv.VectorShuffle [5 : i32, 0 : i32, 2 : i32] %[[V]], %[[U]]
// CHECK-NEXT: %[[F:.*]] = spirv.GL.Fma %[[S]], %[[S]], %[[S]] {no_contraction} : vector<3xf32>
// CHECK-NEXT: spirv.Bitcast %[[F]] : vector<3xf32> to vector<3xi32>
func.func @short(%v: vector<4xf32>, %w: vector<2xf32>) -> vector<3xi32> {
  %x = vector.extract %v[3] : f32 from vector<4xf32>
  %y = arith.negf %x : f32
  %u = vector.insert %y, %w[0] : f32 into vector<2xf32>
  %s = vector.shuffle %v, %u [5, -1, 2] : vector<4xf32>, vector<2xf32>
  %f = vector.fma %s, %s, %s : vector<3xf32>
  %r = vector.bitcast %f : vector<3xf32> to vector<3xi32>
  return %r : vector<3xi32>
}

// CHECK-LABEL: func.func @computed_lane(
// CHECK: %[[X:.*]] = spirv.VectorExtractDynamic %{{.*}}[%{{.*}}] : vector<4xf32>, i32
// CHECK-NEXT: spirv.VectorInsertDynamic %[[X]], %{{.*}} : vector<2xf32>, i32
func.func @computed_lane(%v: vector<4xf32>, %w: vector<2xf32>, %i: index) -> vector<2xf32> {
  %x = vector.extract %v[%i] : f32 from vector<4xf32>
  %u = vector.insert %x, %w[%i] : f32 into vector<2xf32>
  return %u : vector<2xf32>
}

// What the expansion is written in is converted too.
// CHECK-LABEL: func.func @padded_sum(
// CHECK-COUNT-2: spirv.mlir.selection -> i32
// CHECK: spirv.GL.SMax
// CHECK-NOT: {{arith|scf|vector}}.
func.func @padded_sum(%m: memref<?xi32>, %i: index, %pad: i32) -> i32 {
  %v = vector.transfer_read %m[%i], %pad : memref<?xi32>, vector<2xi32>
  %r = vector.reduction <maxsi>, %v : vector<2xi32> into i32
  return %r : i32
}

// CHECK-LABEL: func.func @slice(
// CHECK-SAME: %[[V:.*]]: vector<4xf32>
// CHECK: %[[SECOND:.*]] = spirv.CompositeExtract %[[V]][1 : i32]
// CHECK: %[[THIRD:.*]] = spirv.CompositeExtract %[[V]][2 : i32]
// CHECK: spirv.CompositeConstruct %[[SECOND]], %[[THIRD]] :
func.func @slice(%v: vector<4xf32>) -> vector<2xf32> {
  %s = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return %s : vector<2xf32>
}
