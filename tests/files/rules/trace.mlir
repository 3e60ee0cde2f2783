// RUN: spirula-opt %s --rules %S/Inputs/shift.rules --trace-rewrites -o %t 2>&1 | FileCheck %s
// RUN: spirula-opt %s --rules %S/Inputs/shift.rules --rule-stats -o %t 2>&1 | FileCheck %s --check-prefix=STATS
// RUN: spirula-opt %s --rules %S/Inputs/shift.rules --rewrite-limit=1 | FileCheck %s --check-prefix=ONE
// RUN: spirula-opt %s --rules %S/Inputs/shift.rules --rewrite-limit=1 -o %t 2>&1 | FileCheck %s --check-prefix=LAST

// STATS:      hits tries rule
// STATS-DAG:  1 1 cancel
// STATS-DAG:  1 1 shift
// STATS:      0 0 lower

// ONE-NOT:  arith.subi
// ONE:      arith.muli %arg0
// LAST:     rewrite 1: `cancel`
// LAST-NOT: rewrite

func.func @f(%x: i32, %y: i32) -> i32 {
  %c4 = arith.constant 4 : i32
  %sum = arith.addi %x, %y : i32
  // CHECK:      trace.mlir:[[@LINE+3]]:11: rewrite 1: `cancel`
  // CHECK-NEXT:   - %[[BACK:.*]] = arith.subi(%{{.*}}, %1) : i32
  // CHECK-NEXT:     %[[BACK]] becomes %0
  %back = arith.subi %sum, %y : i32
  // CHECK-NEXT: trace.mlir:[[@LINE+4]]:14: rewrite 2: `shift`
  // CHECK-NEXT:   - %[[OLD:.*]] = arith.muli(%0, 4) : i32
  // CHECK-NEXT:   + %[[NEW:.*]] = arith.shli(%0, 2) : i32
  // CHECK-NEXT:     %[[OLD]] becomes %[[NEW]]
  %product = arith.muli %back, %c4 : i32
  return %product : i32
}
