// A rule never drops a layout, a memory space, an encoding or scalability unless it says so.
// RUN: spirula-opt %s --allow-unregistered-dialect --rules %S/Inputs/qualifiers.rules | FileCheck %s
// RUN: spirula-opt %s --allow-unregistered-dialect --rules %S/Inputs/qualifiers.rules --explain retype --explain by_shape 2>&1 | FileCheck %s --check-prefix=WHY

// WHY-DAG: the type has `layout: strided<[2]>`, which `memref<n, f32>` does not name
// WHY-DAG: the new type would drop the `space` of memref<8xf64, 3>

// CHECK-LABEL: @memrefs
// CHECK-NEXT: memref.alloca() : memref<8xf16>
// CHECK-NEXT: memref.alloca() : memref<8xf32, strided<[2]>, 3>
// CHECK-NEXT: memref.alloca() : memref<8xf16>
// CHECK-NEXT: memref.alloca() : memref<8xf64, 3>
// CHECK-NEXT: memref.alloca() : memref<8xi16, strided<[2]>, 3>
// CHECK-NEXT: memref.alloca() : memref<8xi8, 5>
// CHECK-NEXT: memref.alloca() : memref<8xi64, strided<[2]>>
func.func @memrefs() {
  %0 = memref.alloca() : memref<8xf32>
  %1 = memref.alloca() : memref<8xf32, strided<[2]>, 3>
  %2 = memref.alloca() : memref<8xf64>
  %3 = memref.alloca() : memref<8xf64, 3>
  %4 = memref.alloca() : memref<8xi32, strided<[2]>, 3>
  %5 = memref.alloca() : memref<8xi8, 3>
  %6 = memref.alloca() : memref<8xi64, strided<[2]>>
  "test.use"(%0, %1, %2, %3, %4, %5, %6) : (memref<8xf32>, memref<8xf32, strided<[2]>, 3>, memref<8xf64>,
      memref<8xf64, 3>, memref<8xi32, strided<[2]>, 3>, memref<8xi8, 3>, memref<8xi64, strided<[2]>>) -> ()
  return
}

// CHECK-LABEL: @values
// CHECK: "test.use"({{.*}}) : (tensor<4xf16>, tensor<4xf32, "sparse">, tensor<4xi16, "sparse">, vector<4xf16>, vector<[4]xf32>, vector<[4]xi16>)
func.func @values() {
  %0 = ub.poison : tensor<4xf32>
  %1 = ub.poison : tensor<4xf32, "sparse">
  %2 = ub.poison : tensor<4xi32, "sparse">
  %3 = ub.poison : vector<4xf32>
  %4 = ub.poison : vector<[4]xf32>
  %5 = ub.poison : vector<[4]xi32>
  "test.use"(%0, %1, %2, %3, %4, %5) : (tensor<4xf32>, tensor<4xf32, "sparse">, tensor<4xi32, "sparse">,
      vector<4xf32>, vector<[4]xf32>, vector<[4]xi32>) -> ()
  return
}
