// The patterns of `cf`.

// == merge_blocks
  cf.br ^next(%a, %a, %b : i32, i32, i32)
^next(%x: i32, %u: i32, %v: i32):
  %y = arith.subi %u, %v : i32

// == not merge_blocks
  cf.br ^loop(%c0, %a, %b : i32, i32, i32)
^loop(%i: i32, %x: i32, %y: i32):
  %j = arith.addi %i, %c1 : i32
  %more = arith.cmpi slt, %i, %n : i32
  cf.cond_br %more, ^loop(%j, %y, %x : i32, i32, i32), ^out
^out:

// == bypass_block
  cf.cond_br %p, ^swap(%a, %b : i32, i32), ^twice(%b : i32)
^twice(%t: i32):
  cf.br ^swap(%t, %t : i32, i32)
^swap(%u: i32, %v: i32):
  cf.br ^out(%v, %u : i32, i32)
^out(%x: i32, %y: i32):

// == bypass_block
  cf.br ^loop(%c0, %a, %b : i32, i32, i32)
^loop(%i: i32, %x: i32, %y: i32):
  %j = arith.addi %i, %c1 : i32
  %more = arith.cmpi slt, %i, %n : i32
  cf.cond_br %more, ^latch(%y : i32), ^out
^latch(%t: i32):
  cf.br ^loop(%j, %t, %x : i32, i32, i32)
^out:

// == not bypass_block
  log.add %log, %a : none, i32
  cf.cond_br %p, ^keep(%a : i32), ^keep(%b : i32)
^keep(%x: i32):
  cf.br ^out
^out:
  %y = arith.addi %x, %x : i32

// == branch_to_one_block
  cf.cond_br %p, ^out(%a, %a : i32, i32), ^out(%a, %b : i32, i32)
^out(%x: i32, %y: i32):

// == avoid_unreachable
  %x = arith.addi %a, %b : i32
  %y = arith.addi %a, %a : i32
  cf.cond_br %p, ^never, ^out
^never:
  ub.unreachable
^out:

// == lead_away_from_unreachable
  cf.cond_br %p, ^on, ^never
^on:
  cf.cond_br %q, ^never, ^out(%a, %a : i32, i32)
^never:
  ub.unreachable
^out(%x: i32, %y: i32):

// == branch_knows_condition
  cf.cond_br %p, ^yes, ^no
^yes:
  log.add %log, %p, %p : none, i1, i1
  cf.cond_br %p, ^out(%a, %a : i32, i32), ^out(%b, %a : i32, i32)
^no:
  log.add %log, %p : none, i1
  cf.br ^out(%b, %b : i32, i32)
^out(%x: i32, %y: i32):
  log.add %log, %p : none, i1

// == not branch_knows_condition
  cf.cond_br %p, ^out(%a, %a : i32, i32), ^out(%b, %a : i32, i32)
^out(%x: i32, %y: i32):
  log.add %log, %p : none, i1

// == switch_on_constant
  cf.switch %c2 : i32, [default: ^out(%a, %b : i32, i32), 2: ^out(%b, %b : i32, i32), 2: ^out(%a, %a : i32, i32)]
^out(%x: i32, %y: i32):

// == switch_after_switch
  cf.switch %n : i32, [default: ^other, 1: ^one, -1: ^out(%n, %n : i32, i32)]
^one:
  cf.switch %n : i32, [default: ^out(%a, %b : i32, i32), 0: ^out(%b, %a : i32, i32), 1: ^out(%a, %a : i32, i32)]
^other:
  cf.switch %n : i32, [default: ^out(%b, %b : i32, i32), 1: ^out(%c0, %a : i32, i32), 2: ^out(%c1, %a : i32, i32)]
^out(%x: i32, %y: i32):

// == not switch_after_switch
  cf.switch %n : i32, [default: ^out(%a, %a : i32, i32), 1: ^low, 2: ^low]
^low:
  cf.switch %n : i32, [default: ^out(%a, %b : i32, i32), 1: ^out(%b, %a : i32, i32)]
^out(%x: i32, %y: i32):

// == cases_like_default
  cf.switch %n : i32, [
    default: ^out(%a, %a : i32, i32),
    0: ^out(%a, %a : i32, i32),
    0: ^out(%b, %b : i32, i32),
    1: ^out(%a, %b : i32, i32)
  ]
^out(%x: i32, %y: i32):
