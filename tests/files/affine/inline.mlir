// A function with affine loops is inlined only where its arguments stay valid symbols.
// RUN: spirula-opt %s --inline | FileCheck %s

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
