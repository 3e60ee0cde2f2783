// RUN: spirula-opt %s --spirv-structurizer | FileCheck %s

// The loop is annotated and the branch in it is not.
// CHECK-LABEL: @controls_survive
// CHECK:         spirv.SelectionMerge {{.*}}DontFlatten
// CHECK:         spirv.LoopMerge {{.*}}Unroll
// CHECK:         spirv.SelectionMerge
spirv.func @controls_survive(%c: i1, %d: i1) "None" {
  "spirv.SelectionMerge"()[^end] {selection_control = #spirv.selection_control<DontFlatten>} : () -> ()
  spirv.BranchConditional %c, ^head, ^end
^head:
  "spirv.LoopMerge"()[^after, ^tail] {loop_control = #spirv.loop_control<Unroll>} : () -> ()
  spirv.Branch ^body
^body:
  spirv.BranchConditional %d, ^yes, ^no
^yes:
  spirv.Branch ^tail
^no:
  spirv.Branch ^tail
^tail:
  spirv.BranchConditional %d, ^head, ^after
^after:
  spirv.Branch ^end
^end:
  spirv.Return
}

// CHECK-LABEL: @already_structured
// CHECK-NEXT:    spirv.mlir.selection
spirv.func @already_structured(%c: i1) "None" {
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^then, ^merge
  ^then:
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
