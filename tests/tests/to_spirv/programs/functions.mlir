// Helpers that take views, give several results and branch.
// f32: 1 -2 3 -4 5 -6 => 1 2 3 4 5 6
// f32: 0 0 0 0 => 2 1 -5 2
// threads: 2, 1, 1
func.func private @magnitude(%x: f32) -> (f32, i1) {
  %zero = arith.constant 0.0 : f32
  %negative = arith.cmpf olt, %x, %zero : f32
  cf.cond_br %negative, ^flip, ^keep
^flip:
  %y = arith.negf %x : f32
  return %y, %negative : f32, i1
^keep:
  return %x, %negative : f32, i1
}
func.func private @rectify(%row: memref<?xf32, strided<[?], offset: ?>>) -> vector<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %row, %c0 : memref<?xf32, strided<[?], offset: ?>>
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sums = %zeros) -> vector<2xf32> {
    %x = memref.load %row[%i] : memref<?xf32, strided<[?], offset: ?>>
    %m, %flipped = func.call @magnitude(%x) : (f32) -> (f32, i1)
    memref.store %m, %row[%i] : memref<?xf32, strided<[?], offset: ?>>
    %count = arith.uitofp %flipped : i1 to f32
    %terms = vector.from_elements %x, %count : vector<2xf32>
    %next = arith.addf %sums, %terms : vector<2xf32>
    scf.yield %next : vector<2xf32>
  }
  return %r : vector<2xf32>
}
gpu.func @main(%m: memref<2x3xf32>, %out: memref<2xvector<2xf32>>) kernel {
  %t = gpu.thread_id x
  %row = memref.subview %m[%t, 0] [1, 3] [1, 1] : memref<2x3xf32> to memref<3xf32, strided<[1], offset: ?>>
  %any = memref.cast %row : memref<3xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[?], offset: ?>>
  %r = func.call @rectify(%any) : (memref<?xf32, strided<[?], offset: ?>>) -> vector<2xf32>
  memref.store %r, %out[%t] : memref<2xvector<2xf32>>
  gpu.return
}
// -----
// Functions as values, known and chosen at run time.
// i32: 3 4 => 81 16
// threads: 2, 1, 1
func.func private @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
func.func private @double(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}
func.func private @twice(%f: (i32) -> i32, %x: i32) -> i32 {
  %y = func.call_indirect %f(%x) : (i32) -> i32
  %z = func.call_indirect %f(%y) : (i32) -> i32
  return %z : i32
}
gpu.func @main(%w: memref<2xi32>) kernel {
  %t = gpu.thread_id x
  %v = memref.load %w[%t] : memref<2xi32>
  %odd = arith.trunci %v : i32 to i1
  %square = func.constant @square : (i32) -> i32
  %double = func.constant @double : (i32) -> i32
  %twice = func.constant @twice : ((i32) -> i32, i32) -> i32
  %f = arith.select %odd, %square, %double : (i32) -> i32
  %r = func.call_indirect %twice(%f, %v) : ((i32) -> i32, i32) -> i32
  memref.store %r, %w[%t] : memref<2xi32>
  gpu.return
}
// -----
// A helper that returns one of two buffers, and asks for the size of the workgroup.
// i32: 0 0 0 => 3 0 3
// i32: 0 0 0 => 0 3 0
// threads: 3, 1, 1
func.func private @pick(%second: i1, %a: memref<3xi32>, %b: memref<3xi32>) -> (memref<3xi32>, index) {
  %size = gpu.block_dim x
  cf.cond_br %second, ^b, ^a
^a:
  return %a, %size : memref<3xi32>, index
^b:
  return %b, %size : memref<3xi32>, index
}
gpu.func @main(%a: memref<3xi32>, %b: memref<3xi32>) kernel {
  %t = gpu.thread_id x
  %odd = arith.index_cast %t : index to i1
  %m, %size = func.call @pick(%odd, %a, %b) : (i1, memref<3xi32>, memref<3xi32>) -> (memref<3xi32>, index)
  %v = arith.index_cast %size : index to i32
  memref.store %v, %m[%t] : memref<3xi32>
  gpu.return
}
// -----
// Arguments of every kind are buffers.
// i8: 1 0 0 0
// i8: -3 9 9 9
// f16: 2.5 0
// bf16: -4 0
// i64: 5000000000
// i32: 7
// f32: 1 2 3 4 5 0 0 0
// f32: 0*7 => 1 -3 2.5 -4 5000000000 7 15
gpu.func @main(%a: i1, %b: i8, %c: f16, %d: bf16, %e: i64, %f: index, %g: vector<5xf32>, %out: memref<7xf32>) kernel {
  %0 = arith.uitofp %a : i1 to f32
  %1 = arith.sitofp %b : i8 to f32
  %2 = arith.extf %c : f16 to f32
  %3 = arith.extf %d : bf16 to f32
  %4 = arith.sitofp %e : i64 to f32
  %n = arith.index_cast %f : index to i32
  %5 = arith.sitofp %n : i32 to f32
  %6 = vector.reduction <add>, %g : vector<5xf32> into f32
  %all = vector.from_elements %0, %1, %2, %3, %4, %5, %6 : vector<7xf32>
  vector.store %all, %out[%c0] : memref<7xf32>, vector<7xf32>
  gpu.return
}
