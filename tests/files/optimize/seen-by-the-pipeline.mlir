// Variables that no instruction uses stay if the pipeline can see them.
// RUN: spirula-opt %s -O | FileCheck %s

// CHECK:      spirv.EntryPoint "Fragment" @main, @per_sample{{$}}
// CHECK:      spirv.GlobalVariable @per_sample
// CHECK-NEXT: spirv.func
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, SampleRateShading], []> {
  spirv.EntryPoint "Fragment" @main, @per_sample, @plain
  spirv.ExecutionMode @main "OriginUpperLeft"
  spirv.GlobalVariable @per_sample {location = 0 : i32} : !spirv.ptr<!spirv.struct<A, (f32, f32 [Sample]), Block>, Input>
  spirv.GlobalVariable @plain {location = 2 : i32} : !spirv.ptr<!spirv.struct<B, (f32, f32), Block>, Input>
  spirv.func @main() "None" {
    spirv.Return
  }
}

// CHECK:      spirv.GlobalVariable @payload
// CHECK-NEXT: spirv.GlobalVariable @data
// CHECK-NEXT: spirv.func
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [RayTracingNV], [SPV_NV_ray_tracing]> {
  spirv.EntryPoint "RayGenerationKHR" @main
  spirv.GlobalVariable @payload {location = 1 : i32} : !spirv.ptr<vector<4xf32>, RayPayloadKHR>
  spirv.GlobalVariable @data {location = 2 : i32} : !spirv.ptr<vector<4xf32>, CallableDataKHR>
  spirv.GlobalVariable @unused : !spirv.ptr<f32, Private>
  spirv.func @main() "None" {
    %record = spirv.Constant 0 : i32
    %location = spirv.Constant 2 : i32
    spirv.ExecuteCallableNV %record, %location : i32, i32
    spirv.Return
  }
}
