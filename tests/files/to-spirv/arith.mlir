// RUN: spirula-opt %s --split-input-file --convert-arith-to-spirv | FileCheck %s

// Only arith is converted, and casts stand at the seams.
// CHECK-LABEL: func.func @seams(
// CHECK-SAME: %[[I:.*]]: index, %[[V:.*]]: vector<4xf32>
// CHECK: %[[NARROW:.*]] = builtin.unrealized_conversion_cast %[[I]] : index to i32
// CHECK: %[[SUM:.*]] = spirv.IAdd %[[NARROW]], %[[NARROW]] : i32
// CHECK: builtin.unrealized_conversion_cast %[[SUM]] : i32 to index
// CHECK: %[[EXACT:.*]] = spirv.FMul %[[V]], %[[V]] {no_contraction} : vector<4xf32>
// CHECK: %[[LOOSE:.*]] = spirv.FAdd %[[EXACT]], %[[V]] : vector<4xf32>
// CHECK: math.exp %[[LOOSE]]
func.func @seams(%i: index, %v: vector<4xf32>) -> (index, vector<4xf32>) {
  %sum = arith.addi %i, %i : index
  %exact = arith.mulf %v, %v : vector<4xf32>
  %loose = arith.addf %exact, %v fastmath<fast> : vector<4xf32>
  %e = math.exp %loose : vector<4xf32>
  return %sum, %e : index, vector<4xf32>
}

// -----

// Where the target lacks i8, a sum needs no care, and a comparison extends its operands.
// CHECK-LABEL: func.func @emulated(
// CHECK: %[[SUM:.*]] = spirv.IAdd %{{.*}} : i32
// CHECK: %[[MASK:.*]] = spirv.Constant 255 : i32
// CHECK: %[[LEFT:.*]] = spirv.BitwiseAnd %[[SUM]], %[[MASK]]
// CHECK: spirv.ULessThan %[[LEFT]],
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @emulated(%a: i8, %b: i8) -> i1 {
    %sum = arith.addi %a, %b : i8
    %wrapped = arith.cmpi ult, %sum, %a : i8
    return %wrapped : i1
  }
}

// -----

// CHECK-LABEL: func.func @long_vector(
// CHECK-COUNT-5: spirv.ISub %{{.*}} : i32
// CHECK-NOT: arith.
func.func @long_vector(%a: vector<5xi32>, %b: vector<5xi32>) -> vector<5xi32> {
  %r = arith.subi %a, %b : vector<5xi32>
  return %r : vector<5xi32>
}

// -----

// CHECK-LABEL: func.func @unreachable_cycle(
// CHECK: %[[ANY:.*]] = builtin.unrealized_conversion_cast to i32
// CHECK-NEXT: return %[[ANY]]
func.func @unreachable_cycle(%a: i32) -> i32 {
  return %a : i32
^dead:
  %x = arith.index_cast %y : i32 to index
  %y = arith.index_cast %x : index to i32
  return %y : i32
}
