// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out
// The expected output is that of mlir-opt 22.

func.func @all(%a: i32, %c: i1) {
  cf.assert %c, "a line\n" {note}
  cf.switch %a : i32, [default: ^cases]
^cases:
  cf.switch %a : i32, [default: ^loop(%a : i32), -1: ^loop(%a : i32), 4: ^bit] {note}
^loop(%x: i32):
  cf.cond_br %c weights([1, 2]), ^bit, ^loop(%x : i32)
^bit:
  cf.switch %c : i1, [default: ^last, 1: ^last]
^last:
  cf.br ^loop(%a : i32) {note}
}
