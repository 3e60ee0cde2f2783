// RUN: spirula-opt %s --spirv-structurizer | FileCheck %s
// ^inner no longer dominates ^found once both exits of the inner loop share its merge. The index takes a phi, and the
// access chain is rebuilt from it.

// CHECK-LABEL: @chain_is_rebuilt
// CHECK-NOT:   ^{{.*}}!spirv.ptr
// CHECK:       spirv.LoopMerge
// CHECK:       spirv.LoopMerge
// CHECK-NOT:   ^{{.*}}!spirv.ptr
// CHECK:       %[[P:.*]] = spirv.AccessChain
// CHECK-NEXT:  spirv.Load "Function" %[[P]]
spirv.func @chain_is_rebuilt(%a: i1, %b: i1, %c: i1, %i: i32) -> i32 "None" {
  %array = spirv.Variable : !spirv.ptr<!spirv.array<4 x i32>, Function>
  spirv.Branch ^outer
^outer:
  spirv.BranchConditional %a, ^head, ^missing
^head:
  spirv.BranchConditional %b, ^inner, ^outer
^inner:
  %j = spirv.IAdd %i, %i : i32
  %p = spirv.AccessChain %array[%j] : !spirv.ptr<!spirv.array<4 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
  spirv.BranchConditional %c, ^head, ^found
^found:
  spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>
  %x = spirv.Load "Function" %p : i32
  spirv.ReturnValue %x : i32
^missing:
  spirv.ReturnValue %i : i32
}
