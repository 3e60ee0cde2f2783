// RUN: not spirula-opt %s --emit=spvasm 2>&1 | FileCheck %s --check-prefix=BEFORE
// RUN: spirula-opt %s --spirv-structurizer --emit=spvasm | FileCheck %s

// BEFORE: error: control flow is not structured: this branch needs a selection merge; `--spirv-structurizer` mends this
// CHECK:  OpSelectionMerge
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @f(%c: i1) "None" {
    spirv.BranchConditional %c, ^yes, ^end
  ^yes:
    spirv.Branch ^end
  ^end:
    spirv.Return
  }
}
