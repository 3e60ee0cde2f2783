// Subviews of subviews, with steps and dynamic sizes, copied to a dense buffer.
// i32: 0..48
// i32: 0*6 => 10 12 14 26 28 30
gpu.func @main(%in: memref<6x8xi32>, %out: memref<2x3xi32>) kernel {
  %a = memref.subview %in[1, %c1] [%c3, 6] [2, 1] : memref<6x8xi32> to memref<?x6xi32, strided<[16, 1], offset: ?>>
  %b = memref.subview %a[0, 1] [2, %c3] [1, %c2]
    : memref<?x6xi32, strided<[16, 1], offset: ?>> to memref<2x?xi32, strided<[16, ?], offset: ?>>
  memref.copy %b, %out : memref<2x?xi32, strided<[16, ?], offset: ?>> to memref<2x3xi32>
  gpu.return
}
// -----
// Reshapes of a buffer whose length the host decides.
// i32: 0..24
// i32: 0*6 => 24 4 2 12 17 17
gpu.func @main(%in: memref<?xi32>, %out: memref<6xindex>) kernel {
  %n = memref.dim %in, %c0 : memref<?xi32>
  %rows = arith.divui %n, %c6 : index
  %aligned = memref.assume_alignment %in, 4 : memref<?xi32>
  %cube = memref.expand_shape %aligned [[0, 1, 2]] output_shape [2, %rows, 3] : memref<?xi32> into memref<2x?x3xi32>
  %flat = memref.collapse_shape %cube [[0], [1, 2]] : memref<2x?x3xi32> into memref<2x?xi32>
  %axis = arith.remui %n, %c2 : index
  %d0 = memref.dim %cube, %c1 : memref<2x?x3xi32>
  %d1 = memref.dim %flat, %axis : memref<2x?xi32>
  %d2 = memref.dim %flat, %c1 : memref<2x?xi32>
  %x = memref.load %cube[%c1, %c1, %c2] : memref<2x?x3xi32>
  %y = memref.load %flat[%c1, %c5] : memref<2x?xi32>
  %i = arith.index_cast %x : i32 to index
  %j = arith.index_cast %y : i32 to index
  %r = vector.from_elements %n, %d0, %d1, %d2, %i, %j : vector<6xindex>
  vector.store %r, %out[%c0] : memref<6xindex>, vector<6xindex>
  gpu.return
}
// -----
// Arguments with a dynamic dimension or a layout of their own.
// i32: 0..12
// i32: 0..12
// i32: 0..21
// i32: 0..12
// i32: 0*7 => 4 7 6 8 3 19 5
gpu.func @main(%a: memref<?x3xindex>, %b: memref<2x?xindex>, %c: memref<?x3xindex, strided<[8, 1], offset: 2>>,
               %d: memref<3x4xindex, affine_map<(i, j) -> (i + j * 3)>>, %out: memref<7xindex>) kernel {
  %0 = memref.dim %a, %c0 : memref<?x3xindex>
  %1 = memref.load %a[%c2, %c1] : memref<?x3xindex>
  %2 = memref.dim %b, %c1 : memref<2x?xindex>
  %3 = memref.load %b[%c1, %c2] : memref<2x?xindex>
  %4 = memref.dim %c, %c0 : memref<?x3xindex, strided<[8, 1], offset: 2>>
  %5 = memref.load %c[%c2, %c1] : memref<?x3xindex, strided<[8, 1], offset: 2>>
  %6 = memref.load %d[%c2, %c1] : memref<3x4xindex, affine_map<(i, j) -> (i + j * 3)>>
  %r = vector.from_elements %0, %1, %2, %3, %4, %5, %6 : vector<7xindex>
  vector.store %r, %out[%c0] : memref<7xindex>, vector<7xindex>
  gpu.return
}
// -----
// A reinterpretation counts from the start of the buffer, and may reach past the argument's type.
// i32: 3
// i32: 0..8 => 0 1 2 3 4 5 2 7
gpu.func @main(%width: index, %w: memref<2xi32>) kernel {
  %tail = memref.subview %w[1] [1] [1] : memref<2xi32> to memref<1xi32, strided<[1], offset: 1>>
  %m = memref.reinterpret_cast %tail to offset: [2], sizes: [2, %width], strides: [%width, 1]
    : memref<1xi32, strided<[1], offset: 1>> to memref<2x?xi32, strided<[?, 1], offset: 2>>
  %v = memref.load %m[%c0, %c0] : memref<2x?xi32, strided<[?, 1], offset: 2>>
  memref.store %v, %m[%c1, %c1] : memref<2x?xi32, strided<[?, 1], offset: 2>>
  gpu.return
}
// -----
// Two buffers of workgroup memory that trade places in a loop.
// threads: 4, 1, 1
// i32: 1 0 0 0 => 1 1 3 3
gpu.func @main(%w: memref<4xi32>) workgroup(%ping: memref<4xi32, 3>) kernel {
  %pong = memref.alloc() : memref<4xi32, 3>
  %t = gpu.thread_id x
  %v = memref.load %w[%t] : memref<4xi32>
  memref.store %v, %ping[%t] : memref<4xi32, 3>
  %n = arith.addi %t, %c1 : index
  %right = arith.remui %n, %c4 : index
  %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%from = %ping, %to = %pong)
      -> (memref<4xi32, 3>, memref<4xi32, 3>) {
    gpu.barrier
    %a = memref.load %from[%t] : memref<4xi32, 3>
    %b = memref.load %from[%right] : memref<4xi32, 3>
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %to[%t] : memref<4xi32, 3>
    scf.yield %to, %from : memref<4xi32, 3>, memref<4xi32, 3>
  }
  %r = memref.load %last#0[%t] : memref<4xi32, 3>
  memref.store %r, %w[%t] : memref<4xi32>
  memref.dealloc %pong : memref<4xi32, 3>
  gpu.return
}
// -----
// A select between a buffer and private memory, and a view that shrinks along branches.
// threads: 2, 1, 1
// i32: 1 2 3 4
// i32: 0 0 => 10 106
gpu.func @main(%in: memref<4xi32>, %out: memref<2xi32>) kernel {
  %t = gpu.thread_id x
  %own = memref.alloc() : memref<4xi32>
  memref.copy %in, %own : memref<4xi32> to memref<4xi32>
  %hundred = arith.constant 100 : i32
  memref.store %hundred, %own[%c3] : memref<4xi32>
  %first = arith.cmpi eq, %t, %c0 : index
  %either = arith.select %first, %in, %own : memref<4xi32>
  %all = memref.cast %either : memref<4xi32> to memref<?xi32, strided<[1], offset: ?>>
  %zero = arith.constant 0 : i32
  cf.br ^loop(%all, %zero : memref<?xi32, strided<[1], offset: ?>>, i32)
^loop(%rest: memref<?xi32, strided<[1], offset: ?>>, %sum: i32):
  %n = memref.dim %rest, %c0 : memref<?xi32, strided<[1], offset: ?>>
  %empty = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %empty, ^end, ^step
^step:
  %head = memref.load %rest[%c0] : memref<?xi32, strided<[1], offset: ?>>
  %next = arith.addi %sum, %head : i32
  %less = arith.subi %n, %c1 : index
  %tail = memref.subview %rest[1] [%less] [1]
    : memref<?xi32, strided<[1], offset: ?>> to memref<?xi32, strided<[1], offset: ?>>
  cf.br ^loop(%tail, %next : memref<?xi32, strided<[1], offset: ?>>, i32)
^end:
  memref.store %sum, %out[%t] : memref<2xi32>
  gpu.return
}
// -----
// Globals: tables, workgroup memory, and private memory with a first value.
// threads: 4, 1, 1
// f32: 0*4 => 11 13 10.5 8.5
memref.global "private" constant @table : memref<2x2xbf16> = dense<[[0.5, 1.5], [2.0, 4.0]]>
memref.global "private" @signs : memref<4xi8> = dense<[1, 1, 1, -1]>
memref.global "private" @shared : memref<4xf32, 3>
memref.global "private" @own : memref<f32, #gpu.address_space<private>> = dense<9.0>
gpu.func @main(%w: memref<4xf32>) kernel {
  %t = gpu.thread_id x
  %table = memref.get_global @table : memref<2x2xbf16>
  %signs = memref.get_global @signs : memref<4xi8>
  %shared = memref.get_global @shared : memref<4xf32, 3>
  %own = memref.get_global @own : memref<f32, #gpu.address_space<private>>
  %flat = memref.collapse_shape %table [[0, 1]] : memref<2x2xbf16> into memref<4xbf16>
  %entry = memref.load %flat[%t] : memref<4xbf16>
  %wide = arith.extf %entry : bf16 to f32
  memref.store %wide, %shared[%t] : memref<4xf32, 3>
  gpu.barrier
  %mirror = arith.subi %c3, %t : index
  %first = arith.cmpi ult, %t, %c2 : index
  %swapped = arith.addi %t, %c2 : index
  %at = arith.select %first, %swapped, %mirror : index
  %other = memref.load %shared[%at] : memref<4xf32, 3>
  %byte = memref.load %signs[%t] : memref<4xi8>
  %sign = arith.sitofp %byte : i8 to f32
  %term = arith.mulf %other, %sign : f32
  %old = memref.atomic_rmw addf %term, %own[] : (f32, memref<f32, #gpu.address_space<private>>) -> f32
  %r = memref.load %own[] : memref<f32, #gpu.address_space<private>>
  memref.store %r, %w[%t] : memref<4xf32>
  gpu.return
}
// -----
// Neighbouring bytes and halves, written by different invocations.
// threads: 8, 1, 1
// pushed: 8
// i8: -4..4 => -12 -9 -6 -3 0 3 6 9
// i16: 7*8 => -4..4
// i8: 7*8 => 1*4 0*4
gpu.func @main(%bytes: memref<?xi8>, %halves: memref<8xi16>, %flags: memref<8xi1>)
    workgroup(%stage: memref<8xi8, 3>) private(%own: memref<2xi1, 5>) kernel {
  %t = gpu.thread_id x
  %n = memref.dim %bytes, %c0 : memref<?xi8>
  %v = memref.load %bytes[%t] : memref<?xi8>
  %after = arith.subi %n, %t : index
  %mirror = arith.subi %after, %c1 : index
  memref.store %v, %stage[%mirror] : memref<8xi8, 3>
  gpu.barrier
  %back = memref.load %stage[%mirror] : memref<8xi8, 3>
  %three = arith.constant 3 : i8
  %triple = arith.muli %back, %three : i8
  memref.store %triple, %bytes[%t] : memref<?xi8>
  %half = arith.extsi %v : i8 to i16
  memref.store %half, %halves[%t] : memref<8xi16>
  %negative = arith.cmpi ugt, %v, %three : i8
  memref.store %negative, %own[%c1] : memref<2xi1, 5>
  %flag = memref.load %own[%c1] : memref<2xi1, 5>
  memref.store %flag, %flags[%t] : memref<8xi1>
  gpu.return
}
// -----
// Nibbles are packed, and an odd width takes the next power of two.
// threads: 8, 1, 1
// i32: 4275878552 => 305419896
// i16: 0*8 => 4088..4096
gpu.func @main(%nibbles: memref<8xi4>, %odd: memref<8xi12>) kernel {
  %t = gpu.thread_id x
  %v = memref.load %nibbles[%t] : memref<8xi4>
  %zero = arith.constant 0 : i4
  %negated = arith.subi %zero, %v : i4
  memref.store %negated, %nibbles[%t] : memref<8xi4>
  %wide = arith.extsi %v : i4 to i12
  memref.store %wide, %odd[%t] : memref<8xi12>
  gpu.return
}
// -----
// Elements that are vectors, whose rows are padded to a power of two.
// needs: Float16
// f32: 0..8
// f16: 0*8 => 0*4 4 5 6 0
// i32: 0..16 => 0..8 0 1 2 11 4 5 6 15
gpu.func @main(%a: memref<?xvector<3xf32>>, %b: memref<2xvector<3xf16>>, %c: memref<2xvector<2x3xi32>>) kernel {
  %n = memref.dim %a, %c0 : memref<?xvector<3xf32>>
  %last = arith.subi %n, %c1 : index
  %v = memref.load %a[%last] : memref<?xvector<3xf32>>
  %h = arith.truncf %v : vector<3xf32> to vector<3xf16>
  vector.store %h, %b[%last] : memref<2xvector<3xf16>>, vector<3xf16>
  %m = memref.load %c[%c0] : memref<2xvector<2x3xi32>>
  memref.store %m, %c[%c1] : memref<2xvector<2x3xi32>>
  gpu.return
}
// -----
// Every atomic op on i32.
// threads: 4, 1, 1
// groups: 2 1 1
// i32: -3 5 7 1 3 9 1 1
// i32: 0 -1 0 0 0 0 0 99 1 0 => 24 1 -1 -12 9 -3 -3 1 -2835 7
gpu.func @main(%in: memref<8xi32>, %w: memref<10xi32>) kernel {
  %i = gpu.global_id x
  %v = memref.load %in[%i] : memref<8xi32>
  %seven = arith.constant 7 : i32
  %0 = memref.atomic_rmw addi %v, %w[%c0] : (i32, memref<10xi32>) -> i32
  %1 = memref.atomic_rmw andi %v, %w[%c1] : (i32, memref<10xi32>) -> i32
  %2 = memref.atomic_rmw ori %v, %w[%c2] : (i32, memref<10xi32>) -> i32
  %3 = memref.atomic_rmw xori %v, %w[%c3] : (i32, memref<10xi32>) -> i32
  %4 = memref.atomic_rmw maxs %v, %w[%c4] : (i32, memref<10xi32>) -> i32
  %5 = memref.atomic_rmw mins %v, %w[%c5] : (i32, memref<10xi32>) -> i32
  %6 = memref.atomic_rmw maxu %v, %w[%c6] : (i32, memref<10xi32>) -> i32
  %7 = memref.atomic_rmw minu %v, %w[%c7] : (i32, memref<10xi32>) -> i32
  %8 = memref.atomic_rmw muli %v, %w[%c8] : (i32, memref<10xi32>) -> i32
  %9 = memref.atomic_rmw assign %seven, %w[%c9] : (i32, memref<10xi32>) -> i32
  gpu.return
}
// -----
// Every atomic op on f32. Each invocation gets a ticket of its own.
// threads: 4, 1, 1
// f32: 2 -1 NaN 3
// f32: 0 1 0 0 0 0 0 => 4 16 NaN NaN 3 -1 2
// i32: 0*4 => 1*4
gpu.func @main(%in: memref<4xf32>, %w: memref<7xf32>, %tickets: memref<4xi32>) kernel {
  %i = gpu.global_id x
  %v = memref.load %in[%i] : memref<4xf32>
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %ticket = memref.atomic_rmw addf %one, %w[%c0] : (f32, memref<7xf32>) -> f32
  %1 = memref.atomic_rmw mulf %two, %w[%c1] : (f32, memref<7xf32>) -> f32
  %2 = memref.atomic_rmw maximumf %v, %w[%c2] : (f32, memref<7xf32>) -> f32
  %3 = memref.atomic_rmw minimumf %v, %w[%c3] : (f32, memref<7xf32>) -> f32
  %4 = memref.atomic_rmw maxnumf %v, %w[%c4] : (f32, memref<7xf32>) -> f32
  %5 = memref.atomic_rmw minnumf %v, %w[%c5] : (f32, memref<7xf32>) -> f32
  %6 = memref.atomic_rmw assign %two, %w[%c6] : (f32, memref<7xf32>) -> f32
  %number = arith.fptoui %ticket : f32 to i32
  %at = arith.index_cast %number : i32 to index
  %mark = arith.constant 1 : i32
  memref.store %mark, %tickets[%at] : memref<4xi32>
  gpu.return
}
// -----
// Atomic ops on narrow and wide elements, and in workgroup memory.
// needs: Float16 Float64 Int64 Int64Atomics
// threads: 8, 1, 1
// i8: 1 250 -9 4 => 1 22 7 4
// f16: 3 0.5 => 3 28.5
// i64: 4294967295 => 4294967323
// f64: 0.25 => 28.25
// f32: 0 0 => 28 28
memref.global "private" @total : memref<f32, 3>
gpu.func @main(%bytes: memref<4xi8>, %halves: memref<2xf16>, %long: memref<i64>, %double: memref<f64>,
               %out: memref<2xf32>) workgroup(%sum: memref<f32, 3>) kernel {
  %t = gpu.thread_id x
  %b = arith.index_cast %t : index to i8
  %l = arith.index_cast %t : index to i64
  %h = arith.uitofp %b : i8 to f16
  %f = arith.uitofp %b : i8 to f32
  %d = arith.uitofp %b : i8 to f64
  %0 = memref.atomic_rmw addi %b, %bytes[%c1] : (i8, memref<4xi8>) -> i8
  %1 = memref.atomic_rmw maxs %b, %bytes[%c2] : (i8, memref<4xi8>) -> i8
  %2 = memref.atomic_rmw addf %h, %halves[%c1] : (f16, memref<2xf16>) -> f16
  %3 = memref.atomic_rmw addi %l, %long[] : (i64, memref<i64>) -> i64
  %4 = memref.atomic_rmw addf %d, %double[] : (f64, memref<f64>) -> f64
  %total = memref.get_global @total : memref<f32, 3>
  %zero = arith.constant 0.0 : f32
  memref.store %zero, %sum[] : memref<f32, 3>
  memref.store %zero, %total[] : memref<f32, 3>
  gpu.barrier
  %5 = memref.atomic_rmw addf %f, %sum[] : (f32, memref<f32, 3>) -> f32
  %6 = memref.atomic_rmw addf %f, %total[] : (f32, memref<f32, 3>) -> f32
  gpu.barrier
  %x = memref.load %sum[] : memref<f32, 3>
  %y = memref.load %total[] : memref<f32, 3>
  memref.store %x, %out[%c0] : memref<2xf32>
  memref.store %y, %out[%c1] : memref<2xf32>
  gpu.return
}
// -----
// Allocations whose dynamic sizes are known all the same, and workgroup memory with a first value.
// threads: 3, 1, 1
// i32: 1 2 3 => 39 40 41
memref.global "private" @counts : memref<2xi32, 3> = dense<[10, 20]>
gpu.func @main(%w: memref<3xi32>) kernel {
  %t = gpu.thread_id x
  %size = gpu.block_dim x
  %length = memref.dim %w, %c0 : memref<3xi32>
  %twice = arith.addi %length, %length : index
  %own = memref.alloca(%size, %twice) : memref<?x?xi32>
  %counts = memref.get_global @counts : memref<2xi32, 3>
  %v = memref.load %w[%t] : memref<3xi32>
  memref.store %v, %own[%t, %c5] : memref<?x?xi32>
  %old = memref.atomic_rmw addi %v, %counts[%c1] : (i32, memref<2xi32, 3>) -> i32
  gpu.barrier
  %columns = memref.dim %own, %c1 : memref<?x?xi32>
  %six = arith.index_cast %columns : index to i32
  %both = vector.load %counts[%c0] : memref<2xi32, 3>, vector<2xi32>
  %back = memref.load %own[%t, %c5] : memref<?x?xi32>
  %sum = vector.reduction <add>, %both, %back : vector<2xi32> into i32
  %third = arith.constant 3 : i32
  %two = arith.divui %six, %third : i32
  %r = arith.addi %sum, %two : i32
  memref.store %r, %w[%t] : memref<3xi32>
  gpu.return
}
// -----
// Integers with a sign in their type, through casts.
// i32: -7 => -3
// i8: 200 0 0 0 => 100 0 0 0
gpu.func @main(%a: memref<si32>, %b: memref<ui8>) kernel {
  %x = memref.load %a[] : memref<si32>
  %y = memref.load %b[] : memref<ui8>
  %p = builtin.unrealized_conversion_cast %x : si32 to i32
  %q = builtin.unrealized_conversion_cast %y : ui8 to i8
  %two = arith.constant 2 : i32
  %one = arith.constant 1 : i8
  %half = arith.divsi %p, %two : i32
  %shifted = arith.shrui %q, %one : i8
  %s = builtin.unrealized_conversion_cast %half : i32 to si32
  %u = builtin.unrealized_conversion_cast %shifted : i8 to ui8
  memref.store %s, %a[] : memref<si32>
  memref.store %u, %b[] : memref<ui8>
  gpu.return
}
// -----
// A layout that permutes the dimensions.
// i32: 0..6
// i32: 0*6 => 0 3 1 4 2 5
gpu.func @main(%in: memref<2x3xi32>, %out: memref<2x3xi32, affine_map<(i, j) -> (j, i)>>) kernel {
  memref.copy %in, %out : memref<2x3xi32> to memref<2x3xi32, affine_map<(i, j) -> (j, i)>>
  gpu.return
}
// -----
// The value of a global lists its elements by index, whatever its layout.
// i32: 0*6 => 1..7
memref.global constant @table : memref<2x3xi32, strided<[1, 4], offset: 2>> = dense<[[1, 2, 3], [4, 5, 6]]>
gpu.func @main(%w: memref<2x3xi32>) kernel {
  %table = memref.get_global @table : memref<2x3xi32, strided<[1, 4], offset: 2>>
  memref.copy %table, %w : memref<2x3xi32, strided<[1, 4], offset: 2>> to memref<2x3xi32>
  gpu.return
}
// -----
// Control flow chooses a table to read and, apart from that, a buffer to write, which is reinterpreted.
// i32: 1
// i32: 0*4
// i32: 0*4 => 0 0 0 8
memref.global constant @table : memref<2xi32> = dense<[7, 8]>
gpu.func @main(%n: index, %a: memref<2xi32>, %b: memref<2xi32>) kernel {
  %table = memref.get_global @table : memref<2xi32>
  %odd = arith.cmpi eq, %n, %c1 : index
  %from = arith.select %odd, %table, %a : memref<2xi32>
  %to:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> (memref<2xi32>, memref<2xi32>) {
    scf.yield %y, %x : memref<2xi32>, memref<2xi32>
  }
  %whole = memref.reinterpret_cast %to#0 to offset: [0], sizes: [4], strides: [1] : memref<2xi32> to memref<4xi32>
  %v = memref.load %from[%c1] : memref<2xi32>
  memref.store %v, %whole[%c3] : memref<4xi32>
  gpu.return
}
// -----
// An allocation after a branch, but in no loop, that a while loop then carries.
// i32: 1 => 5
gpu.func @main(%w: memref<index>) kernel {
  %n = memref.load %w[] : memref<index>
  %set = arith.cmpi ne, %n, %c0 : index
  cf.cond_br %set, ^own, ^end(%w : memref<index>)
^own:
  %own = memref.alloca() : memref<index>
  memref.store %c5, %own[] : memref<index>
  %last:2 = scf.while (%more = %set, %m = %w) : (i1, memref<index>) -> (memref<index>, i1) {
    scf.condition(%more) %m, %more : memref<index>, i1
  } do {
  ^bb0(%m: memref<index>, %more: i1):
    %no = arith.constant false
    scf.yield %no, %own : i1, memref<index>
  }
  cf.br ^end(%last#0 : memref<index>)
^end(%chosen: memref<index>):
  %v = memref.load %chosen[] : memref<index>
  memref.store %v, %w[] : memref<index>
  gpu.return
}
