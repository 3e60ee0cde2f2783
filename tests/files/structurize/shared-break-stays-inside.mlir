// Code that comes before a loop's declared merge block stays in the loop, also if several branches lead to it.
// RUN: spirula-opt %s --spirv-structurizer | FileCheck %s

// CHECK:      spirv.LoopMerge ^[[DONE:bb[0-9]+]],
// CHECK:      spirv.AtomicExchange
// CHECK-NEXT: spirv.Branch ^[[DONE]]
spirv.func @unlock(%a: i1, %b: i1, %p: !spirv.ptr<i32, Workgroup>, %x: i32) "None" {
  spirv.Branch ^loop
^loop:
  spirv.LoopMerge ^done, ^step
  spirv.Branch ^first
^first:
  spirv.BranchConditional %a, ^leave, ^second
^second:
  spirv.BranchConditional %b, ^leave, ^third
^third:
  spirv.Branch ^step
^leave:
  %0 = spirv.AtomicExchange <Workgroup> <None> %p, %x : !spirv.ptr<i32, Workgroup>
  spirv.Branch ^done
^step:
  spirv.Branch ^loop
^done:
  spirv.Return
}
