// The patterns of `scf.for`, `scf.parallel` and `scf.while`.

// == known_trips
  %x, %t = scf.for %i = %n to %n step %c1 iter_args(%u = %a, %v = %a) -> (i32, i32) : i32 {
    scf.yield %b, %b : i32, i32
  }
  %y = scf.for %i = %c2 to %c1 step %c1 iter_args(%u = %t) -> i32 : i32 {
    scf.yield %b : i32
  }

// == known_trips
  %end = arith.addi %n, %c2 overflow<nsw> : i32
  %x, %y = scf.for %i = %n to %end step %c2 iter_args(%u = %a, %v = %a) -> (i32, i32) : i32 {
    %t = arith.addi %u, %i : i32
    scf.yield %v, %t : i32, i32
  }

// == known_trips
  %x, %y = scf.for %i = %c0 to %c2 step %c1 iter_args(%u = %a, %v = %a) -> (i32, i32) : i32 {
    log.add %log, %u : none, i32
    scf.yield %b, %u : i32, i32
  }

// == not known_trips
  // Without `nsw` the sum may wrap, and then the loop does not run.
  %max = arith.constant 2147483647 : i32
  %start = arith.addi %max, %n : i32
  %end = arith.addi %start, %c1 : i32
  %x, %y = scf.for %i = %start to %end step %c1 iter_args(%u = %a, %v = %a) -> (i32, i32) : i32 {
    scf.yield %b, %i : i32, i32
  }

// == not known_trips
  // Read as unsigned, this bound gives two trips, and the last step wraps.
  %end = arith.constant -100 : i32
  %far = arith.constant -2147483648 : i32
  %x, %y = scf.for unsigned %i = %c0 to %end step %far iter_args(%u = %a, %v = %a) -> (i32, i32) : i32 {
    %t = arith.addi %u, %c1 : i32
    scf.yield %t, %i : i32, i32
  }

// == passed_values
  %x, %y, %z = scf.for %i = %c0 to %n step %c1 iter_args(%u = %a, %v = %a, %w = %b) -> (i32, i32, i32) : i32 {
    log.add %log, %u, %v : none, i32, i32
    scf.yield %v, %u, %w : i32, i32, i32
  }

// == passed_values
  %x, %y, %z = scf.for %i = %c0 to %n step %c1 iter_args(%u = %a, %v = %a, %w = %b) -> (i32, i32, i32) : i32 {
    %t = arith.addi %v, %w : i32
    scf.yield %t, %t, %t : i32, i32, i32
  }
  log.add %log, %z : none, i32

// == not passed_values
  // With no trips, the results are the initial values and not the yielded one.
  %x, %y = scf.for %i = %c0 to %n step %c1 iter_args(%u = %a, %v = %n) -> (i32, i32) : i32 {
    scf.yield %b, %b : i32, i32
  }

// == not passed_values
  // An unused result still feeds a used one, a trip later.
  %x, %y, %z = scf.for %i = %c0 to %n step %c1 iter_args(%u = %a, %v = %a, %w = %b) -> (i32, i32, i32) : i32 {
    scf.yield %v, %w, %i : i32, i32, i32
  }

// == passed_values
  %r, %x, %y, %z = scf.while (%i = %c0, %u = %a, %v = %a, %w = %b) : (i32, i32, i32, i32) -> (i32, i32, i32, i32) {
    %more = arith.cmpi slt, %i, %n : i32
    scf.condition(%more) %i, %v, %i, %u : i32, i32, i32, i32
  } do {
  ^bb0(%i: i32, %u: i32, %k: i32, %v: i32):
    log.add %log, %u, %k : none, i32, i32
    %j = arith.addi %i, %c1 : i32
    scf.yield %j, %u, %v, %j : i32, i32, i32, i32
  }

// == known_parallel_trips
  %x, %y = scf.parallel (%i, %j) = (%i0, %i2) to (%count, %i2) step (%i1, %i1) init (%a, %a) -> (i32, i32) {
    scf.reduce(%b, %b : i32, i32) {
    ^bb0(%l: i32, %r: i32):
      scf.reduce.return %r : i32
    }, {
    ^bb0(%l: i32, %r: i32):
      scf.reduce.return %r : i32
    }
  }

