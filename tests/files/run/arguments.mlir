// RUN: spirula-opt %s --run all --args -3 0.5 true [1,2] poison | FileCheck %s
// RUN: spirula-opt --run @all --args '253, 0x3F000000, true, [1, 2], poison' %s | FileCheck %s
// RUN: not spirula-opt %s --run all --args 1 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not spirula-opt %s --run all --args 256 0 true 1 1 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not spirula-opt %s --run all --args 0 0 true 1 1 2>&1 | FileCheck %s --check-prefix=UNDEFINED
// RUN: not spirula-opt %s --run all --args 1 0 true 1 1 --step-limit 2 2>&1 | FileCheck %s --check-prefix=LIMIT
// RUN: not spirula-opt %s --run none 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not spirula-opt %s --args 1 2>&1 | FileCheck %s --check-prefix=ALONE

// CHECK: 1 : i8
// CHECK-NEXT: -5.000000e-01 : f32
// CHECK-NEXT: true
// CHECK-NEXT: dense<[1, 4]> : vector<2xi32>
// CHECK-NEXT: poison : index
// COUNT: `all` takes 5 arguments, but `--args` gives 1
// RANGE: `256` is no value of type 'i8'
// UNDEFINED: error: 'arith.divsi' op has undefined behaviour: division by zero
// LIMIT: error: 'arith.muli' op was reached at the limit of 2 steps
// NAME: there is no function called `none`
// ALONE: need `--run FUNC`
func.func @all(%a: i8, %x: f32, %c: i1, %v: vector<2xi32>, %i: index) -> (i8, f32, i1, vector<2xi32>, index) {
  %0 = arith.divsi %a, %a : i8
  %1 = arith.negf %x : f32
  %2 = arith.muli %v, %v : vector<2xi32>
  return %0, %1, %c, %2, %i : i8, f32, i1, vector<2xi32>, index
}
