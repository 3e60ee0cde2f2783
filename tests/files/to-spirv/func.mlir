// RUN: spirula-opt %s --convert-func-to-spirv | FileCheck %s

// Several results travel in a struct, and a vector that SPIR-V lacks as its lanes.
// CHECK-LABEL: spirv.func @pair(
// CHECK-SAME: %[[A:[a-z0-9]+]]: i32, %[[B:[a-z0-9]+]]: f32) -> !spirv.struct<(f32, i32)> "DontInline"
// CHECK-NEXT: %[[BOTH:.*]] = spirv.CompositeConstruct %[[B]], %[[A]]
// CHECK-NEXT: spirv.ReturnValue %[[BOTH]]
func.func @pair(%a: index, %b: vector<1xf32>) -> (vector<1xf32>, index) attributes {no_inline} {
  return %b, %a : vector<1xf32>, index
}

// CHECK-LABEL: spirv.func @caller(
// CHECK-SAME: !spirv.ptr<!spirv.struct<(!spirv.array<6 x f32, stride=4> [0])>, StorageBuffer>
// CHECK-SAME: !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
// CHECK-NEXT: %[[BOTH:.*]] = spirv.FunctionCall @pair(
// CHECK: %[[SECOND:.*]] = spirv.CompositeExtract %[[BOTH]][1 : i32]
// CHECK-NEXT: spirv.ReturnValue %[[SECOND]]
func.func @caller(%a: index, %b: vector<1xf32>, %m: memref<2x3xf32>, %d: memref<?xi32>) -> index {
  %r:2 = call @pair(%a, %b) : (index, vector<1xf32>) -> (vector<1xf32>, index)
  return %r#1 : index
}
