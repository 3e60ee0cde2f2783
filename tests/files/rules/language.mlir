// RUN: spirula-opt %s --rules %S/Inputs/language.rules | FileCheck %s

// CHECK-LABEL: @repeated
// CHECK-NEXT:    %[[SUM:.*]] = arith.addi
// CHECK-NEXT:    %[[KEPT:.*]] = arith.subi %[[SUM]], %arg2
// CHECK-NEXT:    return %arg0, %arg1, %[[KEPT]]
func.func @repeated(%a: i32, %b: i32, %c: i32) -> (i32, i32, i32) {
  %sum = arith.addi %a, %b : i32
  %0 = arith.subi %sum, %b : i32
  %1 = arith.subi %sum, %a : i32
  %2 = arith.subi %sum, %c : i32
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: @computed
// CHECK:         %[[THREE:.*]] = arith.constant dense<3> : vector<2xi16>
// CHECK:         arith.shrui %arg0, %[[THREE]]
// CHECK-NEXT:    arith.divui
func.func @computed(%x: vector<2xi16>) -> (vector<2xi16>, vector<2xi16>) {
  %splat = arith.constant dense<8> : vector<2xi16>
  %mixed = arith.constant dense<[8, 4]> : vector<2xi16>
  %0 = arith.divui %x, %splat : vector<2xi16>
  %1 = arith.divui %x, %mixed : vector<2xi16>
  return %0, %1 : vector<2xi16>, vector<2xi16>
}

// CHECK-LABEL: @attributes
// CHECK-NEXT:    arith.cmpi ult, %arg1, %arg0
// CHECK-NEXT:    arith.cmpi sge, %arg0, %arg1
func.func @attributes(%a: i8, %b: i8) -> (i1, i1) {
  %0 = arith.cmpi ugt, %a, %b : i8
  %1 = arith.cmpi sge, %a, %b : i8
  return %0, %1 : i1, i1
}

// CHECK-LABEL: @types
// CHECK-NEXT:    arith.extsi %arg0 : vector<3xi8> to vector<3xi16>
// CHECK-NEXT:    arith.extui {{.*}} to vector<3xi64>
// CHECK-NEXT:    arith.extsi %arg1 : i8 to i64
func.func @types(%v: vector<3xi8>, %s: i8) -> (vector<3xi64>, i64) {
  %0 = arith.extsi %v : vector<3xi8> to vector<3xi64>
  %1 = arith.extsi %s : i8 to i64
  return %0, %1 : vector<3xi64>, i64
}

// CHECK-LABEL: @results
// CHECK:         %[[SUM:[a-z]+]], %{{.*}} = arith.addui_extended %arg0, %arg1
// CHECK:         %[[TEST:.*]] = arith.cmpi eq, %arg1
// CHECK-NEXT:    return %[[SUM]], %arg0, %[[TEST]]
func.func @results(%a: i8, %b: i8) -> (i8, i8, i1) {
  %true = arith.constant true
  %low, %high = arith.mului_extended %a, %b : i8
  %sum, %carry = arith.addui_extended %b, %b : i8, i1
  %not = arith.xori %carry, %true : i1
  return %low, %high, %not : i8, i8, i1
}

// CHECK-LABEL: @polynomial
// CHECK:         %[[A:.*]] = arith.muli %arg0, %c5_i32
// CHECK-NEXT:    %[[B:.*]] = arith.addi %[[A]], %c2_i32
// CHECK-NEXT:    %[[C:.*]] = arith.muli %arg0, %[[B]]
// CHECK-NEXT:    arith.addi %[[C]], %c3_i32
func.func @polynomial(%x: i32) -> i32 {
  %0 = math.ctpop %x : i32
  return %0 : i32
}

func.func private @first(i8, i8, i8) -> i8
func.func private @same(i8) -> i8 attributes {identity = true}
func.func private @other(i8) -> i8

// CHECK-LABEL: @calls
// CHECK-NEXT:    %[[CALL:.*]] = call @other(%arg1)
// CHECK-NEXT:    return %[[CALL]]
func.func @calls(%a: i8, %b: i8) -> i8 {
  %0 = call @first(%b, %a, %a) : (i8, i8, i8) -> i8
  %1 = call @same(%0) : (i8) -> i8
  %2 = call @other(%1) : (i8) -> i8
  return %2 : i8
}

// CHECK-LABEL: @in_place
// CHECK-NEXT:    arith.shli %arg1, %arg0 overflow<nuw> {kept}
func.func @in_place(%a: i8, %b: i8) -> i8 {
  %0 = arith.shli %a, %b {kept} : i8
  return %0 : i8
}

// CHECK-LABEL: @control
// CHECK-NEXT:    cf.cond_br %arg0, ^bb1(%arg2 : i8), ^bb1(%arg1 : i8)
func.func @control(%c: i1, %a: i8, %b: i8) -> i8 {
  %true = arith.constant true
  cf.assert %true, "holds"
  %not = arith.xori %c, %true : i1
  cf.cond_br %not, ^end(%a : i8), ^end(%b : i8)
^end(%result: i8):
  return %result : i8
}

// CHECK-LABEL: @families
// CHECK:         %[[OR:.*]] = arith.ori
// CHECK-NEXT:    return %c1_i8, %c20_i8, %[[OR]]
func.func @families(%a: i8, %b: i8) -> (i8, i8, i8) {
  %0 = arith.minsi %a, %b : i8
  %1 = arith.maxsi %a, %a : i8
  %2 = arith.ori %a, %b : i8
  return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: @lowering
// CHECK-NEXT:    arith.addi %arg0, %arg0 : index
func.func @lowering(%a: index) -> index {
  %0 = index.add %a, %a
  return %0 : index
}
