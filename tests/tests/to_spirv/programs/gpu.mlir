// Ids and sizes along every axis.
// groups: 1 2 3
// threads: 2, 3, 1
// i32: 0*15 => 1 2 0 0 1 2 1 5 2 2 3 1 1 2 3
gpu.func @main(%w: memref<15xindex>) kernel {
  %0 = gpu.thread_id x
  %1 = gpu.thread_id y
  %2 = gpu.thread_id z
  %3 = gpu.block_id x
  %4 = gpu.block_id y
  %5 = gpu.block_id z
  %6 = gpu.global_id x
  %7 = gpu.global_id y
  %8 = gpu.global_id z
  %9 = gpu.block_dim x
  %10 = gpu.block_dim y
  %11 = gpu.block_dim z
  %12 = gpu.grid_dim x
  %13 = gpu.grid_dim y
  %14 = gpu.grid_dim z
  %ids = vector.from_elements %6, %7, %8 : vector<3xindex>
  %sum = vector.reduction <add>, %ids : vector<3xindex> into index
  %last = arith.cmpi eq, %sum, %c8 : index
  scf.if %last {
    %all = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14 : vector<15xindex>
    vector.store %all, %w[%c0] : memref<15xindex>, vector<15xindex>
  }
  gpu.return
}
// -----
// The ids of subgroups agree with one another.
// needs: GroupNonUniform
// threads: 64, 1, 1
// i32: 0*64 => 0..64
// i32: 0 => 64
gpu.func @main(%w: memref<64xindex>, %total: memref<index>) kernel {
  %lane = gpu.lane_id
  %group = gpu.subgroup_id : index
  %size = gpu.subgroup_size : index
  %count = gpu.num_subgroups : index
  %first = arith.muli %group, %size : index
  %i = arith.addi %first, %lane : index
  memref.store %i, %w[%i] : memref<64xindex>
  %all = arith.muli %count, %size : index
  memref.store %all, %total[] : memref<index>
  gpu.return
}
// -----
// Shuffles in each mode, of a vector that SPIR-V lacks. An invalid lane gives -1.
// needs: GroupNonUniformShuffle
// threads: 4, 1, 1
// i32: 10..14 0*16 => 10..14 11 10 13 12 -1 10 11 12 11 12 13 -1 11*4
gpu.func @main(%w: memref<5x4xi32>) kernel {
  %t = gpu.thread_id x
  %v = memref.load %w[%c0, %t] : memref<5x4xi32>
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  %bad = arith.constant -1 : i32
  %long = vector.broadcast %v : i32 to vector<5xi32>
  %lanes, %ok0 = gpu.shuffle xor %long, %one, %four : vector<5xi32>
  %s0 = vector.extract %lanes[4] : i32 from vector<5xi32>
  %s1, %ok1 = gpu.shuffle up %v, %one, %four : i32
  %s2, %ok2 = gpu.shuffle down %v, %one, %four : i32
  %s3, %ok3 = gpu.shuffle idx %v, %one, %four : i32
  %got = vector.from_elements %s0, %s1, %s2, %s3 : vector<4xi32>
  %ok = vector.from_elements %ok0, %ok1, %ok2, %ok3 : vector<4xi1>
  %bads = vector.broadcast %bad : i32 to vector<4xi32>
  %r = arith.select %ok, %got, %bads : vector<4xi1>, vector<4xi32>
  vector.transfer_write %r, %w[%c1, %t] {permutation_map = affine_map<(i, j) -> (i)>} : vector<4xi32>, memref<5x4xi32>
  gpu.return
}
// -----
// Every reduction of narrow integers in a subgroup.
// needs: GroupNonUniformArithmetic
// threads: 4, 1, 1
// i8: 3 -1 7 99
// i8: 0*12 => 108 -31 3 -1 -1 99 3 -1 -104 0 1 0
gpu.func @main(%in: memref<4xi8>, %out: memref<12xi8>) kernel {
  %t = gpu.thread_id x
  %v = memref.load %in[%t] : memref<4xi8>
  %0 = gpu.subgroup_reduce add %v : (i8) -> i8
  %1 = gpu.subgroup_reduce mul %v : (i8) -> i8
  %2 = gpu.subgroup_reduce minui %v : (i8) -> i8
  %3 = gpu.subgroup_reduce minsi %v : (i8) -> i8
  %4 = gpu.subgroup_reduce maxui %v : (i8) -> i8
  %5 = gpu.subgroup_reduce maxsi %v : (i8) -> i8
  %6 = gpu.subgroup_reduce and %v : (i8) -> i8
  %7 = gpu.subgroup_reduce or %v : (i8) -> i8
  %8 = gpu.subgroup_reduce xor %v : (i8) -> i8
  %first = arith.cmpi eq, %t, %c0 : index
  %all = gpu.subgroup_reduce and %first : (i1) -> i1
  %any = gpu.subgroup_reduce or %first : (i1) -> i1
  %9 = arith.extui %all : i1 to i8
  %10 = arith.extui %any : i1 to i8
  scf.if %first {
    %r = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 : vector<11xi8>
    vector.store %r, %out[%c0] : memref<12xi8>, vector<11xi8>
  }
  gpu.return
}
// -----
// The float reductions of a subgroup, with NaNs and with zeros of both signs.
// needs: GroupNonUniformArithmetic
// threads: 4, 1, 1
// f32: 1 2 0 NaN -3 NaN -0 NaN 4 5 0 NaN 2 1 -0 NaN
// f32: 9*24 => 4 NaN 0 NaN -24 NaN 0 NaN -3 NaN -0 NaN 4 NaN 0 NaN -3 1 -0 NaN 4 5 0 NaN
gpu.func @main(%in: memref<4xvector<4xf32>>, %out: memref<6xvector<4xf32>>) kernel {
  %t = gpu.thread_id x
  %v = memref.load %in[%t] : memref<4xvector<4xf32>>
  %0 = gpu.subgroup_reduce add %v : (vector<4xf32>) -> vector<4xf32>
  %1 = gpu.subgroup_reduce mul %v : (vector<4xf32>) -> vector<4xf32>
  %2 = gpu.subgroup_reduce minimumf %v : (vector<4xf32>) -> vector<4xf32>
  %3 = gpu.subgroup_reduce maximumf %v : (vector<4xf32>) -> vector<4xf32>
  %4 = gpu.subgroup_reduce minnumf %v : (vector<4xf32>) -> vector<4xf32>
  %5 = gpu.subgroup_reduce maxnumf %v : (vector<4xf32>) -> vector<4xf32>
  memref.store %0, %out[%c0] : memref<6xvector<4xf32>>
  memref.store %1, %out[%c1] : memref<6xvector<4xf32>>
  memref.store %2, %out[%c2] : memref<6xvector<4xf32>>
  memref.store %3, %out[%c3] : memref<6xvector<4xf32>>
  memref.store %4, %out[%c4] : memref<6xvector<4xf32>>
  memref.store %5, %out[%c5] : memref<6xvector<4xf32>>
  gpu.return
}
// -----
// Clusters of neighbours, and strided ones.
// needs: GroupNonUniformShuffle
// threads: 4, 1, 1
// f32: 1 2 4 8 0*8 => 1 2 4 8 3 3 12 12 4 8 4 8
gpu.func @main(%w: memref<3x4xf32>) kernel {
  %t = gpu.thread_id x
  %v = memref.load %w[%c0, %t] : memref<3x4xf32>
  %near = gpu.subgroup_reduce add %v cluster(size = 2) : (f32) -> f32
  %far = gpu.subgroup_reduce maximumf %v cluster(size = 2, stride = 2) : (f32) -> f32
  memref.store %near, %w[%c1, %t] : memref<3x4xf32>
  memref.store %far, %w[%c2, %t] : memref<3x4xf32>
  gpu.return
}
// -----
// Reductions across workgroups whose size is no power of two: by name, by a region that keeps its left operand, and of
// truth values.
// groups: 2 1 1
// threads: 7, 3, 1
// i32: 1..43
// i32: 0*6 => 231 1 0 672 22 1
gpu.func @main(%in: memref<2x3x7xi32>, %out: memref<2x3xi32>) kernel {
  %g = gpu.block_id x
  %x = gpu.thread_id x
  %y = gpu.thread_id y
  %v = memref.load %in[%g, %y, %x] : memref<2x3x7xi32>
  %sum = gpu.all_reduce add %v {} : (i32) -> i32
  %left = gpu.all_reduce %v {
  ^bb0(%a: i32, %b: i32):
    gpu.yield %a : i32
  } : (i32) -> i32
  %limit = arith.constant 41 : i32
  %big = arith.cmpi sgt, %v, %limit : i32
  %any = gpu.all_reduce or %big uniform {} : (i1) -> i1
  %flag = arith.extui %any : i1 to i32
  %r = vector.from_elements %sum, %left, %flag : vector<3xi32>
  vector.store %r, %out[%g, %c0] : memref<2x3xi32>, vector<3xi32>
  gpu.return
}
// -----
// A barrier orders writes to a buffer too.
// threads: 32, 1, 1
// i32: 0*32 => 0..32
// i32: 0*32 => 1..32 0
gpu.func @main(%a: memref<32xindex>, %b: memref<32xindex>) kernel {
  %t = gpu.thread_id x
  %n = gpu.block_dim x
  memref.store %t, %a[%t] : memref<32xindex>
  gpu.barrier
  %next = arith.addi %t, %c1 : index
  %wrapped = arith.remui %next, %n : index
  %v = memref.load %a[%wrapped] : memref<32xindex>
  memref.store %v, %b[%t] : memref<32xindex>
  gpu.return
}

