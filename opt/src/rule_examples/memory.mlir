// Functions on which the rules about memrefs and transfers are sampled. Each returns the memory that it writes.

!line = memref<6xi32>
!open = memref<?xi32>
!lanes = vector<2xi32>

memref.global "private" constant @table : memref<3xi32> = dense<[4, 5, 6]>

func.func @all_lanes(%m: !line, %v: !lanes) -> (!lanes, !lanes, !lanes, !line) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %mask = arith.constant dense<true> : vector<2xi1>
  %next = arith.constant dense<[0, 1]> : vector<2xi32>
  %0 = vector.maskedload %m[%c1], %mask, %v : !line, vector<2xi1>, !lanes into !lanes
  %1 = vector.expandload %m[%c3], %mask, %v : !line, vector<2xi1>, !lanes into !lanes
  %2 = vector.gather %m[%c3][%next], %mask, %v : !line, vector<2xi32>, vector<2xi1>, !lanes into !lanes
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  vector.maskedstore %m[%c0], %mask, %v : !line, vector<2xi1>, !lanes
  vector.compressstore %m[%c2], %mask, %v : !line, vector<2xi1>, !lanes
  vector.scatter %m[%c4][%next], %mask, %v : !line, vector<2xi32>, vector<2xi1>, !lanes
  return %0, %1, %2, %m : !lanes, !lanes, !lanes, !line
}

func.func @no_lane(%m: !line, %v: !lanes) -> (!lanes, !lanes, !lanes, !line) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %mask = arith.constant dense<false> : vector<2xi1>
  %next = arith.constant dense<[0, 1]> : vector<2xi32>
  %0 = vector.maskedload %m[%c1], %mask, %v : !line, vector<2xi1>, !lanes into !lanes
  %1 = vector.expandload %m[%c3], %mask, %v : !line, vector<2xi1>, !lanes into !lanes
  %2 = vector.gather %m[%c3][%next], %mask, %v : !line, vector<2xi32>, vector<2xi1>, !lanes into !lanes
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  vector.maskedstore %m[%c0], %mask, %v : !line, vector<2xi1>, !lanes
  vector.compressstore %m[%c2], %mask, %v : !line, vector<2xi1>, !lanes
  vector.scatter %m[%c4][%next], %mask, %v : !line, vector<2xi32>, vector<2xi1>, !lanes
  return %0, %1, %2, %m : !lanes, !lanes, !lanes, !line
}

func.func @transfers(%m: !line, %v: !lanes, %pad: i32) -> (!lanes, !line) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %all = arith.constant dense<true> : vector<2xi1>
  %0 = vector.transfer_read %m[%c4], %pad, %all : !line, !lanes
  vector.transfer_write %v, %m[%c1], %all : !lanes, !line
  return %0, %m : !lanes, !line
}

func.func @transfers_on_tensors(%t: tensor<2xi32>, %u: tensor<2xi32>, %v: !lanes, %pad: i32) -> (!lanes, tensor<2xi32>, !lanes, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %written = vector.transfer_write %v, %t[%c0] {in_bounds = [true]} : !lanes, tensor<2xi32>
  %0 = vector.transfer_read %written[%c0], %pad {in_bounds = [true]} : tensor<2xi32>, !lanes
  %read = vector.transfer_read %t[%c0], %pad {in_bounds = [true]} : tensor<2xi32>, !lanes
  %1 = vector.transfer_write %read, %u[%c0] {in_bounds = [true]} : !lanes, tensor<2xi32>
  %open = tensor.cast %t : tensor<2xi32> to tensor<?xi32>
  %2 = vector.transfer_read %open[%c0], %pad : tensor<?xi32>, !lanes
  %3 = vector.transfer_write %v, %open[%c0] : !lanes, tensor<?xi32>
  return %0, %1, %2, %3 : !lanes, tensor<2xi32>, !lanes, tensor<?xi32>
}

func.func @vectors_behind_a_cast(%m: !line, %v: !lanes, %mask: vector<2xi1>, %pad: i32) -> (!lanes, !lanes, !lanes, !line) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %open = memref.cast %m : !line to !open
  %0 = vector.load %open[%c2] : !open, !lanes
  %1 = vector.maskedload %open[%c0], %mask, %v : !open, vector<2xi1>, !lanes into !lanes
  %2 = vector.transfer_read %open[%c4], %pad : !open, !lanes
  vector.store %v, %open[%c0] : !open, !lanes
  vector.maskedstore %open[%c2], %mask, %v : !open, vector<2xi1>, !lanes
  vector.transfer_write %v, %open[%c4] : !lanes, !open
  return %0, %1, %2, %m : !lanes, !lanes, !lanes, !line
}

