// RUN: spirula-opt %s --allow-unregistered-dialect --symbol-dce | FileCheck %s --implicit-check-not=dead

// CHECK: func.func private @called
// CHECK: func.func private @named
// CHECK: func.func @public
// CHECK: func.func private @reached
func.func private @dead_cycle() { call @dead_too() : () -> ()  return }
func.func private @dead_too() { call @dead_cycle() : () -> ()  return }
func.func private @called()
func.func private @named()
func.func @public() {
  call @called() : () -> ()
  "other.op"() {list = [{to = @named}, @inner::@reached]} : () -> ()
  return
}
module @inner {
  func.func private @reached()
  func.func private @dead_inside()
}

// A symbol that only a type names is used.
// CHECK: spirv.SpecConstant @length
// CHECK: spirv.GlobalVariable @used
spirv.module Logical GLSL450 {
  spirv.SpecConstant @length = 4 : i32
  spirv.SpecConstant @dead_constant = 4 : i32
  spirv.GlobalVariable @used : !spirv.ptr<!spirv.array<@length x f32>, Workgroup>
  spirv.GlobalVariable @dead_variable : !spirv.ptr<f32, Workgroup>
  spirv.func @dead_function() "None" { spirv.Return }
  spirv.func @main() "None" { spirv.Return }
  spirv.EntryPoint "GLCompute" @main, @used
}
