// Functions on which the peepholes of `spirv` are sampled that need matrices, pointers, branches or undefined values.

!column = vector<2xf32>
!matrix = !spirv.matrix<2 x vector<2xf32>>
!pair = !spirv.struct<(i32, vector<2xi32>)>
!rows = !spirv.array<2 x !pair>

spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.func @transposes(%a: !column, %b: !column, %v: !column) -> !matrix "None" {
    %m = spirv.CompositeConstruct %a, %b : (!column, !column) -> !matrix
    %t = spirv.Transpose %m : !matrix -> !matrix
    %back = spirv.Transpose %t : !matrix -> !matrix
    %left = spirv.MatrixTimesVector %t, %v : !matrix, !column -> !column
    %right = spirv.VectorTimesMatrix %v, %t : !column, !matrix -> !column
    %products = spirv.CompositeConstruct %left, %right : (!column, !column) -> !matrix
    %first = spirv.CompositeExtract %back[0 : i32] : !matrix
    %sum = spirv.FAdd %first, %left : !column
    %all = spirv.CompositeInsert %sum, %products[0 : i32] : !column into !matrix
    spirv.ReturnValue %all : !matrix
  }

  spirv.func @trivial_products(%a: !column, %b: !column) -> !spirv.struct<(!matrix, !column, !column)> "None" {
    %one = spirv.Constant 1.0 : f32
    %zeros = spirv.Constant dense<0.0> : !column
    %m = spirv.CompositeConstruct %a, %b : (!column, !column) -> !matrix
    %same = spirv.MatrixTimesScalar %m, %one : !matrix, f32
    %left = spirv.MatrixTimesVector %m, %zeros : !matrix, !column -> !column
    %right = spirv.VectorTimesMatrix %zeros, %m : !column, !matrix -> !column
    %all = spirv.CompositeConstruct %same, %left, %right : (!matrix, !column, !column) -> !spirv.struct<(!matrix, !column, !column)>
    spirv.ReturnValue %all : !spirv.struct<(!matrix, !column, !column)>
  }

  spirv.func @splats(%v: !column, %w: !column, %s: f32, %c: i1) -> !column "None" {
    %factors = spirv.CompositeConstruct %s, %s : (f32, f32) -> !column
    %product = spirv.FMul %v, %factors : !column
    %conditions = spirv.CompositeConstruct %c, %c : (i1, i1) -> vector<2xi1>
    %chosen = spirv.Select %conditions, %product, %w : vector<2xi1>, !column
    spirv.ReturnValue %chosen : !column
  }

  spirv.func @members(%x: i32, %v: vector<2xi32>) -> !spirv.struct<(i32, i32, !pair)> "None" {
    %pair = spirv.CompositeConstruct %x, %v : (i32, vector<2xi32>) -> !pair
    %first = spirv.CompositeExtract %pair[0 : i32] : !pair
    %second = spirv.CompositeExtract %pair[1 : i32] : !pair
    %lane = spirv.CompositeExtract %second[1 : i32] : vector<2xi32>
    %deep = spirv.CompositeExtract %pair[1 : i32, 0 : i32] : !pair
    %again = spirv.CompositeConstruct %first, %second : (i32, vector<2xi32>) -> !pair
    %all = spirv.CompositeConstruct %lane, %deep, %again : (i32, i32, !pair) -> !spirv.struct<(i32, i32, !pair)>
    spirv.ReturnValue %all : !spirv.struct<(i32, i32, !pair)>
  }

  spirv.func @undefined(%c: i1, %x: i32, %v: vector<2xi32>) -> !spirv.array<3 x vector<2xi32>> "None" {
    %scalar = spirv.Undef : i32
    %vector = spirv.Undef : vector<2xi32>
    %over = spirv.Select %c, %x, %scalar : i1, i32
    %under = spirv.Select %c, %scalar, %x : i1, i32
    %chosen = spirv.CompositeConstruct %over, %under : (i32, i32) -> vector<2xi32>
    %half = spirv.CompositeInsert %scalar, %v[0 : i32] : i32 into vector<2xi32>
    %lane = spirv.CompositeExtract %vector[1 : i32] : vector<2xi32>
    %shuffled = spirv.VectorShuffle [0xffffffff : i32, 1 : i32] %v, %v : vector<2xi32>, vector<2xi32> -> vector<2xi32>
    %unpicked = spirv.CompositeExtract %shuffled[0 : i32] : vector<2xi32>
    %lanes = spirv.CompositeConstruct %lane, %unpicked : (i32, i32) -> vector<2xi32>
    %all = spirv.CompositeConstruct %chosen, %half, %lanes : (vector<2xi32>, vector<2xi32>, vector<2xi32>) -> !spirv.array<3 x vector<2xi32>>
    spirv.ReturnValue %all : !spirv.array<3 x vector<2xi32>>
  }

  spirv.func @chains(%x: i32, %y: i32, %v: vector<2xi32>) -> !rows "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %pair = spirv.CompositeConstruct %x, %v : (i32, vector<2xi32>) -> !pair
    %start = spirv.CompositeConstruct %pair, %pair : (!pair, !pair) -> !rows
    %rows = spirv.Variable : !spirv.ptr<!rows, Function>
    %same = "spirv.AccessChain"(%rows) : (!spirv.ptr<!rows, Function>) -> !spirv.ptr<!rows, Function>
    %again = "spirv.InBoundsAccessChain"(%same) : (!spirv.ptr<!rows, Function>) -> !spirv.ptr<!rows, Function>
    spirv.Store "Function" %again, %start : !rows
    %row = "spirv.AccessChain"(%again, %one) : (!spirv.ptr<!rows, Function>, i32) -> !spirv.ptr<!pair, Function>
    %first = "spirv.AccessChain"(%row, %zero) : (!spirv.ptr<!pair, Function>, i32) -> !spirv.ptr<i32, Function>
    %second = "spirv.InBoundsAccessChain"(%row, %one) : (!spirv.ptr<!pair, Function>, i32) -> !spirv.ptr<vector<2xi32>, Function>
    %lane = "spirv.InBoundsAccessChain"(%second, %zero) : (!spirv.ptr<vector<2xi32>, Function>, i32) -> !spirv.ptr<i32, Function>
    spirv.Store "Function" %first, %y : i32
    spirv.Store "Function" %lane, %x : i32
    %after = spirv.Load "Function" %rows : !rows
    spirv.ReturnValue %after : !rows
  }

  spirv.func @decorated(%x: i32) -> i32 "None" {
    %seven = spirv.Constant 7 : i32
    %constant = "spirv.mlir.decorate"(%seven) {non_uniform} : (i32) -> i32
    %difference = spirv.ISub %x, %constant : i32
    %relaxed = "spirv.mlir.decorate"(%difference) {relaxed_precision} : (i32) -> i32
    spirv.ReturnValue %relaxed : i32
  }

  spirv.func @negated_branch(%c: i1, %x: i32, %y: i32) -> i32 "None" {
    %not = spirv.LogicalNot %c : i1
    spirv.BranchConditional %not, ^yes, ^no
  ^yes:
    spirv.ReturnValue %x : i32
  ^no:
    spirv.ReturnValue %y : i32
  }
}
