// The view cache[:, :3, :] of a 2x8x4 cache.
// pushed: 3
// i32: 0..64
// i32: 0 0 => 3 41
gpu.func @main(%kv: memref<2x?x4xindex, strided<[32, 4, 1]>>, %out: memref<2xindex>) kernel {
  %n = memref.dim %kv, %c1 : memref<2x?x4xindex, strided<[32, 4, 1]>>
  %last = memref.load %kv[%c1, %c2, %c1] : memref<2x?x4xindex, strided<[32, 4, 1]>>
  memref.store %n, %out[%c0] : memref<2xindex>
  memref.store %last, %out[%c1] : memref<2xindex>
  gpu.return
}
// -----
// Row 1 of a 4x3 buffer, at a dynamic offset.
// pushed: 3
// f32: 0..12
// f32: 0 => 3
gpu.func @main(%row: memref<3xf32, strided<[1], offset: ?>>, %out: memref<f32>) kernel {
  %x = memref.load %row[%c0] : memref<3xf32, strided<[1], offset: ?>>
  memref.store %x, %out[] : memref<f32>
  gpu.return
}
// -----
// Two dynamic sizes.
// threads: 2, 1, 1
// pushed: 2 3
// f32: 1..7 => 0 2 3 4 0 6
gpu.func @main(%a: memref<?x?xf32>) kernel {
  %t = gpu.thread_id x
  %zero = arith.constant 0.0 : f32
  memref.store %zero, %a[%t, %t] : memref<?x?xf32>
  gpu.return
}
// -----
// All is dynamic, as bufferization leaves it. The source is transposed, and runs backwards along its rows.
// pushed: 2 3 2 -1 4 3 2
// i32: 0..8
// i32: 0*6 => 2 6 1 5 0 4
gpu.func @main(%from: memref<?x?xi32, strided<[?, ?], offset: ?>>, %to: memref<?x?xi32>)
    workgroup(%unused: memref<4xi32, 3>) kernel {
  memref.copy %from, %to : memref<?x?xi32, strided<[?, ?], offset: ?>> to memref<?x?xi32>
  gpu.return
}
// -----
// Scalars, a table and a dynamic offset share the push constants. Each invocation reads its own entry of the table.
// threads: 3, 1, 1
// pushed: 2 -3 10 20 30 1
// i32: 0*4 => 0 17 37 57
gpu.func @main(%out: memref<3xi32, strided<[1], offset: ?>>,
               %scale: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), PushConstant>},
               %bias: i8 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), PushConstant>},
               %table: memref<3xi32, 7>) kernel {
  %t = gpu.thread_id x
  %entry = memref.load %table[%t] : memref<3xi32, 7>
  %scaled = arith.muli %entry, %scale : i32
  %wide = arith.extsi %bias : i8 to i32
  %sum = arith.addi %scaled, %wide : i32
  memref.store %sum, %out[%t] : memref<3xi32, strided<[1], offset: ?>>
  gpu.return
}
// -----
// Eleven halves of bytes in a range of six bytes, which is no whole number of words.
// needs: StorageBuffer8BitAccess
// pushed: 11
// i8: 0*5 85
// i32: 0 0 => 5 11
gpu.func @main(%a: memref<?xi4>, %out: memref<2xindex>) kernel {
  %n = memref.dim %a, %c0 : memref<?xi4>
  %last = arith.subi %n, %c1 : index
  %x = memref.load %a[%last] : memref<?xi4>
  %y = arith.index_castui %x : i4 to index
  memref.store %y, %out[%c0] : memref<2xindex>
  memref.store %n, %out[%c1] : memref<2xindex>
  gpu.return
}
// -----
// Two arguments at one binding see each other's stores.
// i32: 0 0 => 2 2
gpu.func @main(%a: memref<2xindex>, %b: memref<2xindex> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) kernel {
  memref.store %c1, %a[%c0] : memref<2xindex>
  memref.store %c2, %b[%c0] : memref<2xindex>
  %v = memref.load %a[%c0] : memref<2xindex>
  memref.store %v, %b[%c1] : memref<2xindex>
  gpu.return
}
// -----
// Indices at the ends of 32 bits: a limit that is none, a loop whose next step would wrap, and a case that is not -1.
// i32: 7 2147483640 -1 => 7 2 0
gpu.func @main(%w: memref<3xindex>) kernel {
  %end = arith.constant 9223372036854775807 : index
  %n = memref.load %w[%c0] : memref<3xindex>
  %limited = arith.minsi %n, %end : index
  memref.store %limited, %w[%c0] : memref<3xindex>
  %from = memref.load %w[%c1] : memref<3xindex>
  %to = arith.addi %from, %n : index
  %trips = scf.for %i = %from to %to step %c5 iter_args(%count = %c0) -> index {
    %next = arith.addi %count, %c1 : index
    scf.yield %next : index
  }
  memref.store %trips, %w[%c1] : memref<3xindex>
  %selector = memref.load %w[%c2] : memref<3xindex>
  %case = scf.index_switch %selector -> index
  case 4294967295 {
    scf.yield %c1 : index
  }
  default {
    scf.yield %c0 : index
  }
  memref.store %case, %w[%c2] : memref<3xindex>
  gpu.return
}
// -----
// Narrow constants are stored.
// needs: Float16
// i8: 0*4 => 5 0 0 0
// f16: 1 1 => 1 0
gpu.func @main(%bytes: memref<4xi8>, %halves: memref<2xf16>) kernel {
  %five = arith.constant 5 : i8
  %zero = arith.constant 0.0 : f16
  memref.store %five, %bytes[%c0] : memref<4xi8>
  memref.store %zero, %halves[%c1] : memref<2xf16>
  gpu.return
}
// -----
// A loop chooses between its own allocation and an argument, by a select and by a branch.
// i32: 9*4 => 0 1 9 9
gpu.func @main(%m: memref<4xindex>) kernel {
  scf.for %i = %c0 to %c4 step %c1 {
    %own = memref.alloca() : memref<4xindex>
    %is_early = arith.cmpi ult, %i, %c3 : index
    %selected = arith.select %is_early, %m, %own : memref<4xindex>
    %is_third = arith.cmpi eq, %i, %c2 : index
    %to = scf.if %is_third -> memref<4xindex> {
      scf.yield %own : memref<4xindex>
    } else {
      scf.yield %selected : memref<4xindex>
    }
    memref.store %i, %to[%i] : memref<4xindex>
  }
  gpu.return
}
// -----
// A lane that the subgroup lacks is not valid, whatever width the kernel is given.
// needs: GroupNonUniformShuffle
// i32: 4096 => 0
gpu.func @main(%w: memref<i32>) kernel {
  %width = memref.load %w[] : memref<i32>
  %far = arith.constant 2048 : i32
  %value, %valid = gpu.shuffle idx %width, %far, %width : i32
  %flag = arith.extui %valid : i1 to i32
  memref.store %flag, %w[] : memref<i32>
  gpu.return
}
