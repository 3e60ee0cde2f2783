// Each point of a loop over subgroups runs once, and is visible to the whole workgroup after it
// needs: GroupNonUniform
// groups: 2 1 1
// threads: 32, 1, 1
// i32: 0*30 => 0..5 10..15 20..25 100..105 110..115 120..125
// i32: 0*2 => 24 124
gpu.func @main(%points: memref<2x3x5xi32>, %last: memref<2xi32>) kernel {
  scf.forall (%b) in (2) {
    scf.forall (%i, %j) in (3, 5) {
      %lane = gpu.lane_id
      %is_first = arith.cmpi eq, %lane, %c0 : index
      scf.if %is_first {
        %place = affine.linearize_index [%b, %i, %j] by (10, 10) : index
        %number = arith.index_cast %place : index to i32
        %old = memref.atomic_rmw addi %number, %points[%b, %i, %j] : (i32, memref<2x3x5xi32>) -> i32
      }
    } {mapping = [#gpu.warp<y>, #gpu.warp<x>]}
    scf.forall (%t) in (1) {
      %number = memref.load %points[%b, %c2, %c4] : memref<2x3x5xi32>
      memref.store %number, %last[%b] : memref<2xi32>
    } {mapping = [#gpu.thread<x>]}
  } {mapping = [#gpu.block<x>]}
  gpu.return
}

// -----
// Affine accesses of vectors and of numbers, and a prefetch that changes nothing
// i32: 0..8
// i32: 0*4 => 11 0 0 9
gpu.func @main(%in: memref<8xi32>, %out: memref<4xi32>) kernel {
  affine.for %i = 0 to 2 {
    affine.prefetch %in[5 - %i], read, locality<3>, data : memref<8xi32>
    %pair = affine.vector_load %in[5 - %i] : memref<8xi32>, vector<2xi32>
    %sum = vector.reduction <add>, %pair : vector<2xi32> into i32
    affine.store %sum, %out[%i * 3] : memref<4xi32>
  }
  gpu.return
}
