// RUN: spirula-opt %s --canonicalize | FileCheck %s
// RUN: spirula-opt %s --canonicalize --run narrow_index --args 0x1234 | FileCheck %s --check-prefix=INDEX
// RUN: spirula-opt %s --canonicalize --run top_bit_bound | FileCheck %s --check-prefix=TRIPS
// RUN: spirula-opt %s --convert-scf-to-cf --run top_bit_bound | FileCheck %s --check-prefix=TRIPS
// RUN: spirula-opt %s --convert-scf-to-cf --run last_indices --args 0x7fffffffffffffff | FileCheck %s --check-prefix=LAST
// Folds that would change a result. MLIR 22 makes the first three.

// INDEX: 52 : index
// INDEX-NEXT: 52 : index
func.func @narrow_index(%i: index) -> (index, index) {
  %0 = arith.index_cast %i : index to i8
  %1 = arith.index_cast %0 : i8 to index
  %2 = arith.index_castui %i : index to i8
  %3 = arith.index_castui %2 : i8 to index
  return %1, %3 : index, index
}

// TRIPS: 1 : i32
// TRIPS-NEXT: 2 : i32
func.func @top_bit_bound() -> (i32, i32) {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %false = arith.constant false
  %true = arith.constant true
  %once = scf.for unsigned %i = %false to %true step %true iter_args(%n = %none) -> i32 : i1 {
    %m = arith.addi %n, %one : i32
    scf.yield %m : i32
  }
  %zero = arith.constant 0 : i2
  %two = arith.constant 2 : i2
  %three = arith.constant 3 : i2
  %twice = scf.for unsigned %i = %zero to %three step %two iter_args(%n = %none) -> i32 : i2 {
    %m = arith.addi %n, %one : i32
    scf.yield %m : i32
  }
  return %once, %twice : i32, i32
}

// The step after the second trip would pass the greatest index.
// LAST: {{^}}2 : i32
func.func @last_indices(%end: index) -> i32 {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %start = arith.subi %end, %three : index
  %trips = scf.for %i = %start to %end step %two iter_args(%n = %none) -> i32 {
    %m = arith.addi %n, %one : i32
    scf.yield %m : i32
  }
  return %trips : i32
}

// CHECK-LABEL: @infinity_to_finite_only
// CHECK-COUNT-3: arith.truncf
func.func @infinity_to_finite_only() -> (f4E2M1FN, f8E4M3FN, f6E3M2FN) {
  %inf = arith.constant 0x7F800000 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %0 = arith.truncf %inf : f32 to f4E2M1FN
  %1 = arith.truncf %inf : f32 to f8E4M3FN
  %2 = arith.truncf %nan : f32 to f6E3M2FN
  return %0, %1, %2 : f4E2M1FN, f8E4M3FN, f6E3M2FN
}

// CHECK-LABEL: @floats
// CHECK: arith.addf
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.subf
// CHECK-NEXT: arith.truncf
// CHECK-NEXT: arith.extf
// CHECK-NEXT: arith.sitofp %{{.*}} to f32
// CHECK-NEXT: arith.truncf
func.func @floats(%x: f32, %a: i64) -> (f32, f32, f32, f32, bf16) {
  %zero = arith.constant 0.0 : f32
  %0 = arith.addf %x, %zero : f32
  %1 = arith.mulf %x, %zero fastmath<nnan> : f32
  %2 = arith.subf %x, %x : f32
  %half = arith.truncf %x : f32 to f16
  %3 = arith.extf %half fastmath<contract> : f16 to f32
  %rounded = arith.sitofp %a : i64 to f32
  %4 = arith.truncf %rounded : f32 to bf16
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, bf16
}

// CHECK-LABEL: @undefined
// CHECK: arith.divui
// CHECK-NEXT: arith.remsi
// CHECK-NEXT: arith.divsi
// CHECK-NEXT: arith.shli
// CHECK-NEXT: arith.divsi
func.func @undefined() -> (i8, i8, i8, i8, vector<2xi8>) {
  %zero = arith.constant 0 : i8
  %least = arith.constant -128 : i8
  %ones = arith.constant -1 : i8
  %lanes = arith.constant dense<[1, 0]> : vector<2xi8>
  %twos = arith.constant dense<2> : vector<2xi8>
  %0 = arith.divui %ones, %zero : i8
  %1 = arith.remsi %ones, %zero : i8
  %2 = arith.divsi %least, %ones : i8
  %3 = arith.shli %ones, %least : i8
  %4 = arith.divsi %twos, %lanes : vector<2xi8>
  return %0, %1, %2, %3, %4 : i8, i8, i8, i8, vector<2xi8>
}

// CHECK-LABEL: @width_of_index
// CHECK: index.shru
// CHECK-NEXT: index.cmp
// CHECK-NEXT: index.casts
// CHECK-NEXT: index.sizeof
// CHECK-NEXT: index.sub
// CHECK-NEXT: index.cmp slt
func.func @width_of_index(%i: index, %j: index) -> (index, i1, i64, index, i1) {
  %zero = index.constant 0
  %one = index.constant 1
  %big = index.constant 0x100000000
  %0 = index.shru %big, %one
  %1 = index.cmp eq(%big, %zero)
  %2 = index.casts %big : index to i64
  %3 = index.sizeof
  %difference = index.sub %i, %j
  %4 = index.cmp slt(%difference, %zero)
  return %0, %1, %2, %3, %4 : index, i1, i64, index, i1
}