// -----
// A rotation of scalars and of a long vector
// needs: GroupNonUniformShuffle
// threads: 4, 1, 1
// i32: 10 20 30 40 => 20 30 40 10
// i64: 0*4 => 40 10 20 30
// i32: 7*4 => 1 1 0 0
gpu.func @main(%m: memref<4xi32>, %long: memref<4xi64>, %valid: memref<4xi32>) kernel {
  %id = gpu.thread_id x
  %x = memref.load %m[%id] : memref<4xi32>
  %next, %all = gpu.rotate %x, 1, 4 : i32
  memref.store %next, %m[%id] : memref<4xi32>
  %wide = arith.extsi %x : i32 to i64
  %v = vector.broadcast %wide : i64 to vector<5xi64>
  %turned, %also = gpu.rotate %v, 3, 4 : vector<5xi64>
  %last = vector.extract %turned[4] : i64 from vector<5xi64>
  memref.store %last, %long[%id] : memref<4xi64>
  %other, %in_pair = gpu.rotate %x, 1, 2 : i32
  %flag = arith.extui %in_pair : i1 to i32
  memref.store %flag, %valid[%id] : memref<4xi32>
  gpu.return
}

// -----
// Broadcasts from the first active lane, a constant one and a computed one
// needs: GroupNonUniformBallot GroupNonUniformShuffle
// threads: 4, 1, 1
// f32: 1 2 3 4
// f32: 0*12 => 0 0 3 3 2 2 2 2 4 4 4 4
// i32: 3
gpu.func @main(%in: memref<4xf32>, %out: memref<3x4xf32>, %lane: i32) kernel {
  %id = gpu.thread_id x
  %x = memref.load %in[%id] : memref<4xf32>
  %is_high = arith.cmpi uge, %id, %c2 : index
  scf.if %is_high {
    %first = gpu.subgroup_broadcast %x, first_active_lane : f32
    memref.store %first, %out[%c0, %id] : memref<3x4xf32>
  }
  %one = arith.constant 1 : i32
  %second = gpu.subgroup_broadcast %x, specific_lane %one : f32
  memref.store %second, %out[%c1, %id] : memref<3x4xf32>
  %chosen = gpu.subgroup_broadcast %x, specific_lane %lane : f32
  memref.store %chosen, %out[%c2, %id] : memref<3x4xf32>
  gpu.return
}

