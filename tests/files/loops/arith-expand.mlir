// The rule checker tests what each rule computes.
// RUN: spirula-opt %s --arith-expand | FileCheck %s
// RUN: spirula-opt %s --arith-expand="include-bf16 include-f8e8m0 include-f4e2m1" | FileCheck %s --check-prefix=FORMATS
// RUN: spirula-opt %s --arith-expand --run zeros --args 0.0 -0.0 | FileCheck %s --check-prefix=ZEROS

// CHECK-LABEL: @integers
// CHECK-NOT: arith.{{ceildiv|floordiv|max|min}}
// CHECK: return
func.func @integers(%a: vector<2xi32>, %b: vector<2xi32>, %i: index) -> (vector<2xi32>, index) {
  %0 = arith.ceildivsi %a, %b : vector<2xi32>
  %1 = arith.floordivsi %0, %b : vector<2xi32>
  %2 = arith.maxsi %1, %b : vector<2xi32>
  %3 = arith.ceildivui %i, %i : index
  return %2, %3 : vector<2xi32>, index
}

// ZEROS: {{^}}0.000000e+00 : f32
// ZEROS-NEXT: -0.000000e+00 : f32
func.func @zeros(%a: f32, %b: f32) -> (f32, f32) {
  %greater = arith.maximumf %a, %b : f32
  %less = arith.minimumf %b, %a : f32
  return %greater, %less : f32, f32
}

// CHECK-LABEL: @formats
// CHECK-NOT: arith.scaling
// CHECK: arith.extf {{.*}} : bf16 to f32
// FORMATS-LABEL: @formats
// FORMATS-NOT: arith.{{extf|truncf|scaling}}
func.func @formats(%a: bf16, %scale: f32, %q: f4E2M1FN) -> (bf16, f4E2M1FN) {
  %0 = arith.extf %a : bf16 to f32
  %1 = arith.truncf %0 : f32 to bf16
  %2 = arith.scaling_extf %q, %scale : f4E2M1FN, f32 to f32
  %3 = arith.scaling_truncf %2, %scale : f32, f32 to f4E2M1FN
  return %1, %3 : bf16, f4E2M1FN
}
