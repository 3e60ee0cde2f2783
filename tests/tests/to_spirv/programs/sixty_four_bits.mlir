// Long integers in an argument, a table, private and workgroup memory, a loop and a buffer whose range tells its size
// i64: 0*3 => 3 15000000000 -4294967297
// i64: 5000000000
memref.global "private" constant @table : memref<2xi64> = dense<[7, -4294967297]>
gpu.func @main(%m: memref<?xi64>, %step: i64) workgroup(%shared: memref<2xi64, 3>) kernel {
  %size = memref.dim %m, %c0 : memref<?xi64>
  %count = arith.index_cast %size : index to i64
  memref.store %count, %m[%c0] : memref<?xi64>
  %zero = arith.constant 0 : i64
  %end = arith.muli %count, %step : i64
  %sum = scf.for %i = %zero to %end step %step iter_args(%acc = %zero) -> i64 : i64 {
    %next = arith.addi %acc, %i : i64
    scf.yield %next : i64
  }
  memref.store %sum, %shared[%c1] : memref<2xi64, 3>
  %back = memref.load %shared[%c1] : memref<2xi64, 3>
  memref.store %back, %m[%c1] : memref<?xi64>
  %table = memref.get_global @table : memref<2xi64>
  %own = memref.alloca() : memref<2xi64>
  memref.copy %table, %own : memref<2xi64> to memref<2xi64>
  %at = arith.subi %size, %c2 : index
  %entry = memref.load %own[%at] : memref<2xi64>
  memref.store %entry, %m[%c2] : memref<?xi64>
  gpu.return
}

// -----
// A switch tells apart long integers with the same low word
// groups: 3 1 1
// i64: 1 4294967297 8589934593 => 10 20 30
gpu.func @main(%m: memref<3xi64>) kernel {
  %id = gpu.block_id x
  %x = memref.load %m[%id] : memref<3xi64>
  %a = arith.constant 10 : i64
  %b = arith.constant 20 : i64
  %c = arith.constant 30 : i64
  cf.switch %x : i64, [default: ^end(%c : i64), 1: ^end(%a : i64), 4294967297: ^end(%b : i64)]
^end(%y: i64):
  memref.store %y, %m[%id] : memref<3xi64>
  gpu.return
}

// -----
// Long integers whose ranges fit a word, at the ends of those ranges
// i32: -2147483648 -1
// i64: 0*7 => 2147483648 -2147483649 1 2 -536870913 -2147483648 4294967296
gpu.func @main(%in: memref<2xi32>, %out: memref<7xi64>) kernel {
  %least = memref.load %in[%c0] : memref<2xi32>
  %ones = memref.load %in[%c1] : memref<2xi32>
  %a = arith.extsi %least : i32 to i64
  %b = arith.extsi %ones : i32 to i64
  %u = arith.extui %least : i32 to i64
  %v = arith.extui %ones : i32 to i64
  %quotient = arith.divsi %a, %b : i64
  memref.store %quotient, %out[%c0] : memref<7xi64>
  %sum = arith.addi %a, %b : i64
  memref.store %sum, %out[%c1] : memref<7xi64>
  %once = arith.divui %v, %u : i64
  memref.store %once, %out[%c2] : memref<7xi64>
  %signed = arith.cmpi slt, %b, %u : i64
  %unsigned = arith.cmpi ult, %u, %v : i64
  %p = arith.extui %signed : i1 to i64
  %q = arith.extui %unsigned : i1 to i64
  %both = arith.addi %p, %q : i64
  memref.store %both, %out[%c3] : memref<7xi64>
  %quarter = arith.shrsi %a, %both : i64
  %less = arith.subi %quarter, %p : i64
  memref.store %less, %out[%c4] : memref<7xi64>
  %f = arith.sitofp %a : i64 to f32
  %g = arith.uitofp %v : i64 to f32
  %i = arith.fptosi %f : f32 to i64
  %j = arith.fptoui %g : f32 to i64
  memref.store %i, %out[%c5] : memref<7xi64>
  memref.store %j, %out[%c6] : memref<7xi64>
  gpu.return
}

