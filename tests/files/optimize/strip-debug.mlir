// RUN: spirula-opt %s --spirv-strip-debug --emit=spvasm | FileCheck %s --implicit-check-not=secret --implicit-check-not=OpName --implicit-check-not=OpSource

// CHECK: OpEntryPoint GLCompute %{{.*}} "main"
// CHECK: OpDecorate %{{.*}} Binding 1
!Data = !spirv.struct<secret_type, (secret_member: i32 [0]), Block>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.Source <GLSL>, 450
  spirv.GlobalVariable @secret_variable bind(0, 1) : !spirv.ptr<!Data, StorageBuffer>
  spirv.func @main() "None" {
    %p = spirv.mlir.addressof @secret_variable : !spirv.ptr<!Data, StorageBuffer>
    %0 = spirv.Load "StorageBuffer" %p {spirv.line = #spirv.line<"secret.comp", 1, 1>, spirv.name = "secret"} : !Data
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
