// A file says what types become and what is legal. Signatures, calls, selects, loops and branches follow by themselves.
// RUN: spirula-opt %s --split-input-file --verify-diagnostics --rules %S/Inputs/split.rules | FileCheck %s --implicit-check-not=i64 --implicit-check-not=unrealized

// CHECK-LABEL: func.func private @declared(i32, i32, i1) -> (i32, i32)
func.func private @declared(i64, i1) -> i64

// CHECK-LABEL: func.func @poison
// CHECK: %[[POISON:.*]] = ub.poison : i32
// CHECK: memref.alloc() : memref<4xi8>
// CHECK: return %[[POISON]], %[[POISON]]
func.func @poison() -> i64 {
  %m = memref.alloc() : memref<4xi1>
  memref.dealloc %m : memref<4xi1>
  %p = ub.poison : i64
  return %p : i64
}

// -----

func.func @no_rule(%x: i16) -> i16 {
  // expected-error @+1 {{failed to legalize operation 'arith.muli': expected i32, found i16}}
  %y = arith.muli %x, %x : i16
  return %y : i16
}

// -----

// expected-error @+1 {{vectors are not split}}
func.func private @no_type(vector<2xi64>)
