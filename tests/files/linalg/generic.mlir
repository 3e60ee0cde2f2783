// Generic form shows the bodies and the maps that named ops imply.
// RUN: spirula-opt %s --mlir-print-op-generic | diff - %S/generic.out

func.func @f(%m: memref<2x2xf32>, %v: memref<2xf32>, %d: f64, %seed: i32) {
  linalg.matmul ins(%m, %m : memref<2x2xf32>, memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  linalg.matvec ins(%m, %v : memref<2x2xf32>, memref<2xf32>) outs(%v : memref<2xf32>)
  linalg.fill_rng_2d ins(%d, %d, %seed : f64, f64, i32) outs(%m : memref<2x2xf32>)
  return
}
