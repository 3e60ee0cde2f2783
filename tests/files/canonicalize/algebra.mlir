// RUN: spirula-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @overflow_flags(
// CHECK-SAME: %[[A:.*]]: i8)
// CHECK: arith.addi %[[A]], %c101_i8 overflow<nsw> :
// CHECK-NEXT: arith.addi %[[A]], %c-56_i8 :
// CHECK-NEXT: return
func.func @overflow_flags(%a: i8) -> (i8, i8) {
  %one = arith.constant 1 : i8
  %hundred = arith.constant 100 : i8
  %0 = arith.addi %hundred, %a overflow<nsw, nuw> : i8
  %1 = arith.addi %0, %one overflow<nsw> : i8
  %2 = arith.addi %0, %hundred overflow<nsw> : i8
  return %1, %2 : i8, i8
}

// CHECK-LABEL: @unused_halves
// CHECK-NEXT: arith.addi
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.mului_extended
// CHECK-NEXT: return
func.func @unused_halves(%a: i32, %b: i32) -> i32 {
  %0:2 = arith.addui_extended %a, %b : i32, i1
  %1:2 = arith.mulsi_extended %0#0, %b : i32
  %2:2 = arith.mului_extended %1#0, %b : i32
  %3:2 = arith.mului_extended %2#0, %b : i32
  return %3#1 : i32
}

// Above 2^24 an f32 stands for several integers.
// CHECK-LABEL: @compare_converted(
// CHECK-SAME: %[[A:.*]]: i32)
// CHECK: %[[BELOW:.*]] = arith.cmpi slt, %[[A]], %c5_i32
// CHECK-NEXT: %[[ABOVE:.*]] = arith.cmpi sgt, %[[A]], %c16777217_i32
// CHECK-NEXT: %[[EQUAL:.*]] = arith.cmpf oeq
// CHECK-NEXT: return %[[BELOW]], %false, %[[ABOVE]], %[[EQUAL]]
func.func @compare_converted(%a: i32) -> (i1, i1, i1, i1) {
  %x = arith.sitofp %a : i32 to f32
  %between = arith.constant 4.5 : f32
  %large = arith.constant 16777216.0 : f32
  %0 = arith.cmpf olt, %x, %between : f32
  %1 = arith.cmpf oeq, %x, %between : f32
  %2 = arith.cmpf ugt, %x, %large : f32
  %3 = arith.cmpf oeq, %x, %large : f32
  return %0, %1, %2, %3 : i1, i1, i1, i1
}

// CHECK-LABEL: @bounded_index
// CHECK: %[[OPEN:.*]] = index.cmp ugt
// CHECK-NEXT: return %true, %[[OPEN]]
func.func @bounded_index(%i: index) -> (i1, i1) {
  %zero = index.constant 0
  %big = index.constant 0x100000000
  %one = index.constant 1
  %positive = index.maxs %i, %one
  %0 = index.cmp sgt(%positive, %zero)
  %wide = index.maxu %i, %big
  %1 = index.cmp ugt(%wide, %zero)
  return %0, %1 : i1, i1
}

// CHECK-LABEL: @casts(
// CHECK-SAME: %[[A:.*]]: i32, %[[X:.*]]: f32)
// CHECK-NEXT: return %[[A]], %[[X]]
func.func @casts(%a: i32, %x: f32) -> (i32, f32) {
  %0:2 = builtin.unrealized_conversion_cast %a, %x : i32, f32 to i64, f64
  %1:2 = builtin.unrealized_conversion_cast %0#0, %0#1 : i64, f64 to i32, f32
  %2 = builtin.unrealized_conversion_cast %1#0 : i32 to i32
  return %2, %1#1 : i32, f32
}

// CHECK-LABEL: @spirv(
// CHECK-SAME: %[[A:.*]]: i32)
// CHECK-NEXT: return %[[A]]
func.func @spirv(%a: i32) -> i32 {
  %zero = spirv.Constant 0 : i32
  %0 = spirv.IAdd %zero, %a : i32
  return %0 : i32
}
