// The output is what mlir-opt prints.
// RUN: spirula-opt %s --gpu-launch-sink-index-computations --gpu-kernel-outlining | diff - %S/outlining.out

memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]>
func.func private @inner(%i: index) -> f32 {
  %table = memref.get_global @table : memref<2xf32>
  %x = memref.load %table[%i] : memref<2xf32>
  return %x : f32
}
func.func private @outer(%i: index) -> f32 {
  %x = func.call @inner(%i) : (index) -> f32
  return %x : f32
}
func.func @host(%m: memref<?xf32>, %n: index, %step: index, %bytes: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %is_short = arith.cmpi ult, %size, %n : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    scf.for %i = %tx to %size step %step {
      scf.if %is_short {
        %x = func.call @outer(%bx) : (index) -> f32
        memref.store %x, %m[%i] : memref<?xf32>
      }
    }
    gpu.terminator
  }
  %first = gpu.wait async
  %done = gpu.launch async [%first] blocks(%bx, %by, %bz) in (%gx = %c8, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) dynamic_shared_memory_size %bytes
      workgroup(%tile : memref<4xindex, 3>) private(%own : memref<1xindex, 5>) {
    cf.br ^next(%n : index)
  ^next(%i: index):
    memref.store %i, %tile[%c0] : memref<4xindex, 3>
    memref.store %sx, %own[%c0] : memref<1xindex, 5>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      module(@named) function(@step) {
    gpu.terminator
  }
  return
}
