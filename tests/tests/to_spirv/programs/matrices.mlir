// max(1 + 2 A B', 1) / 2 of halves, with a transposed load and a loop that carries the sum
// needs: Float16 CooperativeMatrixKHR VulkanMemoryModel
// threads: 8, 1, 1
// f16: 0..64
// f16: 9*8 -1 2 2 -1 0 2 1 2 -2 2 -2 1 0 2 -1 -1 1 2 2 1 1 -1 -1 -1 2 1 -2 -2 -1 2 -2 0 -2 0 1 2 1 1 1 2 1 -1 0 -2 -2 -1 1 -1 0 1 0 1 2 1 2 0 2 2 1 2 -1 0 -2 0
// f32: 0*64 => 33.5 0.5 0.5 0.5 37.5 0.5 29.5 0.5 89.5 0.5 27.5 0.5 85.5 0.5 85.5 26.5 145.5 0.5 59.5 0.5 133.5 0.5 141.5 58.5 201.5 0.5 91.5 0.5 181.5 0.5 197.5 90.5 257.5 0.5 123.5 0.5 229.5 0.5 253.5 122.5 313.5 0.5 155.5 0.5 277.5 0.5 309.5 154.5 369.5 0.5 187.5 0.5 325.5 0.5 365.5 186.5 425.5 0.5 219.5 0.5 373.5 0.5 421.5 218.5
gpu.func @main(%a: memref<8x8xf16>, %b: memref<9x8xf16>, %out: memref<8x8xf32>) kernel {
  %left = gpu.subgroup_mma_load_matrix %a[%c0, %c0] {leadDimension = 8 : index}
    : memref<8x8xf16> -> !gpu.mma_matrix<8x8xf16, "AOp">
  %right = gpu.subgroup_mma_load_matrix %b[%c1, %c0] {leadDimension = 8 : index, transpose}
    : memref<9x8xf16> -> !gpu.mma_matrix<8x8xf16, "BOp">
  %one = arith.constant 1.0 : f32
  %ones = gpu.subgroup_mma_constant_matrix %one : !gpu.mma_matrix<8x8xf32, "COp">
  %sum = scf.for %i = %c0 to %c2 step %c1 iter_args(%c = %ones) -> !gpu.mma_matrix<8x8xf32, "COp"> {
    %next = gpu.subgroup_mma_compute %left, %right, %c {b_transpose}
      : !gpu.mma_matrix<8x8xf16, "AOp">, !gpu.mma_matrix<8x8xf16, "BOp"> -> !gpu.mma_matrix<8x8xf32, "COp">
    scf.yield %next : !gpu.mma_matrix<8x8xf32, "COp">
  }
  %twos = gpu.subgroup_mma_elementwise addf %ones, %ones
    : (!gpu.mma_matrix<8x8xf32, "COp">, !gpu.mma_matrix<8x8xf32, "COp">) -> !gpu.mma_matrix<8x8xf32, "COp">
  %clamped = gpu.subgroup_mma_elementwise maxf %sum, %ones
    : (!gpu.mma_matrix<8x8xf32, "COp">, !gpu.mma_matrix<8x8xf32, "COp">) -> !gpu.mma_matrix<8x8xf32, "COp">
  %group = gpu.block_id x
  %is_first = arith.cmpi eq, %group, %c0 : index
  %divisor = arith.select %is_first, %twos, %ones : !gpu.mma_matrix<8x8xf32, "COp">
  %half = gpu.subgroup_mma_elementwise divf %clamped, %divisor
    : (!gpu.mma_matrix<8x8xf32, "COp">, !gpu.mma_matrix<8x8xf32, "COp">) -> !gpu.mma_matrix<8x8xf32, "COp">
  gpu.subgroup_mma_store_matrix %half, %out[%c0, %c0] {leadDimension = 8 : index}
    : !gpu.mma_matrix<8x8xf32, "COp">, memref<8x8xf32>
  gpu.return
}

