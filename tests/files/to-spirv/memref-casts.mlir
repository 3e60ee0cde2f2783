// RUN: spirula-opt %s --convert-arith-to-spirv --verify-diagnostics

func.func @whole_buffer(%words: memref<4xi32>) -> memref<4xindex> {
  // expected-error @+1 {{arith.index_castui}}
  %0 = arith.index_castui %words : memref<4xi32> to memref<4xindex>
  return %0 : memref<4xindex>
}
