// RUN: spirula-opt %s --spirv-set-spec-constants=values=0:-5,1:0.5,9:1 | FileCheck %s --check-prefix=SET
// RUN: spirula-opt %s --spirv-set-spec-constants='values=0:7 freeze' --spirv-algebra | FileCheck %s --check-prefix=SOME
// RUN: spirula-opt %s --spirv-freeze-spec-constants | FileCheck %s --check-prefix=ALL --implicit-check-not=SpecConstant
// RUN: not spirula-opt %s --spirv-set-spec-constants=values=0:0.5 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: spirula-opt %s --set-spec-const-default-value='0:010 1:0x1.8p+1' | FileCheck %s --check-prefix=C

// Numbers are spelled as in assembly.
// C: spirv.SpecConstant @count spec_id(0) = 8 : i32
// C: spirv.SpecConstant @scale spec_id(1) = 3.000000e+00 : f32

// SET: spirv.SpecConstant @count spec_id(0) = -5 : i32
// SET: spirv.SpecConstant @scale spec_id(1) = 5.000000e-01 : f32

// SOME: spirv.SpecConstant @scale
// SOME: spirv.Constant dense<7> : vector<2xi32>

// ALL: spirv.GlobalConstant @pair = dense<2> : vector<2xi32>

// BAD: cannot be set to `0.5`, which is no value of type i32
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.SpecConstant @count spec_id(0) = 2 : i32
  spirv.SpecConstant @scale spec_id(1) = 1.0 : f32
  spirv.SpecConstantComposite @pair (@count, @count) : vector<2xi32>
  spirv.func @read() -> vector<2xi32> "None" {
    %0 = spirv.mlir.referenceof @pair : vector<2xi32>
    spirv.ReturnValue %0 : vector<2xi32>
  }
}
