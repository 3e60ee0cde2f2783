// What scf.forall computes on tensors, and its canonical forms.
// RUN: spirula-opt %s --run tiles --args 7 | FileCheck %s --check-prefix=VALUE
// RUN: spirula-opt %s --canonicalize --run tiles --args 7 | FileCheck %s --check-prefix=VALUE
// RUN: spirula-opt %s --canonicalize | FileCheck %s
// RUN: not spirula-opt %s --scf-forall-to-parallel 2>&1 | FileCheck %s --check-prefix=TENSORS

// VALUE:      dense<[7, 1, 7, 3, 7, 5]> : tensor<6xindex>
// VALUE-NEXT: 6 : index
// VALUE-NEXT: dense<[7, 7, 2, 7, 7, 7]> : tensor<6xindex>
// TENSORS: only fully bufferized scf.forall ops can be lowered

// CHECK-LABEL: @tiles
// CHECK:         %[[FILLED:.*]] = scf.forall (%{{[a-z0-9]*}}) = (1) to (6) step (2) shared_outs(%{{[^,]*}}) -> (tensor<6xindex>)
// CHECK-NOT:     scf.forall (
// CHECK:         return %[[FILLED]], %c6,
func.func @tiles(%x: index) -> (tensor<6xindex>, index, tensor<6xindex>) {
  %zero = arith.constant 0 : index
  %six = arith.constant 6 : index
  %start = tensor.splat %x : tensor<6xindex>
  %any = tensor.cast %start : tensor<6xindex> to tensor<?xindex>
  %0:2 = scf.forall (%i, %j) = (1, 0) to (%six, 4) step (2, 4) shared_outs(%out = %any, %unused = %any)
      -> (tensor<?xindex>, tensor<?xindex>) {
    %sum = arith.addi %i, %j : index
    %tile = tensor.from_elements %sum : tensor<1xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [1] [1] : tensor<1xindex> into tensor<?xindex>
      tensor.parallel_insert_slice %tile into %unused[%i] [1] [1] : tensor<1xindex> into tensor<?xindex>
    }
  }
  %filled = tensor.cast %0#0 : tensor<?xindex> to tensor<6xindex>
  %size = tensor.dim %0#0, %zero : tensor<?xindex>
  %once = scf.forall (%i) = (2) to (3) step (1) shared_outs(%out = %start) -> tensor<6xindex> {
    %tile = tensor.from_elements %i : tensor<1xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [1] [1] : tensor<1xindex> into tensor<6xindex>
    }
  }
  return %filled, %size, %once : tensor<6xindex>, index, tensor<6xindex>
}

// CHECK-LABEL: @size_of_result
// CHECK-NOT:     scf.forall
// CHECK:         tensor.dim %arg0
func.func @size_of_result(%t: tensor<?xf32>, %tile: tensor<1xf32>, %n: index) -> index {
  %0 = scf.forall (%i) in (%n) shared_outs(%out = %t) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  %1 = tensor.dim %0, %n : tensor<?xf32>
  return %1 : index
}

// A mapping says who runs the loop, so its dimensions stay.
// CHECK-LABEL: @mapped
// CHECK:         scf.forall (%{{.*}}) in (1) {
// CHECK-NEXT:      memref.store %c0, %arg0[%c0]
// CHECK-NOT:     scf.forall
func.func @mapped(%m: memref<4xindex>) {
  scf.forall (%i) in (1) { memref.store %i, %m[%i] : memref<4xindex> } {mapping = [#gpu.thread<x>]}
  scf.forall (%i) in (0) { memref.store %i, %m[%i] : memref<4xindex> }
  return
}
