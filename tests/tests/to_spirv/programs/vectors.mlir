// Extracts and inserts at fixed and computed positions of a matrix.
// i32: 1 2
// i32: 0..6 => 0 1 5 3 4 5
// i32: 0*5 => 3 4 5 5 2
gpu.func @main(%at: memref<2xindex>, %w: memref<2x3xi32>, %out: memref<5xi32>) kernel {
  %i = memref.load %at[%c0] : memref<2xindex>
  %j = memref.load %at[%c1] : memref<2xindex>
  %m = vector.load %w[%c0, %c0] : memref<2x3xi32>, vector<2x3xi32>
  %row = vector.extract %m[%i] : vector<3xi32> from vector<2x3xi32>
  %x = vector.extract %m[%i, %j] : i32 from vector<2x3xi32>
  %top = vector.extract %m[0] : vector<3xi32> from vector<2x3xi32>
  %y = vector.extract %top[%j] : i32 from vector<3xi32>
  %changed = vector.insert %x, %top[%j] : i32 into vector<3xi32>
  %k = arith.subi %i, %c1 : index
  %n = vector.insert %changed, %m[%k] : vector<3xi32> into vector<2x3xi32>
  vector.store %n, %w[%c0, %c0] : memref<2x3xi32>, vector<2x3xi32>
  %pair = vector.from_elements %x, %y : vector<2xi32>
  %all = vector.shuffle %row, %pair [0, 1, 2, 3, 4] : vector<3xi32>, vector<2xi32>
  vector.store %all, %out[%c0] : memref<5xi32>, vector<5xi32>
  gpu.return
}
// -----
// Slices, shape casts and shuffles of rows.
// i32: 0..12 => 8 9 10 11 0 6 7 3 4 10 11 7
gpu.func @main(%w: memref<12xi32>) kernel {
  %flat = vector.load %w[%c0] : memref<12xi32>, vector<12xi32>
  %m = vector.shape_cast %flat : vector<12xi32> to vector<3x4xi32>
  %block = vector.extract_strided_slice %m {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]}
    : vector<3x4xi32> to vector<2x2xi32>
  %moved = vector.insert_strided_slice %block, %m {offsets = [0, 1], strides = [1, 1]}
    : vector<2x2xi32> into vector<3x4xi32>
  %last = vector.extract_strided_slice %m {offsets = [2], sizes = [1], strides = [1]}
    : vector<3x4xi32> to vector<1x4xi32>
  %rows = vector.shuffle %moved, %last [3, 0, 1] : vector<3x4xi32>, vector<1x4xi32>
  %back = vector.shape_cast %rows : vector<3x4xi32> to vector<12xi32>
  vector.store %back, %w[%c0] : memref<12xi32>, vector<12xi32>
  gpu.return
}
// -----
// Broadcasts that add and stretch dimensions, from a step and from vectors of one lane.
// i32: 100 0*11 => 100 101 102 110 111 112 100 101 102 110 111 112
gpu.func @main(%w: memref<2x2x3xindex>) kernel {
  %one = vector.transfer_read %w[%c0, %c0, %c0], %c0 : memref<2x2x3xindex>, vector<index>
  %same = arith.addi %one, %one : vector<index>
  %lane = vector.broadcast %same : vector<index> to vector<1xindex>
  %twos = arith.constant dense<2> : vector<1xindex>
  %half = arith.divui %lane, %twos : vector<1xindex>
  %base = vector.broadcast %half : vector<1xindex> to vector<2x2x3xindex>
  %step = vector.step : vector<3xindex>
  %across = vector.broadcast %step : vector<3xindex> to vector<2x2x3xindex>
  %column = arith.constant dense<[[0], [10]]> : vector<2x1xindex>
  %down = vector.broadcast %column : vector<2x1xindex> to vector<2x2x3xindex>
  %sum = arith.addi %base, %across : vector<2x2x3xindex>
  %r = arith.addi %sum, %down : vector<2x2x3xindex>
  vector.store %r, %w[%c0, %c0, %c0] : memref<2x2x3xindex>, vector<2x2x3xindex>
  gpu.return
}
// -----
// Bitcasts that split and join lanes.
// needs: Float64
// i32: 67305985 134678021 -1074790400
// i8: 0*8 => 1..9
// i32: 0*4 => 197121 394500 5 12578816
// f64: 0 => -1
gpu.func @main(%in: memref<3xi32>, %bytes: memref<8xi8>, %words: memref<4xi32>, %double: memref<1xf64>) kernel {
  %v = vector.load %in[%c0] : memref<3xi32>, vector<3xi32>
  %two = vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<3xi32> to vector<2xi32>
  %floats = vector.bitcast %two : vector<2xi32> to vector<2xf32>
  %b = vector.bitcast %floats : vector<2xf32> to vector<8xi8>
  vector.store %b, %bytes[%c0] : memref<8xi8>, vector<8xi8>
  %odd = vector.bitcast %v : vector<3xi32> to vector<4xi24>
  %wide = arith.extui %odd : vector<4xi24> to vector<4xi32>
  vector.store %wide, %words[%c0] : memref<4xi32>, vector<4xi32>
  %flags = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %nibble = vector.bitcast %flags : vector<4xi1> to vector<1xi4>
  %number = arith.extui %nibble : vector<1xi4> to vector<1xi32>
  vector.store %number, %words[%c2] : memref<4xi32>, vector<1xi32>
  %zeros = arith.constant dense<0> : vector<2xi32>
  %halves = vector.shuffle %zeros, %v [0, 4] : vector<2xi32>, vector<3xi32>
  %d = vector.bitcast %halves : vector<2xi32> to vector<1xf64>
  vector.store %d, %double[%c0] : memref<1xf64>, vector<1xf64>
  gpu.return
}
// -----
// A float sum keeps its order, and every other kind of reduction.
// f32: 1 16777216 1 -16777216 NaN
// i8: 3 -1 7 99
// f32: 0*6 => 4 -281474976710656 NaN NaN -16777216 16777216
// i8: 0*12 => 108 -31 3 -1 -1 99 3 -1 -104 0 0 0
gpu.func @main(%floats: memref<5xf32>, %bytes: memref<4xi8>, %f: memref<6xf32>, %b: memref<12xi8>) kernel {
  %v = vector.load %floats[%c0] : memref<5xf32>, vector<4xf32>
  %n = vector.load %floats[%c0] : memref<5xf32>, vector<5xf32>
  %two = arith.constant 2.0 : f32
  %f0 = vector.reduction <add>, %v, %two : vector<4xf32> into f32
  %f1 = vector.reduction <mul>, %v : vector<4xf32> into f32
  %f2 = vector.reduction <minimumf>, %n : vector<5xf32> into f32
  %f3 = vector.reduction <maximumf>, %n : vector<5xf32> into f32
  %f4 = vector.reduction <minnumf>, %n : vector<5xf32> into f32
  %f5 = vector.reduction <maxnumf>, %n : vector<5xf32> into f32
  %fs = vector.from_elements %f0, %f1, %f2, %f3, %f4, %f5 : vector<6xf32>
  vector.store %fs, %f[%c0] : memref<6xf32>, vector<6xf32>
  %w = vector.load %bytes[%c0] : memref<4xi8>, vector<4xi8>
  %0 = vector.reduction <add>, %w : vector<4xi8> into i8
  %1 = vector.reduction <mul>, %w : vector<4xi8> into i8
  %2 = vector.reduction <minui>, %w : vector<4xi8> into i8
  %3 = vector.reduction <minsi>, %w : vector<4xi8> into i8
  %4 = vector.reduction <maxui>, %w : vector<4xi8> into i8
  %5 = vector.reduction <maxsi>, %w : vector<4xi8> into i8
  %6 = vector.reduction <and>, %w : vector<4xi8> into i8
  %7 = vector.reduction <or>, %w : vector<4xi8> into i8
  %8 = vector.reduction <xor>, %w : vector<4xi8> into i8
  %bs = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7, %8 : vector<9xi8>
  vector.store %bs, %b[%c0] : memref<12xi8>, vector<9xi8>
  gpu.return
}
// -----
// Transfers that pad and clip at the edges of a view, not of its buffer.
// f32: 0..12
// f32: 0*6 => 5 6 -1 -1 -1 -1
// f32: 0*6 => 0 5 6 0 -1 -1
gpu.func @main(%in: memref<3x4xf32>, %read: memref<2x3xf32>, %clipped: memref<?x3xf32>) kernel {
  %pad = arith.constant -1.0 : f32
  %view = memref.subview %in[0, 0] [2, 3] [1, 1] : memref<3x4xf32> to memref<2x3xf32, strided<[4, 1]>>
  %v = vector.transfer_read %view[%c1, %c1], %pad : memref<2x3xf32, strided<[4, 1]>>, vector<2x3xf32>
  vector.transfer_write %v, %read[%c0, %c0] {in_bounds = [true, true]} : vector<2x3xf32>, memref<2x3xf32>
  vector.transfer_write %v, %clipped[%c0, %c1] : vector<2x3xf32>, memref<?x3xf32>
  gpu.return
}
// -----
// Transfers that transpose and repeat, under masks whose dimensions are in the memref's order.
// i32: 0..6
// i32: 7*6 => 0 3 1 -1 -1 5
// i32: 7*6 => 3 3 3 4 4 4
// i32: 7*6 => 0 1 7 3 7 5
gpu.func @main(%in: memref<2x3xi32>, %a: memref<3x2xi32>, %b: memref<2x3xi32>, %c: memref<2x3xi32>) kernel {
  %pad = arith.constant -1 : i32
  %mask = arith.constant dense<[[true, true, false], [true, false, true]]> : vector<2x3xi1>
  %t = vector.transfer_read %in[%c0, %c0], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<2x3xi32>, vector<3x2xi32>
  vector.store %t, %a[%c0, %c0] : memref<3x2xi32>, vector<3x2xi32>
  %r = vector.transfer_read %in[%c1, %c0], %pad {permutation_map = affine_map<(i, j) -> (j, 0)>, in_bounds = [false, true]}
    : memref<2x3xi32>, vector<2x3xi32>
  vector.store %r, %b[%c0, %c0] : memref<2x3xi32>, vector<2x3xi32>
  vector.transfer_write %t, %c[%c0, %c0], %mask {permutation_map = affine_map<(i, j) -> (j, i)>}
    : vector<3x2xi32>, memref<2x3xi32>
  gpu.return
}
// -----
// A transfer of elements that are vectors, and a fused multiply-add of long ones.
// f32: 1 2 3 4
// f32: 0*6 => 2 6 12 20 90 90
gpu.func @main(%in: memref<2xvector<2xf32>>, %out: memref<3x2xf32>) kernel {
  %pad = arith.constant dense<9.0> : vector<2xf32>
  %v = vector.transfer_read %in[%c0], %pad : memref<2xvector<2xf32>>, vector<3x2xf32>
  %r = vector.fma %v, %v, %v : vector<3x2xf32>
  %yes = arith.cmpi ult, %c0, %c1 : index
  %chosen = arith.select %yes, %r, %v : vector<3x2xf32>
  vector.store %chosen, %out[%c0, %c0] : memref<3x2xf32>, vector<3x2xf32>
  gpu.return
}
