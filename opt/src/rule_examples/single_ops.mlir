// Ops that are sampled alone, at these types: those across a subgroup, and those whose values convert to several.

#subgroup = #spirv.scope<Subgroup>
#reduce = #spirv.group_operation<Reduce>
#scan = #spirv.group_operation<InclusiveScan>

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Int64, Float64, Int16], []> {
  spirv.func @long_bits(%x: i64, %d: f64) "None" {
    %0 = spirv.Bitcast %d : f64 to i64
    %1 = spirv.Bitcast %x : i64 to f64
    spirv.Return
  }

  spirv.func @long_lanes(%x: i64, %y: i64, %v: vector<3xi64>, %w: vector<2xi64>) "None" {
    %0 = spirv.CompositeConstruct %x, %w : (i64, vector<2xi64>) -> vector<3xi64>
    %1 = spirv.CompositeExtract %v[2 : i32] : vector<3xi64>
    %2 = spirv.CompositeInsert %x, %v[1 : i32] : i64 into vector<3xi64>
    %3 = spirv.VectorShuffle [4 : i32, 0 : i32] %v, %w : vector<3xi64>, vector<2xi64> -> vector<2xi64>
    %4 = spirv.UMulExtended %x, %y : !spirv.struct<(i64, i64)>
    %5 = spirv.SMulExtended %x, %y : !spirv.struct<(i64, i64)>
    %6 = spirv.UMulExtended %w, %w : !spirv.struct<(vector<2xi64>, vector<2xi64>)>
    %7 = spirv.SMulExtended %w, %w : !spirv.struct<(vector<2xi64>, vector<2xi64>)>
    spirv.Return
  }

  spirv.func @top_bits(%x: vector<4xi32>, %y: i16) "None" {
    %0 = "spirv.Any"(%x) : (vector<4xi32>) -> i1
    %1 = "spirv.All"(%x) : (vector<4xi32>) -> i1
    %2 = "spirv.All"(%y) : (i16) -> i1
    spirv.Return
  }

  spirv.func @across_a_subgroup(%x: i64, %lane: i32, %holds: i1) "None" {
    %one = spirv.Constant 1 : i32
    %two = spirv.Constant 2 : i32
    %0 = "spirv.GroupNonUniformShuffle"(%x, %one) {execution_scope = #subgroup} : (i64, i32) -> i64
    %1 = "spirv.GroupNonUniformShuffleUp"(%x, %one) {execution_scope = #subgroup} : (i64, i32) -> i64
    %2 = "spirv.GroupNonUniformShuffleDown"(%x, %one) {execution_scope = #subgroup} : (i64, i32) -> i64
    %3 = "spirv.GroupNonUniformBroadcast"(%x, %one) {execution_scope = #subgroup} : (i64, i32) -> i64
    %4 = "spirv.GroupNonUniformBroadcast"(%x, %lane) {execution_scope = #subgroup} : (i64, i32) -> i64
    %5 = "spirv.GroupNonUniformRotateKHR"(%x, %one, %two) {execution_scope = #subgroup} : (i64, i32, i32) -> i64
    %6 = "spirv.GroupNonUniformBroadcastFirst"(%x) {execution_scope = #subgroup} : (i64) -> i64
    %7 = "spirv.GroupNonUniformBitwiseAnd"(%x) {execution_scope = #subgroup, group_operation = #reduce} : (i64) -> i64
    %8 = "spirv.GroupNonUniformBitwiseOr"(%x) {execution_scope = #subgroup, group_operation = #reduce} : (i64) -> i64
    %9 = "spirv.GroupNonUniformBitwiseXor"(%x) {execution_scope = #subgroup, group_operation = #reduce} : (i64) -> i64
    %10 = "spirv.GroupNonUniformIAdd"(%x) {execution_scope = #subgroup, group_operation = #reduce} : (i64) -> i64
    %11 = "spirv.GroupNonUniformUMin"(%x) {execution_scope = #subgroup, group_operation = #reduce} : (i64) -> i64
    %12 = "spirv.GroupNonUniformSMin"(%x) {execution_scope = #subgroup, group_operation = #reduce} : (i64) -> i64
    %13 = "spirv.GroupNonUniformUMax"(%x) {execution_scope = #subgroup, group_operation = #reduce} : (i64) -> i64
    %14 = "spirv.GroupNonUniformSMax"(%x) {execution_scope = #subgroup, group_operation = #reduce} : (i64) -> i64
    %15 = "spirv.GroupNonUniformIAdd"(%x) {execution_scope = #subgroup, group_operation = #scan} : (i64) -> i64
    %16 = "spirv.GroupIAdd"(%x) {execution_scope = #subgroup, group_operation = #scan} : (i64) -> i64
    %17 = "spirv.GroupSMin"(%x) {execution_scope = #subgroup, group_operation = #scan} : (i64) -> i64
    %18 = "spirv.GroupUMax"(%x) {execution_scope = #subgroup, group_operation = #scan} : (i64) -> i64
    %19 = "spirv.GroupBroadcast"(%x, %one) {execution_scope = #subgroup} : (i64, i32) -> i64
    %scanned = "spirv.GroupNonUniformUMin"(%x) {execution_scope = #subgroup, group_operation = #scan} : (i64) -> i64
    %20 = "spirv.GroupAll"(%holds) {execution_scope = #subgroup} : (i1) -> i1
    %21 = "spirv.GroupAny"(%holds) {execution_scope = #subgroup} : (i1) -> i1
    spirv.Return
  }
}
