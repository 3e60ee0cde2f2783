// A region that may not run is inlined only if it cannot trap, or if the rule is marked `trusted`.
// RUN: spirula-opt %s --rules %S/Inputs/speculation.rules | FileCheck %s

// CHECK:      func.func @f
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.select
// CHECK-NEXT: scf.if %arg0 -> (i32)
// CHECK:      arith.divui %arg2, %arg2 : i64
// CHECK-NEXT: arith.select
func.func @f(%c: i1, %x: i32, %y: i64) -> (i32, i32, i64) {
  %safe = scf.if %c -> i32 { %v = arith.muli %x, %x : i32  scf.yield %v : i32 } else { scf.yield %x : i32 }
  %risky = scf.if %c -> i32 { %v = arith.divui %x, %x : i32  scf.yield %v : i32 } else { scf.yield %x : i32 }
  %trusted = scf.if %c -> i64 { %v = arith.divui %y, %y : i64  scf.yield %v : i64 } else { scf.yield %y : i64 }
  return %safe, %risky, %trusted : i32, i32, i64
}
