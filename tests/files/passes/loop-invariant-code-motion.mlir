// RUN: spirula-opt %s --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: @nest
// CHECK-NEXT:    arith.muli
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      arith.addi
// CHECK-NEXT:      scf.for
// CHECK-NEXT:        arith.divui
// CHECK-NEXT:        memref.load
func.func @nest(%x: index, %n: index, %m: memref<?xindex>) {
  scf.for %i = %x to %n step %x {
    scf.for %j = %x to %n step %x {
      %0 = arith.muli %x, %x : index
      %1 = arith.addi %0, %i : index
      %2 = arith.divui %1, %n : index
      %3 = memref.load %m[%x] : memref<?xindex>
      memref.store %2, %m[%3] : memref<?xindex>
    }
  }
  return
}

// CHECK-LABEL: @blocks
// CHECK-NEXT:    spirv.FMul
// CHECK-NEXT:    spirv.Branch
// CHECK:         spirv.DPdx
spirv.func @blocks(%x: f32, %again: i1) -> f32 "None" {
  spirv.Branch ^loop(%x : f32)
^loop(%sum: f32):
  %0 = spirv.FMul %x, %x : f32
  %1 = spirv.DPdx %0 : f32
  %2 = spirv.FAdd %sum, %1 : f32
  spirv.LoopMerge ^done, ^loop
  spirv.BranchConditional %again, ^loop(%2 : f32), ^done
^done:
  spirv.ReturnValue %2 : f32
}
