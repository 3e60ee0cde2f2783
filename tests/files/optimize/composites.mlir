// RUN: spirula-opt %s --spirv-algebra | FileCheck %s
// The algebra of matrices, structs and pointers, whose rules the checker cannot make IR for.

!m = !spirv.matrix<2 x vector<2xf32>>
!pair = !spirv.struct<(vector<2xf32>, i32)>
!whole = !spirv.ptr<!spirv.array<2 x vector<2xf32>>, Function>
!row = !spirv.ptr<vector<2xf32>, Function>
!lane = !spirv.ptr<f32, Function>
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>

spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  // CHECK-LABEL: @transposes
  // CHECK-NEXT:    %[[LEFT:.*]] = spirv.VectorTimesMatrix %arg1, %arg0
  // CHECK-NEXT:    %[[RIGHT:.*]] = spirv.MatrixTimesVector %arg0, %[[LEFT]]
  // CHECK-NEXT:    spirv.ReturnValue %[[RIGHT]]
  spirv.func @transposes(%m: !m, %v: vector<2xf32>) -> vector<2xf32> "None" {
    %one = spirv.Constant 1.0 : f32
    %0 = "spirv.MatrixTimesScalar"(%m, %one) : (!m, f32) -> !m
    %1 = "spirv.Transpose"(%0) : (!m) -> !m
    %2 = "spirv.Transpose"(%1) : (!m) -> !m
    %3 = "spirv.Transpose"(%2) : (!m) -> !m
    %4 = "spirv.MatrixTimesVector"(%3, %v) : (!m, vector<2xf32>) -> vector<2xf32>
    %5 = "spirv.VectorTimesMatrix"(%4, %3) : (vector<2xf32>, !m) -> vector<2xf32>
    spirv.ReturnValue %5 : vector<2xf32>
  }

  // CHECK-LABEL: @zeros
  // CHECK-NEXT:    %[[ZERO:.*]] = spirv.Constant dense<0.0
  // CHECK-NEXT:    spirv.ReturnValue %[[ZERO]]
  spirv.func @zeros(%m: !m) -> vector<2xf32> "None" {
    %zero = spirv.Constant dense<0.0> : vector<2xf32>
    %0 = "spirv.MatrixTimesVector"(%m, %zero) : (!m, vector<2xf32>) -> vector<2xf32>
    %1 = "spirv.VectorTimesMatrix"(%0, %m) : (vector<2xf32>, !m) -> vector<2xf32>
    spirv.ReturnValue %1 : vector<2xf32>
  }

  // CHECK-LABEL: @vectors
  // CHECK-NEXT:    %[[A:.*]] = spirv.VectorTimesScalar %arg0, %arg1
  // CHECK-NEXT:    %[[B:.*]] = spirv.VectorTimesScalar %[[A]], %arg1
  // CHECK-NEXT:    %[[C:.*]] = spirv.Select %arg2, %[[B]], %arg0
  // CHECK-NEXT:    spirv.CompositeExtract %[[C]][1 : i32]
  spirv.func @vectors(%v: vector<2xf32>, %s: f32, %c: i1) -> f32 "None" {
    %axis = spirv.Constant dense<[0.0, 1.0]> : vector<2xf32>
    %0 = spirv.FNegate %v : vector<2xf32>
    %1 = spirv.FNegate %s : f32
    %2 = "spirv.VectorTimesScalar"(%0, %1) : (vector<2xf32>, f32) -> vector<2xf32>
    %splat = spirv.CompositeConstruct %s, %s : (f32, f32) -> vector<2xf32>
    %3 = spirv.FMul %2, %splat : vector<2xf32>
    %all = spirv.CompositeConstruct %c, %c : (i1, i1) -> vector<2xi1>
    %4 = spirv.Select %all, %3, %v : vector<2xi1>, vector<2xf32>
    %5 = "spirv.Dot"(%4, %axis) : (vector<2xf32>, vector<2xf32>) -> f32
    spirv.ReturnValue %5 : f32
  }

  // CHECK-LABEL: @dynamic_lanes
  // CHECK-NEXT:    spirv.CompositeInsert %arg1, %arg0[1 : i32]
  // CHECK-NEXT:    spirv.ReturnValue
  spirv.func @dynamic_lanes(%v: vector<4xf32>, %s: f32, %i: i32) -> vector<4xf32> "None" {
    %one = spirv.Constant 1 : i32
    %0 = "spirv.VectorInsertDynamic"(%v, %s, %i) : (vector<4xf32>, f32, i32) -> vector<4xf32>
    %1 = "spirv.VectorExtractDynamic"(%0, %i) : (vector<4xf32>, i32) -> f32
    %2 = "spirv.VectorInsertDynamic"(%v, %1, %one) : (vector<4xf32>, f32, i32) -> vector<4xf32>
    spirv.ReturnValue %2 : vector<4xf32>
  }

  // CHECK-LABEL: @members
  // CHECK-NEXT:    spirv.CompositeExtract %arg0[0 : i32, 1 : i32]
  // CHECK-NEXT:    spirv.ReturnValue
  spirv.func @members(%p: !pair, %n: i32) -> f32 "None" {
    %0 = spirv.CompositeExtract %p[0 : i32] : !pair
    %1 = spirv.CompositeExtract %p[1 : i32] : !pair
    %again = spirv.CompositeConstruct %0, %1 : (vector<2xf32>, i32) -> !pair
    %2 = spirv.CompositeExtract %again[0 : i32] : !pair
    %other = spirv.CompositeConstruct %2, %n : (vector<2xf32>, i32) -> !pair
    %3 = spirv.CompositeExtract %other[0 : i32] : !pair
    %4 = spirv.CompositeExtract %3[1 : i32] : vector<2xf32>
    spirv.ReturnValue %4 : f32
  }

  // CHECK-LABEL: @chains
  // CHECK-COUNT-4: spirv.AccessChain %arg0[%arg1, %arg1]
  // CHECK-NEXT:    spirv.CopyMemory
  spirv.func @chains(%p: !whole, %i: i32) "None" {
    %0 = "spirv.AccessChain"(%p) : (!whole) -> !whole
    %1 = "spirv.InBoundsAccessChain"(%0) : (!whole) -> !whole
    %plain = "spirv.AccessChain"(%1, %i) : (!whole, i32) -> !row
    %bounded = "spirv.InBoundsAccessChain"(%1, %i) : (!whole, i32) -> !row
    %a = "spirv.AccessChain"(%plain, %i) : (!row, i32) -> !lane
    %b = "spirv.AccessChain"(%bounded, %i) : (!row, i32) -> !lane
    %c = "spirv.InBoundsAccessChain"(%plain, %i) : (!row, i32) -> !lane
    %d = "spirv.InBoundsAccessChain"(%bounded, %i) : (!row, i32) -> !lane
    "spirv.CopyMemory"(%a, %b) : (!lane, !lane) -> ()
    "spirv.CopyMemory"(%c, %d) : (!lane, !lane) -> ()
    spirv.Return
  }

  // CHECK-LABEL: @image
  // CHECK-NEXT:    spirv.ReturnValue %arg0
  spirv.func @image(%image: !image, %sampler: !spirv.sampler) -> !image "None" {
    %0 = "spirv.SampledImage"(%image, %sampler) : (!image, !spirv.sampler) -> !spirv.sampled_image<!image>
    %1 = "spirv.Image"(%0) : (!spirv.sampled_image<!image>) -> !image
    spirv.ReturnValue %1 : !image
  }

  "spirv.GlobalConstant"() {sym_name = "seven", type = i32, value = 7 : i32} : () -> ()

  // CHECK-LABEL: @branch
  // CHECK-NEXT:    %[[SEVEN:.*]] = spirv.Constant 7
  // CHECK-NEXT:    %[[SUM:.*]] = spirv.IAdd %arg1, %[[SEVEN]]
  // CHECK-NEXT:    spirv.BranchConditional %arg0, ^bb2, ^bb1
  // CHECK:         spirv.ReturnValue %[[SUM]]
  spirv.func @branch(%c: i1, %x: i32) -> i32 "None" {
    %seven = "spirv.mlir.referenceof"() {spec_const = @seven} : () -> i32
    %sum = spirv.IAdd %x, %seven : i32
    %relaxed = "spirv.mlir.decorate"(%sum) {relaxed_precision} : (i32) -> i32
    %not = spirv.LogicalNot %c : i1
    spirv.BranchConditional %not, ^yes, ^no
  ^yes:
    spirv.ReturnValue %relaxed : i32
  ^no:
    spirv.ReturnValue %x : i32
  }
}
