// Each of these needs a first step that makes nothing smaller, which no greedy order takes.
// RUN: spirula-opt %s --canonicalize --cse | FileCheck %s --check-prefix=GREEDY
// RUN: spirula-opt %s --saturate | FileCheck %s

// GREEDY-LABEL: @cancel
// GREEDY:         arith.subi
// CHECK-LABEL:  @cancel
// CHECK-NEXT:     %[[SUM:.*]] = arith.addi %arg{{[12]}}, %arg{{[12]}}
// CHECK-NEXT:     return %[[SUM]]
func.func @cancel(%x: i32, %y: i32, %z: i32) -> i32 {
  %0 = arith.addi %x, %y : i32
  %1 = arith.addi %0, %z : i32
  %2 = arith.subi %1, %x : i32
  return %2 : i32
}

// GREEDY-LABEL: @factor
// GREEDY-COUNT-2: arith.muli
// CHECK-LABEL:  @factor
// CHECK-NEXT:     arith.addi %arg{{[12]}}, %arg{{[12]}}
// CHECK-NEXT:     arith.muli
// CHECK-NEXT:     return
func.func @factor(%x: vector<4xi8>, %y: vector<4xi8>, %z: vector<4xi8>) -> vector<4xi8> {
  %0 = arith.muli %x, %y : vector<4xi8>
  %1 = arith.muli %z, %x : vector<4xi8>
  %2 = arith.addi %0, %1 : vector<4xi8>
  return %2 : vector<4xi8>
}

// The product has to be multiplied out before anything cancels.
// GREEDY-LABEL: @expand
// GREEDY:         arith.subi
// CHECK-LABEL:  @expand
// CHECK-NEXT:     %[[TWELVE:.*]] = arith.constant 12
// CHECK-NEXT:     return %[[TWELVE]]
func.func @expand(%x: i32) -> i32 {
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %0 = arith.addi %x, %c3 : i32
  %1 = arith.muli %0, %c4 : i32
  %2 = arith.shli %x, %c2 : i32
  %3 = arith.subi %1, %2 : i32
  return %3 : i32
}

// Regrouped, the sum can use one that is there anyway.
// GREEDY-LABEL: @share
// GREEDY-COUNT-3: arith.addi
// CHECK-LABEL:  @share
// CHECK-NEXT:     %[[SHARED:.*]] = arith.addi %arg0, %arg2
// CHECK-NEXT:     %[[ALL:.*]] = arith.addi
// CHECK-NEXT:     return %[[SHARED]], %[[ALL]]
func.func @share(%x: i32, %y: i32, %z: i32) -> (i32, i32) {
  %0 = arith.addi %x, %z : i32
  %1 = arith.addi %x, %y : i32
  %2 = arith.addi %1, %z : i32
  return %0, %2 : i32, i32
}

// Known bits decide the test, and the branch goes.
// GREEDY-LABEL: @known_bits
// GREEDY:         scf.if
// CHECK-LABEL:  @known_bits
// CHECK-NEXT:     return %arg1
func.func @known_bits(%x: i32, %y: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %even = arith.muli %x, %c4 : i32
  %is_one = arith.cmpi eq, %even, %c1 : i32
  %0 = scf.if %is_one -> i32 {
    %quotient = arith.divui %x, %y : i32
    scf.yield %quotient : i32
  } else {
    scf.yield %y : i32
  }
  return %0 : i32
}

// GREEDY-LABEL: @in_spirv
// GREEDY-COUNT-3: spirv.BitwiseXor
// CHECK-LABEL:  @in_spirv
// CHECK-NEXT:     %[[REST:.*]] = spirv.BitwiseXor %arg{{[12]}}, %arg{{[12]}}
// CHECK-NEXT:     spirv.ReturnValue %[[REST]]
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @in_spirv(%x: i32, %y: i32, %z: i32) -> i32 "None" {
    %0 = spirv.BitwiseXor %x, %y : i32
    %1 = spirv.BitwiseXor %0, %z : i32
    %2 = spirv.BitwiseXor %1, %x : i32
    spirv.ReturnValue %2 : i32
  }
}