func.func @scalars_behind_a_cast(%m: !line, %x: i32) -> (i32, index, i32, i32, !lanes, !line) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %open = memref.cast %m : !line to !open
  %0 = memref.load %open[%c1] : !open
  %1 = memref.dim %open, %c0 : !open
  %2 = memref.atomic_rmw addi %x, %open[%c1] : (i32, !open) -> i32
  memref.store %x, %open[%c0] : !open
  %3 = affine.load %open[2] : !open
  %4 = affine.vector_load %open[3] : !open, !lanes
  affine.store %x, %open[2] : !open
  affine.vector_store %4, %open[4] : !open, !lanes
  return %0, %1, %2, %3, %4, %m : i32, index, i32, i32, !lanes, !line
}

func.func @copies(%m: !line, %n: !line, %p: !line) -> (!line, !line, !line) {
  %same = memref.cast %m : !line to !line
  %strided = memref.cast %n : !line to memref<6xi32, strided<[?], offset: ?>>
  memref.copy %strided, %p : memref<6xi32, strided<[?], offset: ?>> to !line
  memref.copy %same, %strided : !line to memref<6xi32, strided<[?], offset: ?>>
  memref.copy %m, %m : !line to !line
  %empty = memref.alloca() : memref<0xi32>
  %also_empty = memref.alloca() : memref<0xi32>
  memref.copy %empty, %also_empty : memref<0xi32> to memref<0xi32>
  return %m, %n, %p : !line, !line, !line
}

func.func @views(%m: !line, %g: memref<2x3xi32>, %bytes: memref<8xi8>) -> (!line, !line, memref<6xi32, 2>, !line, memref<8xi8>, memref<2xi32>, memref<2x3xi32>, memref<2x3xi32, strided<[3, 1]>>) {
  %c0 = arith.constant 0 : index
  %open = memref.cast %m : !line to !open
  %0 = memref.cast %open : !open to !line
  %1 = memref.memory_space_cast %m : !line to !line
  %far = memref.memory_space_cast %m : !line to memref<6xi32, 1>
  %2 = memref.memory_space_cast %far : memref<6xi32, 1> to memref<6xi32, 2>
  %aligned = memref.assume_alignment %m, 4 : !line
  %3 = memref.assume_alignment %aligned, 4 : !line
  %4 = memref.view %bytes[%c0][] : memref<8xi8> to memref<8xi8>
  %any_bytes = memref.cast %bytes : memref<8xi8> to memref<?xi8>
  %5 = memref.view %any_bytes[%c0][] : memref<?xi8> to memref<2xi32>
  %6 = memref.transpose %g (i, j) -> (i, j) : memref<2x3xi32> to memref<2x3xi32>
  %turned = memref.transpose %g (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %7 = memref.transpose %turned (i, j) -> (j, i) : memref<3x2xi32, strided<[1, 3]>> to memref<2x3xi32, strided<[3, 1]>>
  return %0, %1, %2, %3, %4, %5, %6, %7 : !line, !line, memref<6xi32, 2>, !line, memref<8xi8>, memref<2xi32>, memref<2x3xi32>, memref<2x3xi32, strided<[3, 1]>>
}

func.func @known_numbers(%m: !line, %few: i2) -> (index, index, index, i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_castui %few : i2 to index
  %new = memref.alloc(%n) : !open
  %table = memref.get_global @table : memref<3xi32>
  %0 = memref.rank %m : !line
  %1 = memref.dim %m, %c0 : !line
  %2 = memref.dim %new, %c0 : !open
  %3 = memref.load %table[%c1] : memref<3xi32>
  %4 = affine.load %table[2] : memref<3xi32>
  %open = memref.cast %new : !open to memref<?xi32, strided<[?]>>
  memref.dealloc %open : memref<?xi32, strided<[?]>>
  %5 = memref.alloca_scope -> i32 {
    %sum = arith.addi %3, %4 : i32
    memref.alloca_scope.return %sum : i32
  }
  return %0, %1, %2, %3, %4, %5 : index, index, index, i32, i32, i32
}

func.func @plain_affine_ops(%m: !line, %x: i32, %y: i32, %byte: i8) -> (index, index, index, index, index, i32, i32, !line) {
  %i = arith.index_castui %byte : i8 to index
  %0 = affine.apply affine_map<(d) -> (d)>(%i)
  %1 = affine.min affine_map<(d) -> (d * 2 + 1)>(%i)
  %2 = affine.max affine_map<(d) -> (d floordiv 3)>(%i)
  %3 = affine.delinearize_index %i into (256) : index
  %4 = affine.linearize_index [%i] by (256) : index
  %5 = affine.if affine_set<() : (1 >= 0)>() -> i32 {
    affine.yield %x : i32
  } else {
    affine.yield %y : i32
  }
  affine.if affine_set<(d) : (d - 7 >= 0)>(%i) {
    affine.store %x, %m[0] : !line
  } else {
  }
  %6 = affine.for %j = 4 to 4 iter_args(%carried = %x) -> i32 {
    affine.yield %y : i32
  }
  return %0, %1, %2, %3, %4, %5, %6, %m : index, index, index, index, index, i32, i32, !line
}
