// Launches, the host's ops and those of subgroups print as MLIR prints them.
// RUN: spirula-opt %s | diff - %S/host.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/host.out

func.func @launches(%n: index, %bytes: i32, %m: memref<?xf32>) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %x = memref.load %m[%tx] : memref<?xf32>
    memref.store %x, %m[%gy] : memref<?xf32>
    gpu.terminator
  }
  %first = gpu.wait async
  %done = gpu.launch async [%first] clusters(%cx, %cy, %cz) in (%kx = %n, %ky = %n, %kz = %n)
      blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n)
      dynamic_shared_memory_size %bytes module(@kernels) function(@step)
      workgroup(%tile : memref<4xf32, 3>, %other : memref<2xi8, 3>) private(%own : memref<1xf32, 5>) {
    %shared = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    gpu.printf "%d of %d\n", %cx, %kz : index, index
    gpu.printf "done"
    cf.br ^next
  ^next:
    gpu.terminator
  } {note}
  %last = gpu.launch async blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) private(%own : memref<1xf32, 5>) {
    gpu.terminator
  }
  gpu.wait [%done, %last]
  gpu.wait
  %all = gpu.wait async [%done] {note}
  return
}

func.func @memory(%n: index, %host: memref<?xf32>, %x: f32) {
  %start = gpu.wait async
  %a = gpu.alloc (%n) : memref<?xf32>
  %b, %t0 = gpu.alloc async [%start] () : memref<4xf32, 1>
  %c = gpu.alloc host_shared () : memref<4xf32>
  %d, %t1 = gpu.alloc async () [%n] {note} : memref<4xf32, affine_map<(i)[s] -> (i + s)>>
  %e = gpu.alloc [%start] () : memref<4xf32>
  gpu.memcpy %a, %host : memref<?xf32>, memref<?xf32>
  %t2 = gpu.memcpy async [%t0, %t1] %b, %c : memref<4xf32, 1>, memref<4xf32> {note}
  gpu.memset %a, %x : memref<?xf32>, f32
  %t3 = gpu.memset async [%t2] %b, %x : memref<4xf32, 1>, f32
  gpu.dealloc %a : memref<?xf32>
  %t4 = gpu.dealloc async [%t3] %b {note} : memref<4xf32, 1>
  return
}

func.func @subgroups(%x: f32, %v: vector<2xi32>, %lane: i32) {
  %a, %valid = gpu.rotate %x, 1, 16 : f32
  %b, %also = gpu.rotate %v, 0, 1 {note} : vector<2xi32>
  %c = gpu.subgroup_broadcast %x, first_active_lane : f32
  %d = gpu.subgroup_broadcast %v, specific_lane %lane : vector<2xi32>
  return
}

func.func @matrices(%m: memref<32x32xf16, 3>, %bytes: memref<32xvector<4xi8>>, %i: index, %x: f32) {
  %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index} : memref<32x32xf16, 3> -> !gpu.mma_matrix<16x8xf16, "AOp">
  %b = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index, transpose} : memref<32x32xf16, 3> -> !gpu.mma_matrix<8x16xf16, "BOp">
  %s = gpu.subgroup_mma_load_matrix %bytes[%i] {leadDimension = 4 : index} : memref<32xvector<4xi8>> -> !gpu.mma_matrix<8x16xsi8, "AOp">
  %c = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<16x16xf32, "COp">
  %d = gpu.subgroup_mma_compute %a, %b, %c {b_transpose} : !gpu.mma_matrix<16x8xf16, "AOp">, !gpu.mma_matrix<8x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf32, "COp">
  %e = gpu.subgroup_mma_elementwise maxf %c, %d : (!gpu.mma_matrix<16x16xf32, "COp">, !gpu.mma_matrix<16x16xf32, "COp">) -> !gpu.mma_matrix<16x16xf32, "COp">
  gpu.subgroup_mma_store_matrix %e, %m[%i, %i] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf32, "COp">, memref<32x32xf16, 3>
  return
}

func.func private @mappings() attributes {
  loop = #gpu.loop_dim_map<processor = thread_y, map = (d0) -> (d0 * 2), bound = (d0) -> (d0 ceildiv 2)>,
  forall = [#gpu.block<x>, #gpu.thread<linear_dim_1>, #gpu.warp<z>, #gpu.warpgroup<y>, #gpu.lane<linear_dim_0>, #gpu.memory_space<workgroup>]
}
