// Generic form spells defaults, counts the arguments of edges, and numbers values across the file.
// RUN: spirula-opt %s --mlir-print-op-generic | diff - %S/generic.out
// RUN: spirula-opt %S/generic.out --mlir-print-op-generic | diff - %S/generic.out

func.func @first(%a: i32, %flag: i1) -> i32 {
  %sum = arith.addi %a, %a {t.note} : i32
  %exact = arith.addi %a, %a overflow<nsw> : i32
  cf.cond_br %flag, ^one(%sum : i32), ^two(%sum, %exact : i32, i32)
^one(%x: i32):
  cf.switch %x : i32, [default: ^one(%x : i32), 1: ^two(%x, %a : i32, i32), 2: ^one(%a : i32)]
^two(%y: i32, %z: i32):
  return %z : i32
}
func.func @second(%buffer: memref<4xf32, affine_map<(i) -> (i * 2)>>, %i: index) {
  %plain = memref.load %buffer[%i] : memref<4xf32, affine_map<(i) -> (i * 2)>>
  %kept = memref.load %buffer[%i] {nontemporal = false} : memref<4xf32, affine_map<(i) -> (i * 2)>>
  scf.for %j = %i to %i step %i {}
  return
}
func.func @old_spelling() {
  %0 = "memref.alloc"() {operand_segment_sizes = array<i32: 0, 0>} : () -> memref<f32>
  return
}
