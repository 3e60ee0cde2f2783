// RUN: toy-opt %s --lower-toy | FileCheck %s --implicit-check-not=toy

// CHECK:      func.func @twice(%[[X:.*]]: i32) -> i32
// CHECK-NEXT:   %[[SUM:.*]] = arith.addi %[[X]], %[[X]] : i32
// CHECK-NEXT:   return %[[SUM]] : i32
func.func @twice(%x: !toy.fixed<8>) -> !toy.fixed<8> {
  %sum = toy.add %x, %x : !toy.fixed<8>
  return %sum : !toy.fixed<8>
}

// CHECK: func.func @maybe_twice
// CHECK:   call @twice(%{{.*}}) : (i32) -> i32
// CHECK: ^bb1(%{{.*}}: i32):
func.func @maybe_twice(%x: !toy.fixed<8>, %choice: i1) -> !toy.fixed<8> {
  %twice = call @twice(%x) : (!toy.fixed<8>) -> !toy.fixed<8>
  cf.cond_br %choice, ^end(%twice : !toy.fixed<8>), ^end(%x : !toy.fixed<8>)
^end(%result: !toy.fixed<8>):
  return %result : !toy.fixed<8>
}
