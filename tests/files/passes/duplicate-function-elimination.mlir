// RUN: spirula-opt %s --duplicate-function-elimination --allow-unregistered-dialect | FileCheck %s

// CHECK:       func.func @sum
// CHECK-NOT:   @swapped_sum
// CHECK:       func.func @difference
// CHECK:       func.func @swapped_difference
// CHECK:       func.func @marked_sum
// CHECK:       func.func @listed_sum
// CHECK:       func.func private @declared(
// CHECK:       func.func private @also_declared(
// CHECK-LABEL: func.func @user
// CHECK-NEXT:    constant @sum :
// CHECK-NEXT:    call @sum(
func.func @sum(%a: i32, %b: i32) -> i32 {
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @swapped_sum(%a: i32, %b: i32) -> i32 {
  %r = arith.addi %b, %a : i32
  return %r : i32
}
func.func @difference(%a: i32, %b: i32) -> i32 {
  %r = arith.subi %a, %b : i32
  return %r : i32
}
func.func @swapped_difference(%a: i32, %b: i32) -> i32 {
  %r = arith.subi %b, %a : i32
  return %r : i32
}
func.func @marked_sum(%a: i32, %b: i32) -> i32 attributes {my.kernel} {
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @listed_sum(%a: i32, %b: i32) -> i32 {
  %r = arith.addi %a, %b : i32
  return %r : i32
}
"my.entry_point"() {function = @listed_sum} : () -> ()
func.func private @declared(i32)
func.func private @also_declared(i32)
func.func @user(%x: i32) -> (i32, (i32, i32) -> i32) {
  %f = func.constant @swapped_sum : (i32, i32) -> i32
  %r = call @swapped_sum(%x, %x) : (i32, i32) -> i32
  return %r, %f : i32, (i32, i32) -> i32
}

// CHECK:     func.func @first
// CHECK-NOT: @first_again
// CHECK:     func.func @second
func.func @first(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^end(%a : i32), ^end(%b : i32)
^end(%r: i32):
  return %r : i32
}
func.func @first_again(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^end(%a : i32), ^end(%b : i32)
^end(%r: i32):
  return %r : i32
}
func.func @second(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^end(%b : i32), ^end(%a : i32)
^end(%r: i32):
  return %r : i32
}
