// RUN: spirula-opt %s --canonicalize=rules=%S/Inputs/double.rules | FileCheck %s --check-prefix=RULES
// RUN: spirula-opt %s --canonicalize=disable-patterns=identity,sub_of_add | FileCheck %s --check-prefix=DISABLED
// RUN: spirula-opt %s --canonicalize=enable-patterns=identity | FileCheck %s --check-prefix=FIRST
// RUN: spirula-opt %s --canonicalize=max-num-rewrites=1 | FileCheck %s --check-prefix=FIRST
// RUN: spirula-opt %s --pass-pipeline='builtin.module(func.func(canonicalize{top-down=false max-iterations=1 test-convergence region-simplify=disabled}))' | FileCheck %s --check-prefix=BLOCKS
// RUN: not spirula-opt %s --canonicalize=region-simplify=some 2>&1 | FileCheck %s --check-prefix=WRONG

// RULES: arith.constant 6 : i32
// RULES-NEXT: arith.muli
// RULES-NEXT: return
// DISABLED: arith.xori
// DISABLED: arith.subi
// FIRST-NOT: arith.xori
// FIRST: arith.subi
// FIRST-NOT: ^bb1
// BLOCKS-NOT: arith.subi
// BLOCKS: ^bb1
// WRONG: `region-simplify` is `disabled`, `normal` or `aggressive`, not `some`
func.func @f(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %0 = arith.xori %a, %zero : i32
  %1 = arith.addi %0, %b : i32
  %2 = arith.subi %1, %b : i32
  %3 = arith.muli %2, %three : i32
  %4 = arith.addi %3, %3 : i32
  return %4 : i32
^unreachable:
  return %a : i32
}
