// RUN: spirula-opt %s --spirv-unroll | FileCheck %s

// CHECK-LABEL:   @gets_smaller
// CHECK-NOT:       spirv.LoopMerge
// CHECK-COUNT-3:   spirv.Store
// CHECK-NOT:       spirv.Store
spirv.func @gets_smaller(%p: !spirv.ptr<i32, Function>, %x: i32) "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %limit = spirv.Constant 3 : i32
  spirv.Branch ^loop(%zero : i32)
^loop(%i: i32):
  %again = spirv.ULessThan %i, %limit : i32
  spirv.LoopMerge ^done, ^step
  spirv.BranchConditional %again, ^step, ^done
^step:
  %0 = spirv.IMul %x, %i : i32
  spirv.Store "Function" %p, %0 : i32
  %next = spirv.IAdd %i, %one : i32
  spirv.Branch ^loop(%next : i32)
^done:
  spirv.Return
}

// CHECK-LABEL: @would_grow
// CHECK:         spirv.LoopMerge
spirv.func @would_grow(%p: !spirv.ptr<i32, Function>, %x: i32) "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %limit = spirv.Constant 20 : i32
  spirv.Branch ^loop(%zero : i32)
^loop(%i: i32):
  %again = spirv.ULessThan %i, %limit : i32
  spirv.LoopMerge ^done, ^step
  spirv.BranchConditional %again, ^step, ^done
^step:
  %0 = spirv.IMul %x, %i : i32
  spirv.Store "Function" %p, %0 : i32
  %next = spirv.IAdd %i, %one : i32
  spirv.Branch ^loop(%next : i32)
^done:
  spirv.Return
}

// CHECK-LABEL:    @asked
// CHECK-COUNT-20:   spirv.Store
// CHECK-NOT:        spirv.Store
spirv.func @asked(%p: !spirv.ptr<i32, Function>, %x: i32) "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %limit = spirv.Constant 20 : i32
  spirv.Branch ^loop(%zero : i32)
^loop(%i: i32):
  %again = spirv.ULessThan %i, %limit : i32
  spirv.LoopMerge ^done, ^step control(Unroll)
  spirv.BranchConditional %again, ^step, ^done
^step:
  %0 = spirv.IMul %x, %i : i32
  spirv.Store "Function" %p, %0 : i32
  %next = spirv.IAdd %i, %one : i32
  spirv.Branch ^loop(%next : i32)
^done:
  spirv.Return
}

// CHECK-LABEL: @asked_not_to
// CHECK:         spirv.LoopMerge {{.*}} control(DontUnroll)
spirv.func @asked_not_to(%p: !spirv.ptr<i32, Function>, %x: i32) "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %limit = spirv.Constant 1 : i32
  spirv.Branch ^loop(%zero : i32)
^loop(%i: i32):
  %again = spirv.ULessThan %i, %limit : i32
  spirv.LoopMerge ^done, ^step control(DontUnroll)
  spirv.BranchConditional %again, ^step, ^done
^step:
  %0 = spirv.IMul %x, %i : i32
  spirv.Store "Function" %p, %0 : i32
  %next = spirv.IAdd %i, %one : i32
  spirv.Branch ^loop(%next : i32)
^done:
  spirv.Return
}

// CHECK-LABEL: @past_the_limit
// CHECK:         spirv.LoopMerge {{.*}} control(Unroll)
spirv.func @past_the_limit(%p: !spirv.ptr<i32, Function>, %x: i32) "None" {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %limit = spirv.Constant 1025 : i32
  spirv.Branch ^loop(%zero : i32)
^loop(%i: i32):
  %again = spirv.ULessThan %i, %limit : i32
  spirv.LoopMerge ^done, ^step control(Unroll)
  spirv.BranchConditional %again, ^step, ^done
^step:
  %0 = spirv.IMul %x, %i : i32
  spirv.Store "Function" %p, %0 : i32
  %next = spirv.IAdd %i, %one : i32
  spirv.Branch ^loop(%next : i32)
^done:
  spirv.Return
}
