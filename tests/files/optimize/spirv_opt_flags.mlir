// RUN: spirula-opt %s --strip-nonsemantic | FileCheck %s --check-prefix=STRIP
// RUN: spirula-opt %s --trim-capabilities | FileCheck %s --check-prefix=TRIM
// RUN: spirula-opt %s --fold-spec-const-op-composite | FileCheck %s --check-prefix=FOLD
// RUN: spirula-opt %s --switch-descriptorset=2:5 | FileCheck %s --check-prefix=SET
// RUN: spirula-opt %s --remove-unused-interface-variables --emit=spvasm | FileCheck %s --check-prefix=LISTED

// STRIP:     #spirv.vce<v1.3, [Shader, Float64], []>
// STRIP-NOT: {{user_semantic|NonSemantic}}
// STRIP:     spirv.EntryPoint
// TRIM:      #spirv.vce<v1.3, [Shader], [
// FOLD:      spirv.SpecConstant @count
// FOLD:      spirv.GlobalConstant @five = 5 : i32
// FOLD:      spirv.SpecConstantOp @more
// SET:       @sampler bind(5, 1)
// LISTED:    OpEntryPoint Vertex %main "main" %used{{$}}
spirv.module Logical GLSL450
    requires #spirv.vce<v1.3, [Shader, Float64], [SPV_GOOGLE_hlsl_functionality1, SPV_KHR_non_semantic_info]> {
  spirv.GlobalVariable @used {location = 0 : i32, user_semantic = "WEIGHT"} : !spirv.ptr<f32, Input>
  spirv.GlobalVariable @unused {location = 1 : i32} : !spirv.ptr<f32, Input>
  spirv.GlobalVariable @sampler bind(2, 1) : !spirv.ptr<!spirv.sampler, UniformConstant>
  spirv.SpecConstant @count spec_id(0) = 1 : i32
  spirv.SpecConstantOp @five = IAdd(2, 3) : i32
  spirv.SpecConstantOp @more = IAdd(@count, @five) : i32
  spirv.func @main() "None" {
    %at = spirv.mlir.addressof @used : !spirv.ptr<f32, Input>
    %weight = spirv.Load "Input" %at : f32
    spirv.ExtInst "NonSemantic.DebugPrintf" 1("%f", %weight) : (f32) -> ()
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @used, @unused
}