// -----
// Two views of dynamic shared memory, and a third that shows the bytes of the first
// threads: 4, 1, 1
// f32: 1 2 3 4 => 4 3 2 1
// i32: 0*4 => 3 2 1 0
// i8: 0*4 => 0 0 -128 63
gpu.func @main(%m: memref<4xf32>, %ids: memref<4xi32>, %bytes: memref<4xi8>) kernel {
  %id = gpu.thread_id x
  %other = arith.subi %c3, %id : index
  %c16 = arith.constant 16 : index
  %shared = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
  %floats = memref.view %shared[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<4xf32, #gpu.address_space<workgroup>>
  %again = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
  %words = memref.view %again[%c16][%c4] : memref<?xi8, #gpu.address_space<workgroup>> to memref<?xi32, #gpu.address_space<workgroup>>
  %raw = memref.view %again[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<4xi8, #gpu.address_space<workgroup>>
  %x = memref.load %m[%id] : memref<4xf32>
  %n = arith.index_cast %id : index to i32
  memref.store %x, %floats[%id] : memref<4xf32, #gpu.address_space<workgroup>>
  memref.store %n, %words[%id] : memref<?xi32, #gpu.address_space<workgroup>>
  gpu.barrier
  %y = memref.load %floats[%other] : memref<4xf32, #gpu.address_space<workgroup>>
  %k = memref.load %words[%other] : memref<?xi32, #gpu.address_space<workgroup>>
  %b = memref.load %raw[%id] : memref<4xi8, #gpu.address_space<workgroup>>
  memref.store %y, %m[%id] : memref<4xf32>
  memref.store %k, %ids[%id] : memref<4xi32>
  memref.store %b, %bytes[%id] : memref<4xi8>
  gpu.return
}
