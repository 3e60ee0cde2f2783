// A function is inlined, and an op is moved into a branch, only where the symbols of affine ops stay valid.
// RUN: spirula-opt %s --inline --control-flow-sink | FileCheck %s
// RUN: not spirula-opt %s --lift-cf-to-scf 2>&1 | FileCheck %s --check-prefix=LIFT

func.func private @clear(%m: memref<?xindex>, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %n, %m[%i] : memref<?xindex>
  }
  return
}

// CHECK-LABEL: func.func @caller
// CHECK-NEXT:    affine.for
// CHECK:         scf.for
// CHECK-NEXT:      func.call @clear
func.func @caller(%m: memref<?xindex>, %n: index) {
  call @clear(%m, %n) : (memref<?xindex>, index) -> ()
  scf.for %i = %n to %n step %n {
    func.call @clear(%m, %i) : (memref<?xindex>, index) -> ()
  }
  return
}

// CHECK-LABEL: func.func @branch
// CHECK-NEXT:    arith.index_cast
// CHECK-NEXT:    scf.if
func.func @branch(%word: i32, %condition: i1) {
  %n = arith.index_cast %word : i32 to index
  scf.if %condition {
    affine.for %i = 0 to %n {}
  }
  return
}

// LIFT: 'affine.for' op takes values that may not be valid for it inside a new region
func.func @blocks(%word: i32, %condition: i1) {
  cf.cond_br %condition, ^loop, ^end
^loop:
  %n = arith.index_cast %word : i32 to index
  affine.for %i = 0 to %n {}
  cf.br ^end
^end:
  return
}