// -----
// -(A A) of signed bytes, by way of workgroup memory, and stored transposed
// needs: Int8 CooperativeMatrixKHR VulkanMemoryModel
// threads: 8, 1, 1
// i8: -32..32
// i32: 0*64 => -1248 -992 -736 -480 -224 32 288 544 -1020 -828 -636 -444 -252 -60 132 324 -792 -664 -536 -408 -280 -152 -24 104 -564 -500 -436 -372 -308 -244 -180 -116 -336 -336 -336 -336 -336 -336 -336 -336 -108 -172 -236 -300 -364 -428 -492 -556 120 -8 -136 -264 -392 -520 -648 -776 348 156 -36 -228 -420 -612 -804 -996
gpu.func @main(%in: memref<8x8xi8>, %out: memref<16xvector<4xi32>>) workgroup(%tile: memref<8x8xi8, 3>) kernel {
  %id = gpu.thread_id x
  %row = vector.load %in[%id, %c0] : memref<8x8xi8>, vector<8xi8>
  vector.store %row, %tile[%id, %c0] : memref<8x8xi8, 3>, vector<8xi8>
  gpu.barrier
  %a = gpu.subgroup_mma_load_matrix %tile[%c0, %c0] {leadDimension = 8 : index}
    : memref<8x8xi8, 3> -> !gpu.mma_matrix<8x8xsi8, "AOp">
  %b = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 8 : index}
    : memref<8x8xi8> -> !gpu.mma_matrix<8x8xsi8, "BOp">
  %zero = arith.constant 0 : i32
  %c = gpu.subgroup_mma_constant_matrix %zero : !gpu.mma_matrix<8x8xi32, "COp">
  %product = gpu.subgroup_mma_compute %a, %b, %c
    : !gpu.mma_matrix<8x8xsi8, "AOp">, !gpu.mma_matrix<8x8xsi8, "BOp"> -> !gpu.mma_matrix<8x8xi32, "COp">
  %negated = gpu.subgroup_mma_elementwise negates %product
    : (!gpu.mma_matrix<8x8xi32, "COp">) -> !gpu.mma_matrix<8x8xi32, "COp">
  gpu.subgroup_mma_store_matrix %negated, %out[%c0] {leadDimension = 2 : index, transpose}
    : !gpu.mma_matrix<8x8xi32, "COp">, memref<16xvector<4xi32>>
  gpu.return
}

// -----
// A A of unsigned bytes
// needs: Int8 CooperativeMatrixKHR VulkanMemoryModel
// threads: 8, 1, 1
// i8: 200*64
// i32: 1*64 => 320001*64
gpu.func @main(%in: memref<64xi8>, %out: memref<64xi32>) kernel {
  %a = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 8 : index} : memref<64xi8> -> !gpu.mma_matrix<8x8xui8, "AOp">
  %b = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 8 : index} : memref<64xi8> -> !gpu.mma_matrix<8x8xui8, "BOp">
  %c = gpu.subgroup_mma_load_matrix %out[%c0] {leadDimension = 8 : index} : memref<64xi32> -> !gpu.mma_matrix<8x8xi32, "COp">
  %sum = gpu.subgroup_mma_compute %a, %b, %c
    : !gpu.mma_matrix<8x8xui8, "AOp">, !gpu.mma_matrix<8x8xui8, "BOp"> -> !gpu.mma_matrix<8x8xi32, "COp">
  gpu.subgroup_mma_store_matrix %sum, %out[%c0] {leadDimension = 8 : index} : !gpu.mma_matrix<8x8xi32, "COp">, memref<64xi32>
  gpu.return
}

// -----
// A matrix of halves goes transposed through a view of dynamic shared memory
// needs: Float16 CooperativeMatrixKHR VulkanMemoryModel
// threads: 8, 1, 1
// f16: 0..64 => 0 8 16 24 32 40 48 56 1 9 17 25 33 41 49 57 2 10 18 26 34 42 50 58 3 11 19 27 35 43 51 59 4 12 20 28 36 44 52 60 5 13 21 29 37 45 53 61 6 14 22 30 38 46 54 62 7 15 23 31 39 47 55 63
gpu.func @main(%m: memref<8x8xf16>) kernel {
  %c32 = arith.constant 32 : index
  %shared = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
  %tile = memref.view %shared[%c32][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<8x16xf16, #gpu.address_space<workgroup>>
  %c = gpu.subgroup_mma_load_matrix %m[%c0, %c0] {leadDimension = 8 : index} : memref<8x8xf16> -> !gpu.mma_matrix<8x8xf16, "COp">
  gpu.subgroup_mma_store_matrix %c, %tile[%c0, %c8] {leadDimension = 16 : index, transpose}
    : !gpu.mma_matrix<8x8xf16, "COp">, memref<8x16xf16, #gpu.address_space<workgroup>>
  gpu.barrier
  %id = gpu.thread_id x
  %row = vector.load %tile[%id, %c8] : memref<8x16xf16, #gpu.address_space<workgroup>>, vector<8xf16>
  vector.store %row, %m[%id, %c0] : memref<8x8xf16>, vector<8xf16>
  gpu.return
}
