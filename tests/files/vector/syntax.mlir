// Each vector op prints as MLIR prints it.
// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out

func.func @lanes(%x: f32, %v: vector<4xf32>, %m: vector<2x4xf32>, %z: vector<f32>, %i: index) {
  %a = vector.broadcast %x : f32 to vector<2x[4]xf32>
  %b = vector.broadcast %v : vector<4xf32> to vector<2x4xf32>
  %c = vector.extract %m[%i, 3] : f32 from vector<2x4xf32>
  %d = vector.extract %m[-1] {note} : vector<4xf32> from vector<2x4xf32>
  %e = vector.extract %z[] : f32 from vector<f32>
  %lone = vector.extract %v[2] : vector<1xf32> from vector<4xf32>
  %f = vector.insert %x, %m[1, %i] : f32 into vector<2x4xf32>
  %g = vector.extract_strided_slice %m {offsets = [1], sizes = [1], strides = [1]} : vector<2x4xf32> to vector<1x4xf32>
  %h = vector.insert_strided_slice %v, %m {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
  %j = vector.shuffle %m, %g [2, -1, 0] : vector<2x4xf32>, vector<1x4xf32>
  %k = vector.shuffle %z, %z [0, 1] : vector<f32>, vector<f32>
  %l:4 = vector.to_elements %v : vector<4xf32>
  %n = vector.from_elements %l#3, %x : vector<2x1xf32>
  %o = vector.shape_cast %m : vector<2x4xf32> to vector<8xf32>
  %p = vector.bitcast %m : vector<2x4xf32> to vector<2x8xi16>
  %q = vector.fma %v, %v, %v : vector<4xf32>
  %r = vector.reduction <add>, %v, %x fastmath<reassoc,nnan> : vector<4xf32> into f32
  %s = vector.step : vector<[4]xindex>
  %t = vector.reduction <maxui>, %s : vector<[4]xindex> into index
  return
}

func.func @memory(%m: memref<?x?xf32>, %t: tensor<?x?xf32>, %z: memref<f32>, %n: memref<?xvector<4xf32>>, %i: index, %pad: f32,
                  %mask: vector<3x2xi1>, %row: vector<4xi1>) {
  %a = vector.load %m[%i, %i] {alignment = 16} : memref<?x?xf32>, vector<4xf32>
  vector.store %a, %n[%i] {nontemporal = true} : memref<?xvector<4xf32>>, vector<4xf32>
  %b = vector.transfer_read %m[%i, %i], %pad {in_bounds = [false]} : memref<?x?xf32>, vector<4xf32>
  %c = vector.transfer_read %t[%i, %i], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<?x?xf32>, vector<2x3xf32>
  %d = vector.transfer_read %m[%i, %i], %pad, %row {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (0, i)>} : memref<?x?xf32>, vector<8x4xf32>
  %e = vector.transfer_read %z[], %pad : memref<f32>, vector<f32>
  %f = vector.transfer_read %z[], %pad {permutation_map = affine_map<() -> (0)>} : memref<f32>, vector<1xf32>
  %g = vector.transfer_read %n[%i], %a : memref<?xvector<4xf32>>, vector<2x4xf32>
  vector.transfer_write %a, %m[%i, %i], %row {in_bounds = [true]} : vector<4xf32>, memref<?x?xf32>
  %h = vector.transfer_write %c, %t[%i, %i] : vector<2x3xf32>, tensor<?x?xf32>
  return
}

func.func @orders(%v: vector<4xf32>, %m: vector<2x4xf32>, %z: vector<f32>, %s: vector<[8]xf32>) {
  %a = vector.transpose %m, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %b = vector.interleave %z, %z : vector<f32> -> vector<2xf32>
  %c, %d = vector.deinterleave %s : vector<[8]xf32> -> vector<[4]xf32>
  %e = vector.scalable.extract %s[4] : vector<4xf32> from vector<[8]xf32>
  %f = vector.scalable.insert %c, %s[0] : vector<[4]xf32> into vector<[8]xf32>
  %scale = vector.vscale
  %four = arith.constant 4 : index
  %lanes = arith.muli %four, %scale : index
  vector.print %v : vector<4xf32>
  vector.print %lanes : index punctuation <comma>
  vector.print punctuation <close>
  vector.print str "done\n"
  return
}

#dot = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}
func.func @reductions(%x: f32, %v: vector<4xf32>, %w: vector<2xf32>, %m: vector<2x4xf32>, %k: vector<2x4xi1>) {
  %a = vector.contract #dot %m, %v, %w {note} : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  %b = vector.outerproduct %w, %v : vector<2xf32>, vector<4xf32>
  %c = vector.outerproduct %w, %v, %m {kind = #vector.kind<maxnumf>} : vector<2xf32>, vector<4xf32>
  %d = vector.outerproduct %w, %x, %w : vector<2xf32>, f32
  %e = vector.multi_reduction <mul>, %m, %x [0, 1] : vector<2x4xf32> to f32
  %f:2 = vector.scan <add>, %m, %w {inclusive = true, reduction_dim = 1} : vector<2x4xf32>, vector<2xf32>
  %g = vector.mask %k { vector.contract #dot %m, %v, %w : vector<2x4xf32>, vector<4xf32> into vector<2xf32> } : vector<2x4xi1> -> vector<2xf32>
  %h = vector.mask %k, %m { vector.yield %b : vector<2x4xf32> } {note} : vector<2x4xi1> -> vector<2x4xf32>
  vector.mask %k { } : vector<2x4xi1>
  return
}

func.func @masked(%m: memref<?xf32>, %t: tensor<?xf32>, %s: memref<2x4xf32>, %i: index, %at: vector<4xi32>, %v: vector<4xf32>, %x: f32) {
  %k = vector.create_mask %i : vector<4xi1>
  %all = vector.constant_mask [2, 4] : vector<2x[4]xi1>
  %a = vector.maskedload %m[%i], %k, %v {alignment = 4} : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i], %k, %a : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %b = vector.expandload %m[%i], %k, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i], %k, %b : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %c = vector.gather %t[%i][%at], %k, %v : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%i][%at], %k, %c : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %d = vector.scatter %t[%i][%at], %k, %c : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<?xf32>
  %e = vector.mask %k, %v { vector.transfer_read %t[%i], %x : tensor<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %k { vector.transfer_write %e, %m[%i] : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  %f = vector.type_cast %s : memref<2x4xf32> to memref<2xvector<4xf32>>
  return
}
