// RUN: spirula-opt %s --canonicalize --allow-unregistered-dialect | FileCheck %s --check-prefixes=CHECK,EQUAL
// RUN: spirula-opt %s --canonicalize=region-simplify=aggressive --allow-unregistered-dialect | FileCheck %s --check-prefixes=CHECK,SIMILAR

func.func private @use(i32)

// The second pair of blocks merges first, which makes the first pair equal.
// CHECK-LABEL: func.func @chains
// CHECK-NEXT:    %[[SUM:.*]] = arith.addi
// CHECK-NEXT:    call @use(%[[SUM]])
// CHECK-NEXT:    return
func.func @chains(%c: i1, %x: i32, %y: i32) {
  cf.cond_br %c, ^left, ^right
^left:
  %a = arith.addi %x, %y : i32
  cf.br ^left_end(%a : i32)
^right:
  %b = arith.addi %x, %y : i32
  cf.br ^right_end(%b : i32)
^left_end(%p: i32):
  call @use(%p) : (i32) -> ()
  return
^right_end(%q: i32):
  call @use(%q) : (i32) -> ()
  return
}

// CHECK-LABEL:  func.func @other_operands
// EQUAL-NEXT:     cf.cond_br
// SIMILAR-NEXT:   %[[CHOSEN:.*]] = arith.select %arg0, %arg1, %arg2
// SIMILAR-NEXT:   call @use(%[[CHOSEN]])
// SIMILAR-NEXT:   return %arg1
func.func @other_operands(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  call @use(%x) : (i32) -> ()
  return %x : i32
^right:
  call @use(%y) : (i32) -> ()
  return %x : i32
}

// An unknown branch can be sent elsewhere, but cannot be given arguments.
// CHECK-LABEL: func.func @unknown_branch
// CHECK-NEXT:    "my.jump"()[^bb1, ^bb1, ^bb2]
func.func @unknown_branch(%x: i32, %y: i32) -> i32 {
  "my.jump"()[^first, ^second, ^third] : () -> ()
^first:
  return %x : i32
^second:
  return %x : i32
^third:
  return %y : i32
}

// Merged, the two sides would reduce together.
// CHECK-LABEL: func.func @convergent
// CHECK:         gpu.subgroup_reduce
// CHECK:         gpu.subgroup_reduce
func.func @convergent(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  %a = gpu.subgroup_reduce add %x : (i32) -> i32
  return %a : i32
^right:
  %b = gpu.subgroup_reduce add %x : (i32) -> i32
  return %b : i32
}
