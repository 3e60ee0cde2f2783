// Unrolling takes a small function to at most 1,000 instructions, unless an option or validity asks for more.
// RUN: spirula-opt %s --spirv-unroll | FileCheck %s
// RUN: spirula-opt %s --spirv-unroll=unroll-limit=2000 | FileCheck %s --check-prefix=RAISED

// RAISED-NOT: spirv.LoopMerge

// CHECK-LABEL: @fits
// CHECK-NOT:     spirv.LoopMerge
spirv.func @fits(%p: !spirv.ptr<!spirv.array<200 x i32>, Function>, %x: i32) "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %limit = spirv.Constant 200 : i32
  spirv.Branch ^loop(%zero : i32)
^loop(%i: i32):
  %again = spirv.ULessThan %i, %limit : i32
  spirv.LoopMerge ^done, ^step control(Unroll)
  spirv.BranchConditional %again, ^step, ^done
^step:
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.array<200 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
  spirv.Store "Function" %0, %x : i32
  %next = spirv.IAdd %i, %one : i32
  spirv.Branch ^loop(%next : i32)
^done:
  spirv.Return
}

// CHECK-LABEL: @too_long
// CHECK:         spirv.LoopMerge {{.*}} control(Unroll)
spirv.func @too_long(%p: !spirv.ptr<!spirv.array<300 x i32>, Function>, %x: i32) "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %limit = spirv.Constant 300 : i32
  spirv.Branch ^loop(%zero : i32)
^loop(%i: i32):
  %again = spirv.ULessThan %i, %limit : i32
  spirv.LoopMerge ^done, ^step control(Unroll)
  spirv.BranchConditional %again, ^step, ^done
^step:
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.array<300 x i32>, Function>, i32 -> !spirv.ptr<i32, Function>
  spirv.Store "Function" %0, %x : i32
  %next = spirv.IAdd %i, %one : i32
  spirv.Branch ^loop(%next : i32)
^done:
  spirv.Return
}

// Vulkan has no local samplers, and only constant indices let the array be promoted.
// CHECK-LABEL: @local_samplers
// CHECK-NOT:     spirv.LoopMerge
spirv.func @local_samplers(%p: !spirv.ptr<!spirv.array<300 x !spirv.sampler>, Function>, %x: !spirv.sampler) "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %limit = spirv.Constant 300 : i32
  spirv.Branch ^loop(%zero : i32)
^loop(%i: i32):
  %again = spirv.ULessThan %i, %limit : i32
  spirv.LoopMerge ^done, ^step control(Unroll)
  spirv.BranchConditional %again, ^step, ^done
^step:
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.array<300 x !spirv.sampler>, Function>, i32 -> !spirv.ptr<!spirv.sampler, Function>
  spirv.Store "Function" %0, %x : !spirv.sampler
  %next = spirv.IAdd %i, %one : i32
  spirv.Branch ^loop(%next : i32)
^done:
  spirv.Return
}
