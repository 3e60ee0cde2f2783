// The kernel reads at the offset of the view.
module attributes {gpu.container_module} {
  func.func @host(%a: memref<4x3xf32>, %row: index, %o: memref<1xf32>) {
    %c1 = arith.constant 1 : index
    %v = memref.subview %a[%row, 0] [1, 3] [1, 1] : memref<4x3xf32> to memref<3xf32, strided<[1], offset: ?>>
    gpu.launch_func @m::@main blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%v : memref<3xf32, strided<[1], offset: ?>>, %o : memref<1xf32>)
    return
  }
  gpu.module @m {
    gpu.func @main(%v: memref<3xf32, strided<[1], offset: ?>>, %o: memref<1xf32>) kernel {
      %c0 = arith.constant 0 : index
      %x = memref.load %v[%c0] : memref<3xf32, strided<[1], offset: ?>>
      memref.store %x, %o[%c0] : memref<1xf32>
      gpu.return
    }
  }
}
