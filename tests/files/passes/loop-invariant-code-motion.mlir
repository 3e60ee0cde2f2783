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

// An op with regions leaves as far as the values that are used inside it allow, and nothing leaves an `scf.if`.
// CHECK-LABEL: @regions
// CHECK-NEXT:    arith.constant 1
// CHECK-NEXT:    arith.constant 4
// CHECK-NEXT:    arith.subi
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      scf.if
// CHECK-NEXT:        arith.xori
// CHECK:         scf.for
// CHECK-NEXT:      scf.if
// CHECK-NEXT:        arith.muli
// CHECK:           scf.for
// CHECK-NEXT:        scf.if
// CHECK-NEXT:          arith.ori
// CHECK-NEXT:          scf.for
// CHECK-NEXT:            memref.store
func.func @regions(%x: index, %c: i1, %m: memref<?xindex>) {
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  %zero = arith.subi %x, %x : index
  scf.for %i = %one to %four step %one {
    scf.for %j = %one to %four step %one {
      %0 = scf.if %c -> index {
        %all = scf.if %c -> index {
          %next = arith.xori %zero, %x : index
          scf.yield %next : index
        } else {
          scf.yield %x : index
        }
        scf.yield %all : index
      } else {
        scf.yield %x : index
      }
      %1 = scf.if %c -> index {
        %inner = arith.muli %i, %0 : index
        scf.yield %inner : index
      } else {
        scf.yield %x : index
      }
      scf.if %c {
        scf.for %k = %x to %x step %x {
          %2 = arith.ori %x, %1 : index
          memref.store %2, %m[%k] : memref<?xindex>
        }
      }
    }
  }
  return
}

// The condition may be poison where the loop does not run, and to branch on it would be undefined.
// CHECK-LABEL: @may_not_run
// CHECK-NEXT:    arith.muli
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      scf.if
func.func @may_not_run(%x: index, %n: index, %c: i1, %m: memref<?xindex>) {
  scf.for %i = %x to %n step %x {
    %square = arith.muli %x, %x : index
    %0 = scf.if %c -> index {
      scf.yield %square : index
    } else {
      scf.yield %n : index
    }
    memref.store %0, %m[%i] : memref<?xindex>
  }
  return
}