// -----
// The lanes of vectors of long integers, and their bits
// i64: 4294967298 -1 12884901892 0 => 12884901892 4294967298 -1 -1
// i32: 1 0 0 0 => 4 3 2 1
gpu.func @main(%m: memref<2xvector<2xi64>>, %words: memref<4xi32>) kernel {
  %a = memref.load %m[%c0] : memref<2xvector<2xi64>>
  %b = memref.load %m[%c1] : memref<2xvector<2xi64>>
  %word = memref.load %words[%c0] : memref<4xi32>
  %at = arith.index_cast %word : i32 to index
  %mixed = vector.shuffle %a, %b [2, 0] : vector<2xi64>, vector<2xi64>
  %bits = vector.bitcast %mixed : vector<2xi64> to vector<4xi32>
  vector.store %bits, %words[%c0] : memref<4xi32>, vector<4xi32>
  %again = vector.bitcast %bits : vector<4xi32> to vector<2xi64>
  memref.store %again, %m[%c0] : memref<2xvector<2xi64>>
  %x = vector.extract %a[%at] : i64 from vector<2xi64>
  %c = vector.insert %x, %b[%at] : i64 into vector<2xi64>
  %d = vector.insert %x, %c[0] : i64 into vector<2xi64>
  memref.store %d, %m[%c1] : memref<2xvector<2xi64>>
  gpu.return
}

// -----
// Long integers across a subgroup
// needs: GroupNonUniformArithmetic GroupNonUniformShuffle
// threads: 4, 1, 1
// i64: 4294967295 4294967297 -4294967291 4294967296
// i64: 0*7 => 8589934597 -4294967291 4294967297 4294967295 -4294967291 -5 4294967297
gpu.func @main(%in: memref<4xi64>, %out: memref<7xi64>) kernel {
  %id = gpu.thread_id x
  %x = memref.load %in[%id] : memref<4xi64>
  %sum = gpu.subgroup_reduce add %x : (i64) -> i64
  %min = gpu.subgroup_reduce minsi %x : (i64) -> i64
  %max = gpu.subgroup_reduce maxsi %x : (i64) -> i64
  %umin = gpu.subgroup_reduce minui %x : (i64) -> i64
  %umax = gpu.subgroup_reduce maxui %x : (i64) -> i64
  %odd = gpu.subgroup_reduce xor %x : (i64) -> i64
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  %next, %valid = gpu.shuffle xor %x, %one, %four : i64
  %is_first = arith.cmpi eq, %id, %c0 : index
  scf.if %is_first {
    %all = vector.from_elements %sum, %min, %max, %umin, %umax, %odd, %next : vector<7xi64>
    vector.store %all, %out[%c0] : memref<7xi64>, vector<7xi64>
  }
  gpu.return
}

// -----
// Doubles that are only constants, are only moved, or only hold a float
// f32: 0.1 0 0 0 0 => 0.1 0.3 1 0.7 0.1
// f64: 0.7 0 0 => 0.7 0.7 0.10000000149011612
gpu.func @main(%m: memref<5xf32>, %d: memref<3xf64>) kernel {
  %x = memref.load %m[%c0] : memref<5xf32>
  %tenth = arith.constant 0.1 : f64
  %fifth = arith.constant 0.2 : f64
  %sum = arith.addf %tenth, %fifth : f64
  %wide = arith.extf %x : f32 to f64
  %is_above = arith.cmpf ogt, %wide, %tenth : f64
  %chosen = arith.select %is_above, %sum, %fifth : f64
  %y = arith.truncf %chosen : f64 to f32
  memref.store %y, %m[%c1] : memref<5xf32>
  %is_not_below = arith.cmpf oge, %wide, %tenth : f64
  %flag = arith.uitofp %is_not_below : i1 to f32
  memref.store %flag, %m[%c2] : memref<5xf32>
  %e = memref.load %d[%c0] : memref<3xf64>
  memref.store %e, %d[%c1] : memref<3xf64>
  memref.store %wide, %d[%c2] : memref<3xf64>
  %z = arith.truncf %e : f64 to f32
  memref.store %z, %m[%c3] : memref<5xf32>
  %same = arith.truncf %wide : f64 to f32
  memref.store %same, %m[%c4] : memref<5xf32>
  gpu.return
}
