// RUN: spirula-opt %s --legalize-hlsl | FileCheck %s
// RUN: spirula-opt %s -O --before-hlsl-legalization | FileCheck %s
// RUN: not spirula-opt %s -O

// As DXC does, this passes groupshared memory for a Function pointer, and keeps the address of a buffer in a variable.
// CHECK-NOT: spirv.Variable
// CHECK:     %[[AT:.*]] = spirv.AccessChain {{.*}} -> !spirv.ptr<i32, Workgroup>
// CHECK:     spirv.Load "Workgroup" %[[AT]]
// CHECK-NOT: spirv.Variable
// CHECK:     spirv.Store "Uniform"
!buffer = !spirv.ptr<!spirv.struct<Data, (i32 [0]), BufferBlock>, Uniform>
!pair = !spirv.array<2 x i32>
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @data bind(0, 0) : !buffer
  spirv.GlobalVariable @cache : !spirv.ptr<!pair, Workgroup>
  spirv.func @first(%pair: !spirv.ptr<!pair, Function>) -> i32 "DontInline" {
    %zero = spirv.Constant 0 : i32
    %at = spirv.AccessChain %pair[%zero] : !spirv.ptr<!pair, Function>, i32 -> !spirv.ptr<i32, Function>
    %value = spirv.Load "Function" %at : i32
    spirv.ReturnValue %value : i32
  }
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %alias = spirv.Variable : !spirv.ptr<!buffer, Function>
    %data = spirv.mlir.addressof @data : !buffer
    spirv.Store "Function" %alias, %data : !buffer
    %cache = spirv.mlir.addressof @cache : !spirv.ptr<!pair, Workgroup>
    %value = spirv.FunctionCall @first(%cache) : (!spirv.ptr<!pair, Workgroup>) -> i32
    %same = spirv.Load "Function" %alias : !buffer
    %to = spirv.AccessChain %same[%zero] : !buffer, i32 -> !spirv.ptr<i32, Uniform>
    spirv.Store "Uniform" %to, %value : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
