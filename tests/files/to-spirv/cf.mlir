// RUN: spirula-opt %s --convert-cf-to-spirv | FileCheck %s

// CHECK-LABEL: func.func @branches(
// CHECK: builtin.unrealized_conversion_cast %{{.*}} : index to i32
// CHECK: spirv.BranchConditional %{{.*}} [3, 1], ^[[CHOOSE:.*]], ^[[END:.*]](%{{.*}} : i32)
// CHECK: spirv.Switch
// CHECK: default: ^[[END]](%{{.*}} : i32)
// CHECK: 7: ^[[OTHER:bb[0-9]+]]
// CHECK: ^[[OTHER]]:
// CHECK-NEXT: spirv.Branch ^[[END]](%{{.*}} : i32)
// CHECK: ^[[END]](%[[R:.*]]: i32)
// CHECK-NEXT: builtin.unrealized_conversion_cast %[[R]] : i32 to index
func.func @branches(%c: i1, %flag: i32, %i: index) -> index {
  cf.cond_br %c weights([3, 1]), ^choose, ^end(%i : index)
^choose:
  cf.switch %flag : i32, [default: ^end(%i : index), 7: ^other]
^other:
  cf.br ^end(%i : index)
^end(%r: index):
  return %r : index
}
