// A buffer of any length is read and written both in vectors and in scalars
// f32: 0..11 => 0 1 2 3 4 5 6 50 4 5 11
gpu.func @main(%m: memref<?xf32>) kernel {
  %fifty = arith.constant 50.0 : f32
  memref.store %fifty, %m[%c7] : memref<?xf32>
  %v = vector.load %m[%c4] : memref<?xf32>, vector<4xf32>
  %pair = vector.shuffle %v, %v [0, 1] : vector<4xf32>, vector<4xf32>
  vector.store %pair, %m[%c8] : memref<?xf32>, vector<2xf32>
  %size = memref.dim %m, %c0 : memref<?xf32>
  %last = arith.subi %size, %c1 : index
  %count = arith.index_cast %size : index to i32
  %number = arith.sitofp %count : i32 to f32
  memref.store %number, %m[%last] : memref<?xf32>
  gpu.return
}

// -----
// Rows whose stride is no multiple of four, and an offset that is odd
// i32: 0..18
// i32: 0*12 => 4 5 6 7 10 11 12 13 1 2 3 4
gpu.func @main(%in: memref<3x6xi32>, %out: memref<3x4xi32>) kernel {
  %flat = memref.reinterpret_cast %in to offset: [4], sizes: [2, 4], strides: [6, 1]
    : memref<3x6xi32> to memref<2x4xi32, strided<[6, 1], offset: 4>>
  %rows = vector.load %flat[%c0, %c0] : memref<2x4xi32, strided<[6, 1], offset: 4>>, vector<2x4xi32>
  vector.store %rows, %out[%c0, %c0] : memref<3x4xi32>, vector<2x4xi32>
  %odd = vector.load %in[%c0, %c1] : memref<3x6xi32>, vector<4xi32>
  vector.store %odd, %out[%c2, %c0] : memref<3x4xi32>, vector<4xi32>
  gpu.return
}

// -----
// Through workgroup memory, at offsets that a loop and the invocation's id give
// threads: 2, 1, 1
// f32: 0..16
// f32: 0*16 => 4 5 6 7 0 1 2 3 12 13 14 15 8 9 10 1
gpu.func @main(%in: memref<16xf32>, %out: memref<16xf32>) workgroup(%tile: memref<17xf32, 3>) kernel {
  %id = gpu.thread_id x
  %own = arith.muli %id, %c4 : index
  %other = arith.xori %own, %c4 : index
  %end = arith.addi %c8, %c8 : index
  scf.for %i = %c0 to %end step %c8 {
    %from = arith.addi %i, %own : index
    %to = arith.addi %i, %other : index
    %v = vector.load %in[%from] : memref<16xf32>, vector<4xf32>
    vector.store %v, %tile[%to] : memref<17xf32, 3>, vector<4xf32>
  }
  gpu.barrier
  %half = arith.muli %id, %c8 : index
  %w = vector.load %tile[%half] : memref<17xf32, 3>, vector<8xf32>
  vector.store %w, %out[%half] : memref<16xf32>, vector<8xf32>
  %is_last = arith.cmpi eq, %id, %c1 : index
  scf.if %is_last {
    %at = arith.addi %c4, %id : index
    %x = memref.load %tile[%at] : memref<17xf32, 3>
    %last = arith.subi %end, %c1 : index
    memref.store %x, %out[%last] : memref<16xf32>
  }
  gpu.return
}

// -----
// Narrow numbers are packed into whole words
// i8: 0..16 -1 -2 -3 -4
// f16: 0*8 => 0 0 0 0 -1 -2 -3 -4
// bf16: 0*16 => 0..16
// i8: 7*8 => 7 7 7 7 0 1 0 1
gpu.func @main(%in: memref<20xi8>, %half: memref<8xf16>, %brain: memref<16xbf16>, %flags: memref<8xi1>) kernel {
  %all = vector.load %in[%c0] : memref<20xi8>, vector<16xi8>
  %b = arith.sitofp %all : vector<16xi8> to vector<16xbf16>
  vector.store %b, %brain[%c0] : memref<16xbf16>, vector<16xbf16>
  %at = arith.muli %c4, %c4 : index
  %tail = vector.load %in[%at] : memref<20xi8>, vector<4xi8>
  %h = arith.sitofp %tail : vector<4xi8> to vector<4xf16>
  vector.store %h, %half[%c4] : memref<8xf16>, vector<4xf16>
  %odd = arith.trunci %tail : vector<4xi8> to vector<4xi1>
  %true = arith.constant dense<true> : vector<4xi1>
  %even = arith.xori %odd, %true : vector<4xi1>
  vector.store %even, %flags[%c4] : memref<8xi1>, vector<4xi1>
  gpu.return
}
