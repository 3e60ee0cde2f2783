// RUN: spirula-opt %s --spirv-structurizer --emit=dot | FileCheck %s

// CHECK:     digraph {
// CHECK:     label="@a \"loop\"";
// CHECK:     r0b0 -> r0b1;
// CHECK:     r0b1 -> r0b3 [label=merge, style=dashed];
// CHECK:     r0b1 -> r0b2 [label=continue, style=dotted];
// CHECK:     r0b1 -> r0b2 [label=0];
// CHECK:     r0b1 -> r0b3 [label=1];
// CHECK:     r0b2 -> r0b1;
spirv.func @"a \"loop\""(%c: i1) "None" {
  spirv.Branch ^head
^head:
  spirv.BranchConditional %c, ^body, ^end
^body:
  spirv.Branch ^head
^end:
  spirv.Return
}
