// The rules of the masks, reductions and accesses of vector, each beside a near miss where it has one.
// RUN: spirula-opt %s --canonicalize | diff - %S/vector-masks.expected

!row = vector<4xi32>
!mask = vector<4xi1>
!box = vector<3x4xi1>

func.func @constant_masks(%i: index) -> (!box, !box, vector<[4]xi1>, vector<[4]xi1>, vector<[8]xi1>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %scale = vector.vscale
  %lanes = arith.muli %scale, %c4 : index
  %0 = vector.create_mask %c4, %c2 : !box
  %1 = vector.create_mask %i, %c0 : !box
  %2 = vector.create_mask %lanes : vector<[4]xi1>
  %3 = vector.create_mask %c4 : vector<[4]xi1>
  %4 = vector.create_mask %lanes : vector<[8]xi1>
  return %0, %1, %2, %3, %4 : !box, !box, vector<[4]xi1>, vector<[4]xi1>, vector<[8]xi1>
}

func.func @created_masks(%i: index) -> (!mask, !mask, !mask, vector<4x3xi1>, !mask, !mask, vector<2x4xi1>, vector<3x2xi1>) {
  %c2 = arith.constant 2 : index
  %mask = vector.create_mask %c2, %i : !box
  %0 = vector.extract %mask[1] : !mask from !box
  %1 = vector.extract %mask[2] : !mask from !box
  %2 = vector.extract %mask[%i] : !mask from !box
  %3 = vector.transpose %mask, [1, 0] : !box to vector<4x3xi1>
  %thin = vector.create_mask %i, %c2 : vector<4x1xi1>
  %4 = vector.shape_cast %thin : vector<4x1xi1> to !mask
  %unknown = vector.create_mask %c2, %i : vector<4x1xi1>
  %5 = vector.shape_cast %unknown : vector<4x1xi1> to !mask
  %6 = vector.extract_strided_slice %mask {offsets = [0], sizes = [2], strides = [1]} : !box to vector<2x4xi1>
  %7 = vector.extract_strided_slice %mask {offsets = [0, 1], sizes = [3, 2], strides = [1, 1]} : !box to vector<3x2xi1>
  return %0, %1, %2, %3, %4, %5, %6, %7 : !mask, !mask, !mask, vector<4x3xi1>, !mask, !mask, vector<2x4xi1>, vector<3x2xi1>
}

func.func @parts_of_constant_masks() -> (!mask, i1, vector<4x3xi1>, !mask, vector<2x2xi1>, vector<1x4xi1>) {
  %mask = vector.constant_mask [2, 3] : !box
  %0 = vector.extract %mask[1] : !mask from !box
  %1 = vector.extract %mask[1, 3] : i1 from !box
  %2 = vector.transpose %mask, [1, 0] : !box to vector<4x3xi1>
  %thin = vector.constant_mask [1, 3] : vector<1x4xi1>
  %3 = vector.shape_cast %thin : vector<1x4xi1> to !mask
  %4 = vector.extract_strided_slice %mask {offsets = [1, 0], sizes = [2, 2], strides = [1, 1]} : !box to vector<2x2xi1>
  %5 = vector.extract_strided_slice %mask {offsets = [2], sizes = [1], strides = [1]} : !box to vector<1x4xi1>
  return %0, %1, %2, %3, %4, %5 : !mask, i1, vector<4x3xi1>, !mask, vector<2x2xi1>, vector<1x4xi1>
}

func.func @steps() -> (!mask, !mask, !mask, !mask, !mask, !mask, !mask) {
  %step = vector.step : vector<4xindex>
  %three = arith.constant dense<3> : vector<4xindex>
  %four = arith.constant dense<4> : vector<4xindex>
  %0 = arith.cmpi eq, %step, %four : vector<4xindex>
  %1 = arith.cmpi ne, %step, %four : vector<4xindex>
  %2 = arith.cmpi ult, %step, %four : vector<4xindex>
  %3 = arith.cmpi uge, %step, %four : vector<4xindex>
  %4 = arith.cmpi ule, %step, %three : vector<4xindex>
  %5 = arith.cmpi ugt, %step, %three : vector<4xindex>
  %6 = arith.cmpi ult, %step, %three : vector<4xindex>
  return %0, %1, %2, %3, %4, %5, %6 : !mask, !mask, !mask, !mask, !mask, !mask, !mask
}

