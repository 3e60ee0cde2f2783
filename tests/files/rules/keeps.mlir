// A def with `keeps` gives a value of its first argument's type, as the proofs of its callers assume.
// RUN: spirula-opt %s --rules %S/Inputs/keeps.rules --run=other_type --args=-1 | FileCheck %s --check-prefix=TYPE
// RUN: spirula-opt %s --rules %S/Inputs/keeps.rules --run=number --args=5 | FileCheck %s --check-prefix=NUMBER

// TYPE: 255
func.func @other_type(%x: i8) -> i32 {
  %0 = arith.extui %x : i8 to i16
  %1 = arith.extsi %0 : i16 to i32
  return %1 : i32
}

// NUMBER: 0xFFFFFFFF
func.func @number(%x: i32) -> f32 {
  %ones = arith.constant -1 : i32
  %0 = arith.ori %x, %ones : i32
  %1 = arith.bitcast %0 : i32 to f32
  return %1 : f32
}
