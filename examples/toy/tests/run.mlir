// RUN: toy-opt %s --lower-toy --run scale --args 7,2,1000 | FileCheck %s

// 7 / 2 * 1000 keeps the half that integers would lose.
// CHECK: 3500
func.func @scale(%a: i32, %b: i32, %c: i32) -> i32 {
  %x = toy.from_int %a : !toy.fixed<8>
  %y = toy.from_int %b : !toy.fixed<8>
  %z = toy.from_int %c : !toy.fixed<8>
  %ratio = toy.div %x, %y : !toy.fixed<8>
  %scaled = toy.mul %ratio, %z : !toy.fixed<8>
  %result = toy.floor %scaled : !toy.fixed<8>
  return %result : i32
}
