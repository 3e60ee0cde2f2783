// RUN: spirula-opt %s --spirv-structurizer | FileCheck %s
// Graphs that a structured language can spell come out as they would be spelled, with no flags.

// CHECK-LABEL: @if_else
// CHECK-NEXT:    spirv.SelectionMerge ^[[MERGE:bb[0-9]+]]
// CHECK-NEXT:    spirv.BranchConditional
// CHECK:       ^[[MERGE]](%[[X:.*]]: i32):
// CHECK-NEXT:    spirv.ReturnValue %[[X]]
spirv.func @if_else(%c: i1, %a: i32) -> i32 "None" {
  spirv.BranchConditional %c, ^yes, ^no
^join(%x: i32):
  spirv.ReturnValue %x : i32
^yes:
  %doubled = spirv.IAdd %a, %a : i32
  spirv.Branch ^join(%doubled : i32)
^no:
  %squared = spirv.IMul %a, %a : i32
  spirv.Branch ^join(%squared : i32)
}

// CHECK-LABEL: @loop_with_break_and_return
// CHECK-NOT:     spirv.Constant
// CHECK:         spirv.LoopMerge ^[[MERGE:bb[0-9]+]], ^[[CONTINUE:bb[0-9]+]]
// CHECK-NEXT:    spirv.BranchConditional %arg0, ^{{.*}}, ^[[MERGE]]
// CHECK:         spirv.Kill
// CHECK:       ^[[CONTINUE]]:
// CHECK-NEXT:    spirv.BranchConditional %arg2, ^bb1, ^[[MERGE]]
// CHECK:       ^[[MERGE]]:
// CHECK-NEXT:    spirv.Return
spirv.func @loop_with_break_and_return(%more: i1, %fails: i1, %again: i1) "None" {
  spirv.Branch ^head
^head:
  spirv.BranchConditional %more, ^body, ^end
^body:
  spirv.BranchConditional %fails, ^fail, ^tail
^fail:
  spirv.Kill
^tail:
  spirv.BranchConditional %again, ^head, ^end
^end:
  spirv.Return
}

// A case is listed just before the one that it falls through to.
// CHECK-LABEL: @falls_through
// CHECK-NEXT:    spirv.SelectionMerge
// CHECK-NEXT:    spirv.Switch
// CHECK-NEXT:      default:
// CHECK-NEXT:      2: ^
// CHECK-NEXT:      1: ^
// CHECK-NOT:     spirv.SelectionMerge
spirv.func @falls_through(%x: i32) "None" {
  spirv.Switch %x : i32, [default: ^end, 1: ^second, 2: ^first]
^first:
  spirv.Branch ^second
^second:
  spirv.Branch ^end
^end:
  spirv.Return
}

// CHECK-LABEL: @endless
// CHECK:         spirv.LoopMerge ^[[MERGE:bb[0-9]+]], ^bb1
// CHECK:       ^[[MERGE]]:
// CHECK-NEXT:    spirv.Unreachable
// CHECK-NEXT:  }
spirv.func @endless() "None" {
  spirv.Branch ^spin
^spin:
  spirv.Branch ^spin
^unreachable:
  spirv.Branch ^unreachable
}
