// Each affine op prints as MLIR prints it.
// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out

func.func @indices(%n: index) {
  %0 = affine.apply affine_map<() -> (3)>() {note}
  %1 = affine.min affine_map<()[s] -> (s, 3)>()[%n]
  %2 = affine.max affine_map<(i)[s] -> (i * s, 3)>(%1)[%n]
  %3:2 = affine.delinearize_index %n into (%n, 4) {note} : index, index
  %4 = affine.linearize_index disjoint [%3#0, %3#1] by (%n, 4) {note} : index
  %5 = affine.linearize_index [%n] by () : index
  return
}

func.func @loops(%n: index, %x: f32) {
  affine.for %i = -3 to %n {}
  %0 = affine.for %i = max affine_map<(d)[s] -> (d, s)>(%n)[%n] to affine_map<(d) -> (d)>(%n) step 2 iter_args(%a = %x) -> f32 {
    %1 = affine.if affine_set<(d)[s] : (d >= s, d == 0)>(%i)[%n] -> f32 {
      affine.yield %x : f32
    } else {
      affine.yield %a : f32
    } {note}
    affine.if affine_set<(d) : (d >= 0)>(%i) {} else {}
    affine.if affine_set<(d) : (d >= 0)>(%i) {}
    affine.yield %1 : f32
  } {note}
  %2:2 = affine.parallel (%i, %j) = (max(0, %n), symbol(%n)) to (min(%n + 4, %n, 10), %n) step (2, 1)
      reduce ("addf", "mulf") -> (f32, f32) {
    affine.yield %x, %x : f32, f32
  } {note}
  affine.parallel () = () to () {}
  affine.parallel (%i) = (0) to (3) {}
  return
}

func.func @accesses(%m: memref<8x?xf32>, %near: memref<64xf32, 2>, %tag: memref<1xi32>, %one: memref<f32>, %n: index) {
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[%i + symbol(%n) * 2 - %n, %i floordiv 2] {note} : memref<8x?xf32>
    affine.store %0, %one[] : memref<f32>
    %1 = affine.vector_load %m[%i, -%i mod symbol(%n)] : memref<8x?xf32>, vector<2xf32>
    affine.vector_store %1, %m[%i, 3] : memref<8x?xf32>, vector<2xf32>
    affine.prefetch %m[%i, %i + 1], read, locality<3>, data {note} : memref<8x?xf32>
    affine.dma_start %m[%i, %n], %near[%i + 3], %tag[0], %n, %n, %n : memref<8x?xf32>, memref<64xf32, 2>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
  }
  return
}
