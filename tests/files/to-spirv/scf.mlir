// RUN: spirula-opt %s --convert-scf-to-spirv | FileCheck %s

// The result is the header's argument, so a loop that never runs gives its initial value.
// CHECK-LABEL: spirv.func @doubling(
// CHECK-SAME: %[[N:[a-z0-9]+]]: i32, %[[SEED:[a-z0-9]+]]: i32) -> i32
// CHECK: %[[R:.*]] = spirv.mlir.loop -> i32 {
// CHECK-NEXT: spirv.Branch ^[[HEADER:.*]](%{{.*}}, %[[SEED]] : i32, i32)
// CHECK-NEXT: ^[[HEADER]](%[[I:.*]]: i32, %[[V:.*]]: i32):
// CHECK-NEXT: %[[MORE:.*]] = spirv.SLessThan %[[I]], %[[N]]
// CHECK-NEXT: spirv.BranchConditional %[[MORE]], ^{{.*}}, ^[[MERGE:.*]]
// CHECK: ^[[MERGE]]:
// CHECK-NEXT: spirv.mlir.merge %[[V]]
// CHECK: spirv.ReturnValue %[[R]]
func.func @doubling(%n: index, %seed: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%v = %seed) -> i32 {
    %twice = arith.addi %v, %v : i32
    scf.yield %twice : i32
  }
  return %r : i32
}

// A function that SPIR-V cannot have keeps its signature.
// CHECK-LABEL: func.func @on_tensors(
// CHECK: spirv.mlir.selection
// CHECK: math.absi
// CHECK: return %{{.*}} : tensor<?xf32>
func.func @on_tensors(%c: i1, %x: i32, %t: tensor<?xf32>) -> tensor<?xf32> {
  scf.if %c {
    %a = math.absi %x : i32
  }
  return %t : tensor<?xf32>
}
