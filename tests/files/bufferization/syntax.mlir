// Each bufferization op prints as MLIR prints it.
// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out

func.func @tensors(%t: tensor<?x4xf32>, %n: index, %m: memref<?x4xf32>, %u: memref<*xi8>) {
  %0 = bufferization.alloc_tensor(%n) : tensor<?x4xf32>
  %1 = bufferization.alloc_tensor() copy(%t) {memory_space = 1} : tensor<?x4xf32>
  %2 = bufferization.alloc_tensor(%n) size_hint = %n : tensor<?xf32>
  %3 = bufferization.materialize_in_destination %t in %0 : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  bufferization.materialize_in_destination %t in restrict writable %m : (tensor<?x4xf32>, memref<?x4xf32>) -> ()
  %4 = bufferization.to_buffer %t read_only : tensor<?x4xf32> to memref<?x4xf32, strided<[?, ?], offset: ?>>
  %5 = bufferization.to_buffer %t {note} : tensor<?x4xf32> to memref<?x4xf32, 3>
  %6 = bufferization.to_tensor %m restrict writable : memref<?x4xf32> to tensor<?x4xf32>
  %7 = bufferization.to_tensor %u : memref<*xi8> to tensor<*xi8>
  bufferization.dealloc_tensor %1 : tensor<?x4xf32>
  return
}

func.func @buffers(%a: memref<2xf32>, %b: memref<*xi8>, %c: i1) {
  %0 = bufferization.clone %a : memref<2xf32> to memref<?xf32>
  %1:2 = bufferization.dealloc (%a, %b : memref<2xf32>, memref<*xi8>) if (%c, %c) retain (%0, %a : memref<?xf32>, memref<2xf32>)
  bufferization.dealloc (%a : memref<2xf32>) if (%c) {note}
  %2 = bufferization.dealloc retain (%a : memref<2xf32>)
  bufferization.dealloc
  return
}