func.func @masking(%mask: !mask, %a: !row, %b: !row) -> (!row, !row, i32) {
  %all = vector.constant_mask [4] : !mask
  %0 = vector.mask %mask { vector.yield %a : !row } : !mask -> !row
  %1 = vector.mask %mask, %b { vector.yield %a : !row } : !mask -> !row
  %2 = vector.mask %all { vector.reduction <add>, %a : !row into i32 } : !mask -> i32
  return %0, %1, %2 : !row, !row, i32
}

func.func @lone_lanes(%one: vector<1xf32>, %x: f32, %on: vector<1xi1>, %thin: vector<4x1xi32>, %acc: !row, %mask: vector<4x1xi1>, %s: vector<[1]xf32>)
    -> (f32, f32, f32, !row, !row, f32) {
  %0 = vector.reduction <mul>, %one : vector<1xf32> into f32
  %1 = vector.reduction <add>, %one, %x fastmath<nnan> : vector<1xf32> into f32
  %2 = vector.mask %on { vector.reduction <maximumf>, %one, %x : vector<1xf32> into f32 } : vector<1xi1> -> f32
  %3 = vector.multi_reduction <xor>, %thin, %acc [1] : vector<4x1xi32> to !row
  %4 = vector.mask %mask { vector.multi_reduction <add>, %thin, %acc [1] : vector<4x1xi32> to !row } : vector<4x1xi1> -> !row
  %5 = vector.reduction <add>, %s : vector<[1]xf32> into f32
  return %0, %1, %2, %3, %4, %5 : f32, f32, f32, !row, !row, f32
}

#dot = {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]}
func.func @contractions(%a: !row, %i: i32, %v: vector<4xf32>, %x: f32) -> (i32, f32, f32) {
  %none = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f32
  %ints = vector.contract #dot %a, %a, %none : !row, !row into i32
  %0 = arith.addi %i, %ints : i32
  %loose = vector.contract #dot %v, %v, %zero : vector<4xf32>, vector<4xf32> into f32
  %1 = arith.addf %loose, %x fastmath<reassoc,nsz> : f32
  %exact = vector.contract #dot %v, %v, %zero : vector<4xf32>, vector<4xf32> into f32
  %2 = arith.addf %exact, %x : f32
  return %0, %1, %2 : i32, f32, f32
}

!buffer = memref<?xi32>
!spread = memref<?xi32, strided<[2]>>
func.func @all_lanes(%m: !buffer, %s: !spread, %i: index, %v: !row, %mask: !mask) -> (!row, !row, !row, !row) {
  %all = arith.constant dense<true> : !mask
  %at = arith.constant dense<[0, 1, 2, 3]> : !row
  %0 = vector.maskedload %m[%i], %all, %v : !buffer, !mask, !row into !row
  %1 = vector.expandload %m[%i], %all, %v : !buffer, !mask, !row into !row
  %2 = vector.gather %m[%i][%at], %mask, %v : !buffer, !row, !mask, !row into !row
  %3 = vector.maskedload %s[%i], %all, %v : !spread, !mask, !row into !row
  vector.maskedstore %m[%i], %all, %v : !buffer, !mask, !row
  vector.compressstore %m[%i], %all, %v : !buffer, !mask, !row
  vector.scatter %m[%i][%at], %mask, %v : !buffer, !row, !mask, !row
  return %0, %1, %2, %3 : !row, !row, !row, !row
}

func.func @no_lane(%m: !buffer, %t: tensor<?xi32>, %i: index, %v: !row) -> (!row, !row, !row, tensor<?xi32>) {
  %none = vector.constant_mask [0] : !mask
  %0 = vector.maskedload %m[%i], %none, %v : !buffer, !mask, !row into !row
  %1 = vector.expandload %m[%i], %none, %v : !buffer, !mask, !row into !row
  %2 = vector.gather %m[%i][%v], %none, %v : !buffer, !row, !mask, !row into !row
  vector.maskedstore %m[%i], %none, %v : !buffer, !mask, !row
  vector.compressstore %m[%i], %none, %v : !buffer, !mask, !row
  %3 = vector.scatter %t[%i][%v], %none, %v : tensor<?xi32>, !row, !mask, !row -> tensor<?xi32>
  return %0, %1, %2, %3 : !row, !row, !row, tensor<?xi32>
}

