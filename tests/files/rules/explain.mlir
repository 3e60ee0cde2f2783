// RUN: spirula-opt %s --rules %S/Inputs/shift.rules --explain shift -o %t 2>&1 | FileCheck %s
// RUN: spirula-opt %s --rules %S/Inputs/shift.rules --explain cancel -o %t 2>&1 | FileCheck %s --check-prefix=CANCEL
// RUN: spirula-opt %s --rules %S/Inputs/shift.rules --explain lower -o %t 2>&1 | FileCheck %s --check-prefix=LOWER
// RUN: spirula-opt %s --saturate=rules=%S/Inputs/shift.rules --explain shift -o %t 2>&1 | FileCheck %s --check-prefix=SATURATE
// RUN: spirula-opt %s --rules %S/Inputs/shift.rules --explain shfit -o %t 2>&1 | FileCheck %s --check-prefix=SLIP

// SLIP: no pass ran a rule called `shfit`; did you mean `shift`?

func.func @f(%x: i32, %y: i32, %wide: i64, %i: index) -> (i32, i64, i32, i32, i32, i32, i32, index) {
  %c6 = arith.constant 6 : i32
  %c8 = arith.constant 8 : i32
  %c128 = arith.constant 128 : i32
  %c3 = index.constant 3
  // CHECK:      explain.mlir:[[@LINE+3]]:8: note: `shift` did not apply: expected a constant for `const(c)`, found the i32 block argument #1 ({{.*}}shift.rules:1:33)
  // CHECK-NEXT:   = arith.muli(%0, %1) : i32
  // SATURATE:   explain.mlir:[[@LINE+1]]:8: note: `shift` did not apply: expected a constant for `const(c)`
  %0 = arith.muli %x, %y : i32
  // CHECK:      explain.mlir:[[@LINE+1]]:8: note: `shift` did not apply: expected i32, found i64 ({{.*}}shift.rules:1:28)
  %1 = arith.muli %wide, %wide : i64
  // CHECK:      explain.mlir:[[@LINE+1]]:8: note: `shift` did not apply: `unsigned(c) < 100` is false, where c is 128 : i32 ({{.*}}shift.rules:1:46)
  %2 = arith.muli %x, %c128 : i32
  // CHECK:      explain.mlir:[[@LINE+1]]:8: note: `shift` did not apply: `exact_log2(6 : i32)` has no answer
  %3 = arith.muli %x, %c6 : i32
  // CHECK:      explain.mlir:[[@LINE+1]]:8: note: `shift` applied
  %4 = arith.muli %x, %c8 : i32
  // CANCEL:     explain.mlir:[[@LINE+1]]:8: note: `cancel` did not apply: expected the result of `arith.addi`, found the i32 from `arith.muli` on line 17
  %5 = arith.subi %0, %y : i32
  %sum = arith.addi %x, %y : i32
  // CANCEL:     explain.mlir:[[@LINE+1]]:8: note: `cancel` did not apply: `y` is the constant 6 : i32 here, but the i32 block argument #1 before
  %6 = arith.subi %sum, %c6 : i32
  // LOWER:      explain.mlir:[[@LINE+1]]:8: note: `lower` did not apply: `c != 3` is false, where c is 3
  %7 = index.mul %i, %c3
  return %0, %1, %2, %3, %4, %5, %6, %7 : i32, i64, i32, i32, i32, i32, i32, index
}
