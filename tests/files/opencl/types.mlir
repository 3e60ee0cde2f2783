// RUN: spirula-opt %s --opencl-lower-types | FileCheck %s --implicit-check-not="vector<8x" --implicit-check-not="vector<1x" --implicit-check-not=i33
// RUN: spirula-opt %s --opencl-lower-types --run odd_integers --args 4294967295 | FileCheck %s --check-prefix=ODD
// RUN: spirula-opt %s --opencl-lower-types --run long_vectors --args 3 | FileCheck %s --check-prefix=LONG
// RUN: spirula-opt %s --opencl-lower-types --run one_lane --args 5 | FileCheck %s --check-prefix=ONE
// RUN: spirula-opt %s --opencl-lower-types --run in_aggregates --args 7 | FileCheck %s --check-prefix=NESTED
// RUN: spirula-opt %s --opencl-lower-types --run dot_of_parts --args 3.0 | FileCheck %s --check-prefix=DOT

!row = vector<5xi32>
!table = !spirv.struct<(i32, !spirv.array<2 x !row>, !spirv.array<2 x i32>)>
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.EntryPoint "GLCompute" @odd_integers
  spirv.EntryPoint "GLCompute" @long_vectors
  spirv.EntryPoint "GLCompute" @one_lane
  spirv.EntryPoint "GLCompute" @in_aggregates
  spirv.EntryPoint "GLCompute" @dot_of_parts

  // x + x + x wraps to 2^32 - 3 in 33 bits. The low 5 bits of that are -3, whose half is -2.
  // CHECK-LABEL: spirv.func @odd_integers
  // CHECK:         spirv.IAdd {{.*}} : i64
  // ODD: 2147483644
  spirv.func @odd_integers(%x: i32) -> i32 "None" {
    %wide = "spirv.UConvert"(%x) : (i32) -> i33
    %twice = "spirv.IAdd"(%wide, %wide) : (i33, i33) -> i33
    %sum = "spirv.IAdd"(%twice, %wide) : (i33, i33) -> i33
    %one = "spirv.Constant"() {value = 1 : i33} : () -> i33
    %half = "spirv.ShiftRightLogical"(%sum, %one) : (i33, i33) -> i33
    %word = "spirv.UConvert"(%half) : (i33) -> i32
    %low = "spirv.UConvert"(%sum) : (i33) -> i5
    %low_half = "spirv.ShiftRightArithmetic"(%low, %one) : (i5, i33) -> i5
    %signed = "spirv.SConvert"(%low_half) : (i5) -> i32
    %result = spirv.IAdd %word, %signed : i32
    spirv.ReturnValue %result : i32
  }

  // CHECK-LABEL: spirv.func @long_vectors
  // CHECK:       ^bb1(%{{.*}}: vector<4xi16>, %{{.*}}: vector<4xi16>):
  // LONG: 262160
  spirv.func @long_vectors(%i: i32) -> i32 "None" {
    %ramp = spirv.Constant dense<[1, 2, 3, 4, 5, 6, 7, 8]> : vector<8xi16>
    %doubled = spirv.IAdd %ramp, %ramp : vector<8xi16>
    spirv.Branch ^next(%doubled : vector<8xi16>)
  ^next(%v: vector<8xi16>):
    %mixed = spirv.VectorShuffle [0 : i32, 1 : i32, 2 : i32, 3 : i32, 4 : i32, 5 : i32, 7 : i32, 11 : i32] %v, %ramp
      : vector<8xi16>, vector<8xi16> -> vector<8xi16>
    %words = spirv.Bitcast %mixed : vector<8xi16> to vector<4xi32>
    %word = spirv.VectorExtractDynamic %words[%i] : vector<4xi32>, i32
    spirv.ReturnValue %word : i32
  }

  // The second row becomes 6, 7, 8, 9, 7. The result is its last lane, plus 6 * 10 and 12 * 1000.
  // CHECK-LABEL: spirv.func @in_aggregates
  // NESTED: 12067
  spirv.func @in_aggregates(%x: i32) -> i32 "None" {
    %given = "spirv.Constant"() {value = [1000 : i32, [dense<10> : !row, dense<[6, 7, 8, 9, 10]> : !row], [11 : i32, 12 : i32]]} : () -> !table
    %changed = "spirv.CompositeInsert"(%x, %given) {indices = [1 : i32, 1 : i32, 4 : i32]} : (i32, !table) -> !table
    %is_set = spirv.IEqual %x, %x : i32
    %table = "spirv.Select"(%is_set, %changed, %given) : (i1, !table, !table) -> !table
    %first = "spirv.CompositeExtract"(%table) {indices = [1 : i32, 0 : i32]} : (!table) -> !row
    %second = "spirv.CompositeExtract"(%table) {indices = [1 : i32, 1 : i32]} : (!table) -> !row
    %products = "spirv.UMulExtended"(%first, %second) : (!row, !row) -> !spirv.struct<(!row, !row)>
    %a = "spirv.CompositeExtract"(%second) {indices = [4 : i32]} : (!row) -> i32
    %b = "spirv.CompositeExtract"(%products) {indices = [0 : i32, 0 : i32]} : (!spirv.struct<(!row, !row)>) -> i32
    %scale = "spirv.CompositeExtract"(%table) {indices = [0 : i32]} : (!table) -> i32
    %last = "spirv.CompositeExtract"(%table) {indices = [2 : i32, 1 : i32]} : (!table) -> i32
    %c = spirv.IMul %scale, %last : i32
    %ab = spirv.IAdd %a, %b : i32
    %sum = spirv.IAdd %ab, %c : i32
    spirv.ReturnValue %sum : i32
  }

  // CHECK-LABEL: spirv.func @one_lane
  // ONE: 25
  spirv.func @one_lane(%x: i32) -> i32 "None" {
    %empty = "spirv.Undef"() : () -> vector<1xi32>
    %v = "spirv.CompositeInsert"(%x, %empty) {indices = [0 : i32]} : (i32, vector<1xi32>) -> vector<1xi32>
    %square = "spirv.IMul"(%v, %v) : (vector<1xi32>, vector<1xi32>) -> vector<1xi32>
    %result = "spirv.CompositeExtract"(%square) {indices = [0 : i32]} : (vector<1xi32>) -> i32
    spirv.ReturnValue %result : i32
  }

  // 3 * (1 + 2 + 3 + 4 + 5)
  // CHECK-LABEL: spirv.func @dot_of_parts
  // CHECK-NOT:     spirv.Dot
  // DOT: 4.500000e+01
  spirv.func @dot_of_parts(%x: f32) -> f32 "None" {
    %counts = "spirv.Constant"() {value = dense<[1.0, 2.0, 3.0, 4.0, 5.0]> : vector<5xf32>} : () -> vector<5xf32>
    %same = "spirv.CompositeConstruct"(%x, %x, %x, %x, %x) : (f32, f32, f32, f32, f32) -> vector<5xf32>
    %both = "spirv.CompositeConstruct"(%counts, %same) : (vector<5xf32>, vector<5xf32>) -> !spirv.array<2 x vector<5xf32>>
    %second = "spirv.CompositeExtract"(%both) {indices = [1 : i32]} : (!spirv.array<2 x vector<5xf32>>) -> vector<5xf32>
    %dot = "spirv.Dot"(%counts, %second) : (vector<5xf32>, vector<5xf32>) -> f32
    spirv.ReturnValue %dot : f32
  }
}