func.func @casts(%m: memref<6xi32>, %t: tensor<6xi32>, %x: i32, %mask: !mask) -> tensor<?xi32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %all = arith.constant dense<true> : !mask
  %buffer = memref.cast %m : memref<6xi32> to !buffer
  %0 = vector.load %buffer[%c2] : !buffer, !row
  %1 = vector.maskedload %buffer[%c2], %mask, %0 : !buffer, !mask, !row into !row
  %2 = vector.transfer_read %buffer[%c2], %x, %all : !buffer, !row
  vector.store %1, %buffer[%c2] : !buffer, !row
  vector.maskedstore %buffer[%c2], %mask, %2 : !buffer, !mask, !row
  vector.transfer_write %2, %buffer[%c3], %all : !row, !buffer
  %tensor = tensor.cast %t : tensor<6xi32> to tensor<?xi32>
  %3 = vector.transfer_read %tensor[%c3], %x : tensor<?xi32>, !row
  %4 = vector.transfer_write %3, %tensor[%c2] : !row, tensor<?xi32>
  return %4 : tensor<?xi32>
}

!tensor = tensor<3x4xi32>
func.func @chains(%t: !tensor, %u: !tensor, %a: !row, %b: !row, %x: i32, %i: index) -> (!row, vector<4x2xi32>, !row, !tensor, !tensor, !tensor) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = vector.transfer_write %a, %t[%c0, %c0] : !row, !tensor
  %second = vector.transfer_write %b, %first[%c1, %c0] : !row, !tensor
  %0 = vector.transfer_read %second[%c0, %c0], %x : !tensor, !row
  %1 = vector.transfer_read %second[%c1, %c0], %x {permutation_map = affine_map<(i, j) -> (j, 0)>} : !tensor, vector<4x2xi32>
  %anywhere = vector.transfer_write %b, %first[%i, %c0] : !row, !tensor
  %2 = vector.transfer_read %anywhere[%c0, %c0], %x : !tensor, !row
  %row = vector.transfer_read %t[%i, %c1], %x : !tensor, !row
  %3 = vector.transfer_write %row, %t[%i, %c1] : !row, !tensor
  %all = vector.transfer_read %t[%c0, %c0], %x : !tensor, vector<3x4xi32>
  %4 = vector.transfer_write %all, %u[%c0, %c0] : vector<3x4xi32>, !tensor
  %lost = vector.transfer_write %a, %u[%i, %c0] : !row, !tensor
  %kept = vector.transfer_write %a, %lost[%c1, %c0] : !row, !tensor
  %5 = vector.transfer_write %b, %kept[%i, %c0] : !row, !tensor
  return %0, %1, %2, %3, %4, %5 : !row, vector<4x2xi32>, !row, !tensor, !tensor, !tensor
}

func.func @into_slices(%v: !row, %scratch: tensor<4xi32>, %larger: tensor<5xi32>, %t: tensor<9xi32>, %i: index, %n: index) -> tensor<9xi32> {
  %c0 = arith.constant 0 : index
  %filled = vector.transfer_write %v, %scratch[%c0] : !row, tensor<4xi32>
  %corner = tensor.extract_slice %filled[0] [%n] [1] : tensor<4xi32> to tensor<?xi32>
  %0 = tensor.insert_slice %corner into %t[%i] [%n] [1] : tensor<?xi32> into tensor<9xi32>
  %partly = vector.transfer_write %v, %larger[%c0] : !row, tensor<5xi32>
  %other = tensor.extract_slice %partly[0] [%n] [1] : tensor<5xi32> to tensor<?xi32>
  %1 = tensor.insert_slice %other into %0[1] [%n] [1] : tensor<?xi32> into tensor<9xi32>
  return %1 : tensor<9xi32>
}
