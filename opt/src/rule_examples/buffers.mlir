// Functions on which the rules about the buffers of tensors, and about DMAs, are sampled.

!line = memref<4xi32>
!open = memref<?xi32>

func.func @buffer_of_a_tensor(%t: tensor<4xi32>) -> (i32, index, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %buffer = bufferization.to_buffer %t read_only : tensor<4xi32> to !line
  %element = memref.load %buffer[%c2] : !line
  %size = memref.dim %buffer, %c0 : !line
  %again = bufferization.to_tensor %buffer : !line to tensor<4xi32>
  return %element, %size, %again : i32, index, tensor<4xi32>
}

func.func @tensor_of_a_buffer(%m: !line) -> (index, !line, !open) {
  %c0 = arith.constant 0 : index
  %t = bufferization.to_tensor %m : !line to tensor<4xi32>
  %size = tensor.dim %t, %c0 : tensor<4xi32>
  %again = bufferization.to_buffer %t read_only : tensor<4xi32> to !line
  %open = memref.cast %m : !line to !open
  %copy = bufferization.clone %open : !open to !open
  return %size, %again, %copy : index, !line, !open
}

func.func @dma_through_casts(%from: !line, %to: memref<4xi32, 1>) -> memref<4xi32, 1> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %flag = memref.alloca() : memref<1xi32>
  %tag = memref.cast %flag : memref<1xi32> to !open
  %source = memref.cast %from : !line to !open
  memref.prefetch %source[%c1], read, locality<3>, data : !open
  memref.dma_start %source[%c1], %to[%c0], %c2, %tag[%c0] : !open, memref<4xi32, 1>, !open
  memref.dma_wait %tag[%c0], %c2 : !open
  affine.prefetch %source[0], read, locality<3>, data : !open
  affine.dma_start %source[0], %to[3], %tag[0], %c1 : !open, memref<4xi32, 1>, !open
  affine.dma_wait %tag[0], %c1 : !open
  return %to : memref<4xi32, 1>
}
