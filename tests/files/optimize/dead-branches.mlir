// RUN: spirula-opt %s --spirv-dead-branches --spirv-merge-blocks | FileCheck %s

// CHECK-LABEL: @constant_switch
// CHECK:         spirv.ReturnValue %arg1
// CHECK-NEXT:  }
spirv.func @constant_switch(%x: i32, %y: i32) -> i32 "None" {
  %selector = spirv.Constant -1 : i32
  spirv.SelectionMerge ^join
  spirv.Switch %selector : i32, [default: ^other, -1: ^case]
^other:
  spirv.Branch ^join(%x : i32)
^case:
  spirv.Branch ^join(%y : i32)
^join(%0: i32):
  spirv.ReturnValue %0 : i32
}

// The arm leaves the selection early, so the merge instruction moves there.
// CHECK-LABEL: @early_exit
// CHECK:         spirv.SelectionMerge
// CHECK-NEXT:    spirv.BranchConditional %arg0
spirv.func @early_exit(%c: i1, %p: !spirv.ptr<i32, Function>, %x: i32) "None" {
  %true = spirv.Constant true
  spirv.SelectionMerge ^join
  spirv.BranchConditional %true, ^arm, ^join
^arm:
  spirv.BranchConditional %c, ^join, ^rest
^rest:
  spirv.Store "Function" %p, %x : i32
  spirv.Branch ^join
^join:
  spirv.Return
}

// CHECK-LABEL: @known_condition
// CHECK:         spirv.BranchConditional
// CHECK-NOT:     {{spirv.BranchConditional|spirv.Kill}}
// CHECK:       {{^ *[}]}}
spirv.func @known_condition(%c: i1, %p: !spirv.ptr<i32, Function>, %x: i32) "None" {
  spirv.SelectionMerge ^join
  spirv.BranchConditional %c, ^arm, ^join
^arm:
  spirv.Store "Function" %p, %x : i32
  spirv.SelectionMerge ^inner
  spirv.BranchConditional %c, ^inner, ^never
^never:
  spirv.Kill
^inner:
  spirv.Branch ^join
^join:
  spirv.Return
}
