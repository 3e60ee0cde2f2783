// RUN: spirula-opt %s --spirv-freeze-spec-constants | FileCheck %s
// An operation on operands that it does not take has no value, and stays.

// CHECK: spirv.GlobalConstant @right = 5 : i32
// CHECK: spirv.SpecConstantOp @wrong
spirv.module Logical GLSL450 {
  spirv.SpecConstant @n spec_id(1) = 4 : i32
  spirv.SpecConstantOp @right = IAdd(@n, 1 : i32) : i32
  spirv.SpecConstantOp @wrong = IAdd(@n, 1 : i64) : i32
}
