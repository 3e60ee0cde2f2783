// RUN: spirula-opt %s --spirv-dead-globals | FileCheck %s --implicit-check-not=unused --implicit-check-not=scratch
// RUN: spirula-opt %s -O | FileCheck %s --implicit-check-not=unused --implicit-check-not=scratch
// RUN: spirula-opt %s -O=keep-interface | FileCheck %s --check-prefix=KEEP --implicit-check-not=scratch

// CHECK: spirv.EntryPoint "Fragment" @main, @output, @sample{{$}}

// KEEP: spirv.SpecConstant @unused_constant
// KEEP: spirv.GlobalVariable @unused_buffer bind(0, 1)
// KEEP: spirv.EntryPoint "Fragment" @main, @unused_input, @output, @sample{{$}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.SpecConstant @unused_constant spec_id(0) = 1 : i32
  spirv.GlobalVariable @unused_buffer bind(0, 1) : !spirv.ptr<!spirv.struct<(i32 [0]), Block>, Uniform>
  spirv.GlobalVariable @unused_input {location = 0 : i32} : !spirv.ptr<f32, Input>
  spirv.GlobalVariable @output {location = 0 : i32} : !spirv.ptr<f32, Output>
  spirv.GlobalVariable @sample built_in("SampleId") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @scratch : !spirv.ptr<i32, Private>
  spirv.func @scratch_function() "None" { spirv.Return }
  spirv.func @main() "None" { spirv.Return }
  spirv.EntryPoint "Fragment" @main, @unused_input, @output, @sample
}
