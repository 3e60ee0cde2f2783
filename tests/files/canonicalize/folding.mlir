// RUN: spirula-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @any_width
// CHECK-DAG: arith.constant -3 : i3
// CHECK-DAG: arith.constant 340282366920938463426481119284349108225 : i200
// CHECK-DAG: arith.constant -128 : i8
// CHECK: return
func.func @any_width() -> (i3, i200, i8) {
  %three = arith.constant 3 : i3
  %two = arith.constant 2 : i3
  %0 = arith.addi %three, %two : i3
  %wide = arith.constant 18446744073709551615 : i200
  %1 = arith.muli %wide, %wide : i200
  %half = arith.constant 64 : i8
  %2 = arith.addi %half, %half overflow<nsw> : i8
  return %0, %1, %2 : i3, i200, i8
}

// CHECK-LABEL: @any_format
// CHECK-DAG: arith.constant 6.000000e+00 : f4E2M1FN
// CHECK-DAG: arith.constant -0.000000e+00 : f128
// CHECK-DAG: arith.constant 1.007810e+00 : bf16
// CHECK-DAG: arith.constant 0x7E00 : f16
// CHECK-DAG: arith.constant 0.841470957 : f32
// CHECK: return
func.func @any_format() -> (f4E2M1FN, f128, bf16, f16, f32) {
  %three = arith.constant 3.0 : f4E2M1FN
  %0 = arith.addf %three, %three : f4E2M1FN
  %zero = arith.constant 0.0 : f128
  %1 = arith.negf %zero : f128
  %near = arith.constant 1.0001 : f32
  %2 = arith.truncf %near upward : f32 to bf16
  %below = arith.constant -1.0 : f16
  %3 = math.log %below : f16
  %one = arith.constant 1.0 : f32
  %4 = math.sin %one : f32
  return %0, %1, %2, %3, %4 : f4E2M1FN, f128, bf16, f16, f32
}

// CHECK-LABEL: @huge_splat
// CHECK-NEXT: arith.constant dense<9.000000e+00> : tensor<1000000x1000000xf32>
// CHECK-NEXT: return
func.func @huge_splat() -> tensor<1000000x1000000xf32> {
  %three = arith.constant dense<3> : tensor<1000000x1000000xi32>
  %nine = arith.muli %three, %three : tensor<1000000x1000000xi32>
  %0 = arith.sitofp %nine : tensor<1000000x1000000xi32> to tensor<1000000x1000000xf32>
  return %0 : tensor<1000000x1000000xf32>
}

// CHECK-LABEL: @lanes
// CHECK-NEXT: arith.constant dense<[1, 7, 3]> : vector<3xi32>
// CHECK-NEXT: return
func.func @lanes() -> vector<3xi32> {
  %lanes = arith.constant dense<[1, -2, 3]> : vector<3xi32>
  %seven = arith.constant dense<7> : vector<3xi32>
  %small = arith.cmpi ult, %lanes, %seven : vector<3xi32>
  %0 = arith.select %small, %lanes, %seven : vector<3xi1>, vector<3xi32>
  return %0 : vector<3xi32>
}

// No constant has a dynamic shape.
// CHECK-LABEL: @dynamic_shape
// CHECK-NEXT: arith.xori
func.func @dynamic_shape(%t: tensor<?xi32>) -> tensor<?xi32> {
  %0 = arith.xori %t, %t : tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: @index
// CHECK-DAG: index.constant 4294967297
// CHECK-DAG: index.bool.constant true
// CHECK-DAG: arith.constant 1 : i16
// CHECK: return
func.func @index() -> (index, i1, i16) {
  %one = index.constant 1
  %big = index.constant 0x100000000
  %0 = index.add %big, %one
  %1 = index.cmp ult(%big, %0)
  %2 = index.castu %0 : index to i16
  return %0, %1, %2 : index, i1, i16
}

// CHECK-LABEL: @poison
// CHECK-NEXT: %[[P:.*]] = ub.poison : i32
// CHECK-NEXT: return %[[P]] :
func.func @poison(%a: i32) -> i32 {
  %poison = ub.poison : i32
  %0 = arith.divui %a, %poison : i32
  %1 = arith.divsi %a, %0 : i32
  %2 = arith.ceildivui %a, %1 : i32
  %3 = arith.ceildivsi %a, %2 : i32
  %4 = arith.floordivsi %a, %3 : i32
  %5 = arith.remui %a, %4 : i32
  %6 = arith.remsi %a, %5 : i32
  %7 = arith.remsi %6, %a : i32
  %8 = math.absi %7 : i32
  return %8 : i32
}