// == known_parallel_trips
  %t = scf.parallel (%i, %j) = (%i1, %i0) to (%i2, %count) step (%i2, %i1) init (%a) -> i32 {
    log.add %log, %i, %j : none, index, index
    scf.reduce(%b : i32) {
    ^bb0(%l: i32, %r: i32):
      %s = arith.addi %l, %r : i32
      scf.reduce.return %s : i32
    }
  }
  %x, %y = scf.parallel (%i) = (%i1) to (%i2) step (%i1) init (%t, %t) -> (i32, i32) {
    %k = arith.index_cast %i : index to i32
    scf.reduce(%k, %k : i32, i32) {
    ^bb0(%l: i32, %r: i32):
      %s = arith.subi %l, %r : i32
      scf.reduce.return %s : i32
    }, {
    ^bb0(%l: i32, %r: i32):
      scf.reduce.return %r : i32
    }
  }

// == nested_parallels
  %x = arith.addi %a, %b : i32
  %y = arith.addi %a, %a : i32
  scf.parallel (%i) = (%i0) to (%count) step (%i1) {
    scf.parallel (%j, %k) = (%i1, %i0) to (%count, %count) step (%i1, %i2) {
      log.add %log, %i, %j, %k : none, index, index, index
    }
  }

// == not nested_parallels
  %x = arith.addi %a, %b : i32
  %y = arith.addi %a, %a : i32
  scf.parallel (%i) = (%i0) to (%count) step (%i1) {
    scf.parallel (%j) = (%i0) to (%i) step (%i1) {
      log.add %log, %i, %j : none, index, index
    }
  }

// == while_false
  %x, %y = scf.while (%u = %a, %v = %a) : (i32, i32) -> (i32, i32) {
    %t = arith.addi %u, %b : i32
    log.add %log, %t : none, i32
    scf.condition(%false) %t, %v : i32, i32
  } do {
  ^bb0(%u: i32, %v: i32):
    log.add %log, %u : none, i32
    scf.yield %v, %u : i32, i32
  }

// == while_knows_condition
  %x, %y, %last, %again = scf.while (%i = %c0) : (i32) -> (i32, i32, i1, i1) {
    %more = arith.cmpi slt, %i, %n : i32
    scf.condition(%more) %i, %i, %more, %more : i32, i32, i1, i1
  } do {
  ^bb0(%i: i32, %k: i32, %s: i1, %t: i1):
    log.add %log, %s, %t : none, i1, i1
    %j = arith.addi %k, %c1 : i32
    scf.yield %j : i32
  }
  log.add %log, %last : none, i1

// == while_knows_comparison
  %x, %y = scf.while (%i = %c0) : (i32) -> (i32, i32) {
    %more = arith.cmpi slt, %i, %n : i32
    scf.condition(%more) %i, %i : i32, i32
  } do {
  ^bb0(%i: i32, %k: i32):
    %same = arith.cmpi slt, %k, %n : i32
    %opposite = arith.cmpi sge, %i, %n : i32
    %mirrored = arith.cmpi slt, %n, %i : i32
    %other = arith.cmpi slt, %i, %k : i32
    log.add %log, %same, %opposite, %mirrored, %other : none, i1, i1, i1, i1
    %j = arith.addi %i, %c1 : i32
    scf.yield %j : i32
  }

// == move_if_into_body
  %x, %y, %z = scf.while (%i = %c0) : (i32) -> (i32, i32, i32) {
    %more = arith.cmpi slt, %i, %n : i32
    %twice = arith.addi %i, %i : i32
    %t, %u = scf.if %more -> (i32, i32) {
      log.add %log, %twice, %i : none, i32, i32
      %j = arith.addi %i, %c1 : i32
      scf.yield %j, %twice : i32, i32
    } else {
      scf.yield %twice, %a : i32, i32
    }
    scf.condition(%more) %t, %u, %t : i32, i32, i32
  } do {
  ^bb0(%j: i32, %u: i32, %k: i32):
    log.add %log, %u, %k : none, i32, i32
    scf.yield %j : i32
  }
  log.add %log, %z : none, i32
