// RUN: spirula-opt %s --allow-unregistered-dialect --cse | FileCheck %s

// CHECK-LABEL: @commuted
// CHECK-NEXT:    %[[SUM:.*]] = arith.addi
// CHECK-NEXT:    %[[A:.*]] = arith.subi
// CHECK-NEXT:    %[[B:.*]] = arith.subi
// CHECK-NEXT:    return %[[SUM]], %[[SUM]], %[[A]], %[[B]]
func.func @commuted(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %x, %y : i32
  %1 = arith.addi %y, %x : i32
  %2 = arith.subi %x, %y : i32
  %3 = arith.subi %y, %x : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: @only_from_dominators
// CHECK:         %[[TOP:.*]] = arith.addi
// CHECK:       ^bb1:
// CHECK-NEXT:    arith.muli %[[TOP]], %[[TOP]]
// CHECK:       ^bb2:
// CHECK-NEXT:    arith.muli %[[TOP]], %[[TOP]]
func.func @only_from_dominators(%c: i1, %x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  cf.cond_br %c, ^yes, ^no
^yes:
  %1 = arith.addi %x, %x : i32
  %2 = arith.muli %0, %1 : i32
  return %2 : i32
^no:
  %3 = arith.muli %0, %0 : i32
  return %3 : i32
}

// CHECK-LABEL: @loads
// CHECK-NEXT:    %[[A:.*]] = memref.load
// CHECK-NEXT:    "other.op"
// CHECK-NEXT:    %[[B:.*]] = memref.load
// CHECK-NEXT:    return %[[A]], %[[A]], %[[B]]
func.func @loads(%m: memref<i32>) -> (i32, i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  "other.op"() : () -> ()
  %2 = memref.load %m[] : memref<i32>
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL:   @equal_regions
// CHECK-COUNT-2:   scf.if
// CHECK-NOT:       scf.if
func.func @equal_regions(%c: i1, %x: i32, %y: i32) -> (i32, i32, i32) {
  %0 = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }
  %1 = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }
  %2 = scf.if %c -> i32 { scf.yield %y : i32 } else { scf.yield %x : i32 }
  return %0, %1, %2 : i32, i32, i32
}

// A derivative stays under its own control flow, and a coherent variable is read each time.
// CHECK-LABEL:   @convergent_and_coherent
// CHECK-COUNT-2:   spirv.Load
// CHECK:           spirv.DPdx
// CHECK:         ^bb1:
// CHECK-NEXT:      spirv.DPdx
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @flag {coherent} : !spirv.ptr<f32, Workgroup>
  spirv.func @convergent_and_coherent(%x: f32) -> f32 "None" {
    %flag = spirv.mlir.addressof @flag : !spirv.ptr<f32, Workgroup>
    %a = spirv.Load "Workgroup" %flag : f32
    %b = spirv.Load "Workgroup" %flag : f32
    %0 = spirv.DPdx %x : f32
    %differ = spirv.FOrdLessThan %a, %b : f32
    spirv.BranchConditional %differ, ^yes, ^no
  ^yes:
    %1 = spirv.DPdx %x : f32
    spirv.ReturnValue %1 : f32
  ^no:
    spirv.ReturnValue %0 : f32
  }
}
