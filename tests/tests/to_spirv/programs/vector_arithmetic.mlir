// A product of matrices in tiles of 2x4x2 that do not fit its sizes, with the masks and broadcasts of MLIR's vectorizer.
// groups: 2 2 1
// f32: 1..10
// f32: 1..16
// f32: 0.5*15 => 46.5 52.5 58.5 64.5 70.5 100.5 115.5 130.5 145.5 160.5 154.5 178.5 202.5 226.5 250.5
gpu.func @main(%a: memref<3x3xf32>, %b: memref<3x5xf32>, %c: memref<3x5xf32>) kernel {
  %pad = ub.poison : f32
  %x = gpu.block_id x
  %y = gpu.block_id y
  %i = arith.muli %y, %c2 : index
  %j = arith.muli %x, %c4 : index
  %rows = arith.subi %c3, %i : index
  %columns = arith.subi %c5, %j : index
  scf.for %k = %c0 to %c3 step %c2 {
    %depth = arith.subi %c3, %k : index
    %in_a = vector.create_mask %rows, %depth : vector<2x2xi1>
    %in_b = vector.create_mask %depth, %columns : vector<2x4xi1>
    %in_c = vector.create_mask %rows, %columns : vector<2x4xi1>
    %in_all = vector.create_mask %rows, %columns, %depth : vector<2x4x2xi1>
    %lhs = vector.mask %in_a { vector.transfer_read %a[%i, %k], %pad
      {in_bounds = [true, true, true], permutation_map = affine_map<(i, k) -> (i, 0, k)>} : memref<3x3xf32>, vector<2x4x2xf32>
    } : vector<2x2xi1> -> vector<2x4x2xf32>
    %rhs = vector.mask %in_b { vector.transfer_read %b[%k, %j], %pad
      {in_bounds = [true, true, true], permutation_map = affine_map<(k, j) -> (0, j, k)>} : memref<3x5xf32>, vector<2x4x2xf32>
    } : vector<2x4xi1> -> vector<2x4x2xf32>
    %old = vector.mask %in_c { vector.transfer_read %c[%i, %j], %pad {in_bounds = [true, true]} : memref<3x5xf32>, vector<2x4xf32> }
      : vector<2x4xi1> -> vector<2x4xf32>
    %products = arith.mulf %lhs, %rhs : vector<2x4x2xf32>
    %new = vector.mask %in_all { vector.multi_reduction <add>, %products, %old [2] : vector<2x4x2xf32> to vector<2x4xf32> }
      : vector<2x4x2xi1> -> vector<2x4xf32>
    vector.mask %in_c { vector.transfer_write %new, %c[%i, %j] {in_bounds = [true, true]} : vector<2x4xf32>, memref<3x5xf32> }
      : vector<2x4xi1>
  }
  gpu.return
}
// -----
// The same product as contractions of tiles that are padded with zeros.
// groups: 2 2 1
// f32: 1..10
// f32: 1..16
// f32: 0.5*15 => 46.5 52.5 58.5 64.5 70.5 100.5 115.5 130.5 145.5 160.5 154.5 178.5 202.5 226.5 250.5
gpu.func @main(%a: memref<3x3xf32>, %b: memref<3x5xf32>, %c: memref<3x5xf32>) kernel {
  %zero = arith.constant 0.0 : f32
  %x = gpu.block_id x
  %y = gpu.block_id y
  %i = arith.muli %y, %c2 : index
  %j = arith.muli %x, %c4 : index
  %start = vector.transfer_read %c[%i, %j], %zero : memref<3x5xf32>, vector<2x4xf32>
  %sum = scf.for %k = %c0 to %c3 step %c2 iter_args(%acc = %start) -> vector<2x4xf32> {
    %lhs = vector.transfer_read %a[%i, %k], %zero : memref<3x3xf32>, vector<2x2xf32>
    %rhs = vector.transfer_read %b[%k, %j], %zero : memref<3x5xf32>, vector<2x4xf32>
    %next = vector.contract {iterator_types = ["parallel", "parallel", "reduction"],
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
      %lhs, %rhs, %acc : vector<2x2xf32>, vector<2x4xf32> into vector<2x4xf32>
    scf.yield %next : vector<2x4xf32>
  }
  vector.transfer_write %sum, %c[%i, %j] : vector<2x4xf32>, memref<3x5xf32>
  gpu.return
}
// -----
// Halves are multiplied as singles, in which 300 times 300 is no infinity.
// f16: 300 2 -1 0
// f32: 1 1 => 90006 90000
gpu.func @main(%halves: memref<3xf16>, %out: memref<2xf32>) kernel {
  %v = vector.load %halves[%c0] : memref<3xf16>, vector<3xf16>
  %one = memref.load %out[%c0] : memref<2xf32>
  %sum = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"]} %v, %v, %one : vector<3xf16>, vector<3xf16> into f32
  %most = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"], kind = #vector.kind<maxnumf>} %v, %v, %one : vector<3xf16>, vector<3xf16> into f32
  memref.store %sum, %out[%c0] : memref<2xf32>
  memref.store %most, %out[%c1] : memref<2xf32>
  gpu.return
}
// -----
// Outer products of floats: alone, added, masked, and with a scalar.
// f32: 1 2 10 20
// f32: 0*14 => 10 20 20 40 20 40 40 80 20 40 20 40 1.5 3
gpu.func @main(%in: memref<4xf32>, %out: memref<7x2xf32>) kernel {
  %a = vector.load %in[%c0] : memref<4xf32>, vector<2xf32>
  %b = vector.load %in[%c2] : memref<4xf32>, vector<2xf32>
  %alone = vector.outerproduct %a, %b : vector<2xf32>, vector<2xf32>
  %added = vector.outerproduct %a, %b, %alone : vector<2xf32>, vector<2xf32>
  %top = vector.constant_mask [1, 2] : vector<2x2xi1>
  %masked = vector.mask %top { vector.outerproduct %a, %b, %alone : vector<2xf32>, vector<2xf32> } : vector<2x2xi1> -> vector<2x2xf32>
  %half = arith.constant 0.5 : f32
  %scaled = vector.outerproduct %a, %half, %a : vector<2xf32>, f32
  vector.store %alone, %out[%c0, %c0] : memref<7x2xf32>, vector<2x2xf32>
  vector.store %added, %out[%c2, %c0] : memref<7x2xf32>, vector<2x2xf32>
  vector.store %masked, %out[%c4, %c0] : memref<7x2xf32>, vector<2x2xf32>
  vector.store %scaled, %out[%c6, %c0] : memref<7x2xf32>, vector<2xf32>
  gpu.return
}
// -----
// Masked reductions of floats and of indices start from a number that changes nothing, and a scan of floats.
// f32: -3 -2 nan 9 => -2 -3 6 -inf
// f32: 0*4 => -3 -5 -5 -5
// i32: 2 0 => 2147483647 0
gpu.func @main(%w: memref<4xf32>, %sums: memref<4xf32>, %counts: memref<2xindex>) kernel {
  %v = vector.load %w[%c0] : memref<4xf32>, vector<4xf32>
  %two = memref.load %counts[%c0] : memref<2xindex>
  %zero = memref.load %counts[%c1] : memref<2xindex>
  %some = vector.create_mask %two : vector<4xi1>
  %none = vector.create_mask %zero : vector<4xi1>
  %0 = vector.mask %some { vector.reduction <maxnumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %1 = vector.mask %some { vector.reduction <minimumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %2 = vector.mask %some { vector.reduction <mul>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %3 = vector.mask %none { vector.reduction <maximumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %all = vector.from_elements %0, %1, %2, %3 : vector<4xf32>
  vector.store %all, %w[%c0] : memref<4xf32>, vector<4xf32>
  %zeros = arith.constant dense<0.0> : vector<4xf32>
  %kept = vector.mask %some, %zeros { vector.yield %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %start = arith.constant dense<0.0> : vector<f32>
  %running:2 = vector.scan <add>, %kept, %start {inclusive = true, reduction_dim = 0} : vector<4xf32>, vector<f32>
  vector.store %running#0, %sums[%c0] : memref<4xf32>, vector<4xf32>
  %step = vector.step : vector<4xindex>
  %least = vector.mask %none { vector.reduction <minsi>, %step : vector<4xindex> into index } : vector<4xi1> -> index
  memref.store %least, %counts[%c0] : memref<2xindex>
  gpu.return
}
// -----
// Sums of nine products of bytes, with each signedness, into words and into a byte.
// needs: DotProduct DotProductInput4x8BitPacked
// i8: -128 -128 127 -1 2 3 4 5 -6 0*3
// i8: -128 127 127 -1 -2 1 1 1 7 0*3 => 96 127 127 -1 -2 1 1 1 7 0*3
// i32: 1000 0 0 0 => 17224 116064 -16288 17504
gpu.func @main(%x: memref<9xi8>, %y: memref<9xi8>, %out: memref<4xi32>) kernel {
  %a = vector.load %x[%c0] : memref<9xi8>, vector<9xi8>
  %b = vector.load %y[%c0] : memref<9xi8>, vector<9xi8>
  %acc = memref.load %out[%c0] : memref<4xi32>
  %signed = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"]} %a, %b, %acc : vector<9xi8>, vector<9xi8> into i32
  %sa = arith.extsi %a : vector<9xi8> to vector<9xi32>
  %sb = arith.extsi %b : vector<9xi8> to vector<9xi32>
  %ua = arith.extui %a : vector<9xi8> to vector<9xi32>
  %ub = arith.extui %b : vector<9xi8> to vector<9xi32>
  %uu = arith.muli %ua, %ub : vector<9xi32>
  %su = arith.muli %sa, %ub : vector<9xi32>
  %us = arith.muli %ua, %sb : vector<9xi32>
  %1 = vector.reduction <add>, %uu : vector<9xi32> into i32
  %2 = vector.reduction <add>, %su : vector<9xi32> into i32
  %3 = vector.reduction <add>, %us : vector<9xi32> into i32
  %all = vector.from_elements %signed, %1, %2, %3 : vector<4xi32>
  vector.store %all, %out[%c0] : memref<4xi32>, vector<4xi32>
  %bytes = arith.muli %a, %b : vector<9xi8>
  %low = vector.reduction <add>, %bytes : vector<9xi8> into i8
  memref.store %low, %y[%c0] : memref<9xi8>
  gpu.return
}
// -----
// Rows that are expanded and compressed each on its own, and a gather of bytes by offsets of bytes.
// i32: 1..7 => 7 2 3 3 5 6
// i8: 2 -1 0 9 => 0 2 -1 9
gpu.func @main(%w: memref<2x3xi32>, %bytes: memref<3xi8>) kernel {
  %mask = arith.constant dense<[[false, true, true], [true, false, false]]> : vector<2x3xi1>
  %sevens = arith.constant dense<7> : vector<2x3xi32>
  %spread = vector.expandload %w[%c0, %c1], %mask, %sevens : memref<2x3xi32>, vector<2x3xi1>, vector<2x3xi32> into vector<2x3xi32>
  %turned = vector.transpose %spread, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %back = vector.shape_cast %turned : vector<3x2xi32> to vector<2x3xi32>
  %chosen = arith.constant dense<[[true, false, false], [false, true, false]]> : vector<2x3xi1>
  vector.compressstore %w[%c0, %c0], %chosen, %back : memref<2x3xi32>, vector<2x3xi1>, vector<2x3xi32>
  %at = arith.constant dense<[1, -1, 0]> : vector<3xi8>
  %all = vector.constant_mask [3] : vector<3xi1>
  %picked = vector.gather %bytes[%c1][%at], %all, %at : memref<3xi8>, vector<3xi8>, vector<3xi1>, vector<3xi8> into vector<3xi8>
  vector.maskedstore %bytes[%c0], %all, %picked : memref<3xi8>, vector<3xi1>, vector<3xi8>
  gpu.return
}
// -----
// A buffer seen as rows, and a private matrix that is filled a row at a time.
// i32: 1..7 => 4 5 6 1 2 3
gpu.func @main(%w: memref<2x3xi32>) kernel {
  %rows = vector.type_cast %w : memref<2x3xi32> to memref<2xvector<3xi32>>
  %whole = vector.type_cast %w : memref<2x3xi32> to memref<vector<2x3xi32>>
  %matrix = memref.alloca() : memref<vector<2x3xi32>>
  %slots = vector.type_cast %matrix : memref<vector<2x3xi32>> to memref<2xvector<3xi32>>
  scf.for %i = %c0 to %c2 step %c1 {
    %row = memref.load %rows[%i] : memref<2xvector<3xi32>>
    %other = arith.subi %c1, %i : index
    memref.store %row, %slots[%other] : memref<2xvector<3xi32>>
  }
  %swapped = memref.load %matrix[] : memref<vector<2x3xi32>>
  memref.store %swapped, %whole[] : memref<vector<2x3xi32>>
  gpu.return
}
