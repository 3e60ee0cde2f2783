// Carried values that trade places, and a narrow counter, signed and unsigned.
// i32: 253 3 200 0 0 0 0 => 253 3 200 8 13 66 0
gpu.func @main(%w: memref<7xi32>) kernel {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %step = arith.constant 1 : i8
  %stride = arith.constant 3 : i8
  %words = vector.load %w[%c0] : memref<7xi32>, vector<3xi32>
  %bytes = arith.trunci %words : vector<3xi32> to vector<3xi8>
  %minus3, %three, %big = vector.to_elements %bytes : vector<3xi8>
  %fib:2 = scf.for %i = %minus3 to %three step %step iter_args(%a = %zero, %b = %one) -> (i32, i32) : i8 {
    %sum = arith.addi %a, %b : i32
    scf.yield %b, %sum : i32, i32
  }
  %trips = scf.for unsigned %i = %three to %big step %stride iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  %none = scf.for %i = %three to %big step %stride iter_args(%n = %zero) -> i32 : i8 {
    scf.yield %one : i32
  }
  %all = vector.from_elements %fib#0, %fib#1, %trips, %none : vector<4xi32>
  vector.store %all, %w[%c3] : memref<7xi32>, vector<4xi32>
  gpu.return
}
// -----
// A while loop whose regions carry different types.
// i32: 1 6 27 => 0 8 111
// threads: 3, 1, 1
gpu.func @main(%w: memref<3xi32>) kernel {
  %t = gpu.thread_id x
  %start = memref.load %w[%t] : memref<3xi32>
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %r:3 = scf.while (%n = %start, %steps = %c0) : (i32, index) -> (index, i1, i32) {
    %odd = arith.trunci %n : i32 to i1
    %more = arith.cmpi ne, %n, %one : i32
    scf.condition(%more) %steps, %odd, %n : index, i1, i32
  } do {
  ^bb0(%steps: index, %odd: i1, %n: i32):
    %next = scf.if %odd -> i32 {
      %triple = arith.muli %n, %three : i32
      %up = arith.addi %triple, %one : i32
      scf.yield %up : i32
    } else {
      %half = arith.shrui %n, %one : i32
      scf.yield %half : i32
    }
    %counted = arith.addi %steps, %c1 : index
    scf.yield %next, %counted : i32, index
  }
  %result = arith.index_cast %r#0 : index to i32
  memref.store %result, %w[%t] : memref<3xi32>
  gpu.return
}
// -----
// scf.parallel with two reductions.
// i32: 1..13 0 0 => 1..13 152 12
gpu.func @main(%w: memref<14xi32>) kernel {
  %hundred = arith.constant 100 : i32
  %zero = arith.constant 0 : i32
  %r:2 = scf.parallel (%i, %j) = (%c0, %c0) to (%c3, %c4) step (%c2, %c1) init (%hundred, %zero) -> (i32, i32) {
    %row = arith.muli %i, %c4 : index
    %at = arith.addi %row, %j : index
    %v = memref.load %w[%at] : memref<14xi32>
    scf.reduce(%v, %v : i32, i32) {
    ^bb0(%a: i32, %b: i32):
      %c = arith.addi %a, %b : i32
      scf.reduce.return %c : i32
    }, {
    ^bb0(%a: i32, %b: i32):
      %c = arith.maxsi %a, %b : i32
      scf.reduce.return %c : i32
    }
  }
  %both = vector.from_elements %r#0, %r#1 : vector<2xi32>
  %end = arith.constant 12 : index
  vector.store %both, %w[%end] : memref<14xi32>, vector<2xi32>
  gpu.return
}
// -----
// A switch with negative cases, and one that no 32-bit index reaches.
// i32: -2 0 1 7 => 20 0 0 70
// threads: 4, 1, 1
gpu.func @main(%w: memref<4xi32>) kernel {
  %t = gpu.thread_id x
  %v = memref.load %w[%t] : memref<4xi32>
  %key = arith.index_cast %v : i32 to index
  %r = scf.index_switch %key -> i32
  case -2 {
    %n = arith.constant 20 : i32
    scf.yield %n : i32
  }
  case 4294967297 {
    %n = arith.constant 99 : i32
    scf.yield %n : i32
  }
  case 7 {
    %n = arith.constant 70 : i32
    scf.yield %n : i32
  }
  default {
    %n = arith.constant 0 : i32
    scf.yield %n : i32
  }
  memref.store %r, %w[%t] : memref<4xi32>
  gpu.return
}
// -----
// cf.switch on a narrow flag, with several edges to one block.
// i32: 255 511 1 257 2 => 10 10 20 20 30
// threads: 5, 1, 1
gpu.func @main(%w: memref<5xi32>) kernel {
  %t = gpu.thread_id x
  %v = memref.load %w[%t] : memref<5xi32>
  %flag = arith.trunci %v : i32 to i8
  %a = arith.constant 10 : i16
  %b = arith.constant 20 : i16
  %c = arith.constant 30 : i16
  cf.switch %flag : i8, [default: ^end(%c : i16), -1: ^end(%a : i16), 1: ^end(%b : i16)]
^end(%r: i16):
  %wide = arith.extui %r : i16 to i32
  memref.store %wide, %w[%t] : memref<5xi32>
  gpu.return
}
// -----
// A loop with two entries, in a region inside an scf.for.
// i32: 0 1 => 33 34
// threads: 2, 1, 1
gpu.func @main(%w: memref<2xi32>) kernel {
  %t = gpu.thread_id x
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %v = memref.load %w[%t] : memref<2xi32>
  %late = arith.trunci %v : i32 to i1
  %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%total = %v) -> i32 {
    %part = scf.execute_region -> i32 {
      cf.cond_br %late, ^b(%one : i32), ^a(%one : i32)
    ^a(%x: i32):
      %y = arith.addi %x, %one : i32
      cf.br ^b(%y : i32)
    ^b(%z: i32):
      %done = arith.cmpi sgt, %z, %ten : i32
      cf.cond_br %done, ^out, ^a(%z : i32)
    ^out:
      scf.yield %z : i32
    }
    %next = arith.addi %total, %part : i32
    scf.yield %next : i32
  }
  memref.store %sum, %w[%t] : memref<2xi32>
  gpu.return
}
// -----
// An invocation stops at an assertion that fails.
// i32: 9 1 9 3 => 3 1 3 3
// threads: 4, 1, 1
func.func private @check(%ok: i1) {
  cf.assert %ok, "out of range"
  return
}
gpu.func @main(%w: memref<4xi32>) kernel {
  %t = gpu.thread_id x
  scf.for %i = %c0 to %c9 step %c1 {
    %v = memref.load %w[%t] : memref<4xi32>
    %three = arith.constant 3 : i32
    %ok = arith.cmpi sgt, %v, %three : i32
    func.call @check(%ok) : (i1) -> ()
    %less = arith.subi %v, %three : i32
    memref.store %less, %w[%t] : memref<4xi32>
  }
  gpu.return
}
// -----
// A branch that is never taken ends in ub.unreachable.
// i32: 1 => 2
gpu.func @main(%w: memref<i32>) kernel {
  %v = memref.load %w[] : memref<i32>
  %odd = arith.trunci %v : i32 to i1
  %junk = ub.poison : vector<5xi32>
  cf.cond_br %odd, ^go(%junk : vector<5xi32>), ^never
^never:
  ub.unreachable
^go(%lanes: vector<5xi32>):
  %set = vector.insert %v, %lanes[4] : i32 into vector<5xi32>
  %back = vector.extract %set[4] : i32 from vector<5xi32>
  %twice = arith.addi %back, %v : i32
  memref.store %twice, %w[] : memref<i32>
  gpu.return
}
// -----
// A helper that never returns, and a block that nothing reaches, whose values define one another.
// i32: 5 => 10
func.func private @never() -> i32 {
  ub.unreachable
}
gpu.func @main(%w: memref<i32>) kernel {
  %v = memref.load %w[] : memref<i32>
  %odd = arith.trunci %v : i32 to i1
  %r = scf.if %odd -> i32 {
    %twice = arith.addi %v, %v : i32
    scf.yield %twice : i32
  } else {
    %none = func.call @never() : () -> i32
    scf.yield %none : i32
  }
  memref.store %r, %w[] : memref<i32>
  gpu.return
^dead(%m: memref<i32>):
  %x = arith.index_cast %y : i32 to index
  %y = arith.index_cast %x : index to i32
  memref.store %y, %m[] : memref<i32>
  gpu.return
}
// -----
// Counters whose last step would pass the end of their type.
// i32: 127 250 2147483647 0 0 0 0 => 127 250 2147483647 2 3 2 2
gpu.func @main(%w: memref<7xi32>) kernel {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %large = arith.constant 1073741824 : i32
  %first = arith.constant 0 : i8
  %hundred = arith.constant 100 : i8
  %far = arith.constant 2147483647 : index
  %stride = arith.constant 1073741824 : index
  %words = vector.load %w[%c0] : memref<7xi32>, vector<2xi32>
  %bytes = arith.trunci %words : vector<2xi32> to vector<2xi8>
  %signed, %unsigned = vector.to_elements %bytes : vector<2xi8>
  %wide = memref.load %w[%c2] : memref<7xi32>
  %a = scf.for %i = %first to %signed step %hundred iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  %b = scf.for unsigned %i = %first to %unsigned step %hundred iter_args(%n = %zero) -> i32 : i8 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  %c = scf.for %i = %zero to %wide step %large iter_args(%n = %zero) -> i32 : i32 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  %d = scf.for %i = %c0 to %far step %stride iter_args(%n = %zero) -> i32 {
    %next = arith.addi %n, %one : i32
    scf.yield %next : i32
  }
  %all = vector.from_elements %a, %b, %c, %d : vector<4xi32>
  vector.store %all, %w[%c3] : memref<7xi32>, vector<4xi32>
  gpu.return
}
// -----
// The first of two cases with one value counts.
// i32: 5 => 1
gpu.func @main(%w: memref<index>) kernel {
  %0 = memref.load %w[] : memref<index>
  %flag = arith.index_cast %0 : index to i32
  cf.switch %flag : i32, [default: ^end(%c0 : index), 5: ^end(%c1 : index), 6: ^end(%c2 : index), 5: ^other]
^other:
  cf.br ^end(%c3 : index)
^end(%r: index):
  memref.store %r, %w[] : memref<index>
  gpu.return
}
// -----
// Calls that take their own results, where nothing reaches them.
// i32: 0 => 4
func.func @same(%x: index) -> index {
  return %x : index
^unreached:
  %0 = call @other(%0) : (index) -> index
  return %0 : index
}
func.func @other(%x: index) -> index {
  return %x : index
}
gpu.func @main(%w: memref<index>) kernel {
  %0 = func.call @same(%c4) : (index) -> index
  memref.store %0, %w[] : memref<index>
  gpu.return
^unreached:
  %1 = func.call @other(%1) : (index) -> index
  gpu.return
}
