// RUN: toy-opt %s --lower-toy --verify-diagnostics
// RUN: not toy-opt %s --lower-toy 2>&1 | FileCheck %s

// CHECK: `floor` refused it: {{.*}}fits(bits)
func.func @too_fine(%x: !toy.fixed<40>) -> i32 {
  // expected-error @+1 {{failed to legalize operation 'toy.floor'}}
  %result = toy.floor %x : !toy.fixed<40>
  return %result : i32
}
