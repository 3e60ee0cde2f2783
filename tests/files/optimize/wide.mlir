// RUN: spirula-opt %s --spirv-algebra | FileCheck %s
// Extracts from wide composites.

!one = vector<1xi32>
!pair = !spirv.struct<(i32, i32)>
!pairs = !spirv.array<66 x !pair>

spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  // CHECK-LABEL: @member
  // CHECK-NEXT:    %[[PART:.*]] = spirv.CompositeExtract %arg1[1 : i32]
  // CHECK-NEXT:    spirv.ReturnValue %[[PART]]
  spirv.func @member(%a: !pair, %b: !pair) -> i32 "None" {
    %all = spirv.CompositeConstruct
      %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a,
      %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a,
      %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %b, %a : (
      !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair,
      !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair,
      !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair,
      !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair,
      !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair,
      !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair, !pair) -> !pairs
    %0 = spirv.CompositeExtract %all[64 : i32, 1 : i32] : !pairs
    spirv.ReturnValue %0 : i32
  }

  // CHECK-LABEL: @lanes
  // CHECK-DAG:     %[[FIRST:.*]] = spirv.CompositeExtract %arg0[2 : i32]
  // CHECK-DAG:     %[[SECOND:.*]] = spirv.CompositeExtract %arg1[0 : i32]
  // CHECK-DAG:     %[[NEITHER:.*]] = spirv.Undef : i32
  // CHECK:         spirv.CompositeConstruct %[[FIRST]], %[[SECOND]], %[[NEITHER]]
  spirv.func @lanes(%a: vector<3xi32>, %b: vector<2xi32>) -> !spirv.array<3 x i32> "None" {
    %all = spirv.VectorShuffle [
      1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32,
      1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32,
      1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32,
      1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32,
      1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32,
      1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32,
      1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32, 1 : i32,
      2 : i32, 3 : i32, -1 : i32] %a, %b : vector<3xi32>, vector<2xi32> -> vector<66xi32>
    %0 = spirv.CompositeExtract %all[63 : i32] : vector<66xi32>
    %1 = spirv.CompositeExtract %all[64 : i32] : vector<66xi32>
    %2 = spirv.CompositeExtract %all[65 : i32] : vector<66xi32>
    %3 = spirv.CompositeConstruct %0, %1, %2 : (i32, i32, i32) -> !spirv.array<3 x i32>
    spirv.ReturnValue %3 : !spirv.array<3 x i32>
  }

  // CHECK-LABEL: @vectors_of_one_lane
  // CHECK:         %[[LANE:.*]] = spirv.CompositeExtract
  // CHECK-NEXT:    spirv.ReturnValue %[[LANE]] : i32
  spirv.func @vectors_of_one_lane(%a: !one) -> i32 "None" {
    %all = spirv.CompositeConstruct
      %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a,
      %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a,
      %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a : (
      !one, !one, !one, !one, !one, !one, !one, !one, !one, !one, !one,
      !one, !one, !one, !one, !one, !one, !one, !one, !one, !one, !one,
      !one, !one, !one, !one, !one, !one, !one, !one, !one, !one, !one,
      !one, !one, !one, !one, !one, !one, !one, !one, !one, !one, !one,
      !one, !one, !one, !one, !one, !one, !one, !one, !one, !one, !one,
      !one, !one, !one, !one, !one, !one, !one, !one, !one, !one, !one) -> vector<66xi32>
    %0 = spirv.CompositeExtract %all[64 : i32] : vector<66xi32>
    spirv.ReturnValue %0 : i32
  }
}
