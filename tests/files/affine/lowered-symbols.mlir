// A lowering that would leave an affine op with an invalid symbol says so. One at the top level stays valid.
// RUN: spirula-opt %s --split-input-file --arith-expand --verify-diagnostics
// RUN: spirula-opt %s --split-input-file --convert-arith-to-spirv --verify-diagnostics
// RUN: not spirula-opt %s --arith-expand 2>&1 | FileCheck %s
// RUN: spirula-opt %s --lower-affine --arith-expand | FileCheck %s --check-prefix=LOWERED

// CHECK:     run `--lower-affine` first
// CHECK-NOT: fault
// LOWERED:   arith.select

func.func @inside(%m: memref<100xf32>, %n: index) {
  affine.for %i = 0 to 5 {
    %c3 = arith.constant 3 : index
    %q = arith.ceildivui %n, %c3 : index
    // expected-error@+1 {{operand cannot be used as a symbol}}
    %v = affine.load %m[symbol(%q)] : memref<100xf32>
    affine.store %v, %m[%i] : memref<100xf32>
  }
  return
}

// -----

func.func @outside(%m: memref<100xf32>, %n: index) {
  %c3 = arith.constant 3 : index
  %q = arith.ceildivui %n, %c3 : index
  affine.for %i = 0 to 5 {
    %v = affine.load %m[symbol(%q)] : memref<100xf32>
    affine.store %v, %m[%i] : memref<100xf32>
  }
  return
}
