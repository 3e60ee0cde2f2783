// The patterns of `scf.if`, `scf.index_switch` and `scf.execute_region`.

// == if_on_constant
  scf.if %false {
    log.add %log, %n : none, i32
  }
  %x, %y = scf.if %true -> (i32, i32) {
    log.add %log, %a : none, i32
    scf.yield %a, %a : i32, i32
  } else {
    scf.yield %b, %a : i32, i32
  }

// == idle_else
  %x = arith.addi %a, %b : i32
  %y = arith.addi %a, %a : i32
  scf.if %p {
    log.add %log, %a : none, i32
  } else {
  }

// == if_knows_condition
  %x, %y = scf.if %p -> (i32, i32) {
    %t = arith.select %p, %a, %b : i32
    scf.yield %t, %t : i32, i32
  } else {
    scf.for %i = %c0 to %n step %c1 : i32 {
      log.add %log, %p, %p : none, i1, i1
    }
    scf.yield %b, %a : i32, i32
  }
  log.add %log, %p : none, i1

// == if_to_select
  %x, %y, %z = scf.if %p -> (i32, i32, i32) {
    %t = arith.divsi %a, %n : i32
    scf.yield %a, %t, %a : i32, i32, i32
  } else {
    scf.yield %b, %a, %a : i32, i32, i32
  }
  log.add %log, %z : none, i32

// == if_on_negation
  %not = arith.xori %p, %true : i1
  %x, %y = scf.if %not -> (i32, i32) {
    log.add %log, %a : none, i32
    scf.yield %a, %a : i32, i32
  } else {
    scf.yield %b, %a : i32, i32
  }

// == adjacent_ifs
  %not = arith.xori %p, %true : i1
  %x, %t = scf.if %p -> (i32, i32) {
    %u = arith.muli %a, %b : i32
    scf.yield %u, %u : i32, i32
  } else {
    log.add %log, %b : none, i32
    scf.yield %b, %a : i32, i32
  }
  scf.if %not {
    log.add %log, %t, %x : none, i32, i32
  }
  %y = scf.if %p -> i32 {
    scf.yield %t : i32
  } else {
    %u = arith.subi %t, %x : i32
    scf.yield %u : i32
  }

// == nested_ifs
  %x, %y = scf.if %p -> (i32, i32) {
    %u, %v = scf.if %q -> (i32, i32) {
      log.add %log, %n : none, i32
      scf.yield %b, %n : i32, i32
    } else {
      scf.yield %a, %a : i32, i32
    }
    scf.yield %v, %v : i32, i32
  } else {
    scf.yield %a, %a : i32, i32
  }

// == nested_ifs
  // The outer test keeps a poison condition from being branched on.
  %c32 = arith.constant 32 : i32
  %fits = arith.cmpi ult, %b, %c32 : i32
  %x = arith.addi %a, %b : i32
  %y = arith.addi %a, %a : i32
  %shifted = arith.shli %a, %b : i32
  %big = arith.cmpi sgt, %shifted, %n : i32
  scf.if %fits {
    scf.if %big {
      log.add %log, %shifted : none, i32
    }
  }

// == not nested_ifs
  %x, %y = scf.if %p -> (i32, i32) {
    %u, %v = scf.if %q -> (i32, i32) {
      scf.yield %n, %n : i32, i32
    } else {
      scf.yield %a, %b : i32, i32
    }
    scf.yield %v, %u : i32, i32
  } else {
    scf.yield %a, %b : i32, i32
  }

// == index_switch_on_constant
  %x, %y = scf.index_switch %i2 -> i32, i32
  case 1 {
    scf.yield %a, %b : i32, i32
  }
  case 2 {
    log.add %log, %n : none, i32
    scf.yield %b, %b : i32, i32
  }
  default {
    scf.yield %b, %a : i32, i32
  }

// == passed_values
  %x, %y, %same, %unused = scf.index_switch %count -> i32, i32, i32, i32
  case -1 {
    scf.yield %a, %a, %n, %b : i32, i32, i32, i32
  }
  case 4294967296 {
    scf.yield %c0, %c0, %n, %b : i32, i32, i32, i32
  }
  default {
    %t = arith.addi %a, %b : i32
    scf.yield %t, %t, %n, %t : i32, i32, i32, i32
  }
  log.add %log, %same : none, i32

// == inline_region
  %x, %y = scf.execute_region -> (i32, i32) {
    log.add %log, %n : none, i32
    scf.yield %b, %a : i32, i32
  }

// == inline_region[blocks]
  %t = scf.execute_region -> i32 {
    scf.yield %a : i32
  }
  %x, %y = scf.execute_region -> (i32, i32) {
    cf.cond_br %p, ^early, ^loop(%c0 : i32)
  ^early:
    scf.yield %t, %t : i32, i32
  ^loop(%i: i32):
    log.add %log, %i : none, i32
    %j = arith.addi %i, %c1 : i32
    %more = arith.cmpi slt, %i, %n : i32
    cf.cond_br %more, ^loop(%j : i32), ^late
  ^late:
    scf.yield %j, %b : i32, i32
  }

// == not inline_region
  %x, %y = scf.if %p -> (i32, i32) {
    %t = scf.execute_region -> i32 {
      cf.cond_br %q, ^one, ^other
    ^one:
      scf.yield %a : i32
    ^other:
      scf.yield %b : i32
    }
    scf.yield %t, %t : i32, i32
  } else {
    scf.yield %b, %a : i32, i32
  }
