// Each gpu op prints as MLIR prints it.
// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out

module attributes {gpu.container_module} {
  gpu.module @device <#gpu.select_object<0>> attributes {note} {
    gpu.func @kernel(%x: f32 {t.a}, %m: memref<?xf32, #gpu.address_space<global>>)
        workgroup(%w: memref<4xf32, #gpu.address_space<workgroup>> {t.b}, %v: memref<1xi8, 3>)
        private(%p: memref<1xf32, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 4, 2, 1>} {
      %0 = gpu.thread_id x upper_bound 4
      %1 = gpu.thread_id x
      %2 = gpu.block_id y
      %3 = gpu.block_dim z
      %4 = gpu.grid_dim x {note}
      %5 = gpu.global_id y
      %6 = gpu.lane_id upper_bound 64
      %7 = gpu.subgroup_id : index
      %8 = gpu.num_subgroups upper_bound 8 : index
      %9 = gpu.subgroup_size : index
      gpu.barrier
      gpu.return
    }
    gpu.func @together(%x: f32, %v: vector<2xi32>, %i: i32) -> f32 {
      %0 = gpu.all_reduce maximumf %x uniform {} : (f32) -> f32
      %1 = gpu.all_reduce %x {
      ^combine(%a: f32, %b: f32):
        %sum = arith.addf %a, %b : f32
        gpu.yield %sum : f32
      } : (f32) -> f32
      %2 = gpu.subgroup_reduce xor %v uniform : (vector<2xi32>) -> vector<2xi32>
      %3 = gpu.subgroup_reduce add %x cluster(size = 4, stride = 1) : (f32) -> f32
      %4 = gpu.subgroup_reduce mul %x cluster(size = 4, stride = 2) : (f32) -> f32
      %5, %6 = gpu.shuffle down %x, %i, %i : f32
      gpu.return %5 : f32
    }
    gpu.func @idle() kernel { gpu.return }
  }
  func.func @host(%i: index, %j: i64, %x: f32, %m: memref<?xf32, #gpu.address_space<global>>, %bytes: i32, %t: !gpu.async.token) {
    gpu.launch_func @device::@idle blocks in (%i, %i, %i) threads in (%i, %i, %i)
    gpu.launch_func @device::@idle blocks in (%i, %i, %i) threads in (%i, %i, %i) dynamic_shared_memory_size %bytes {note}
    %0 = gpu.launch_func async [%t, %t] @device::@kernel clusters in (%j, %j, %j) blocks in (%j, %j, %j) threads in (%j, %j, %j) : i64
        dynamic_shared_memory_size %bytes args(%x : f32, %m : memref<?xf32, #gpu.address_space<global>>)
    %1 = gpu.launch_func async @device::@idle blocks in (%bytes, %bytes, %bytes) threads in (%bytes, %bytes, %bytes) : i32
    gpu.launch_func <%j : i64> @device::@idle blocks in (%i, %i, %i) threads in (%i, %i, %i)
    gpu.launch_func [%0] <%j : i64> @device::@idle blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}
