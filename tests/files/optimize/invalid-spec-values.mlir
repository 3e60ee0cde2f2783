// A value that makes the module invalid is an error.
// RUN: not spirula-opt %s --spirv-set-spec-constants='values=0:8 freeze' 2>&1 | FileCheck %s --check-prefix=OVERLAP
// RUN: not spirula-opt %s --spirv-set-spec-constants='values=0:0 freeze' 2>&1 | FileCheck %s --check-prefix=LENGTH
// RUN: not spirula-opt %s --spirv-set-spec-constants='values=0:-1 freeze' 2>&1 | FileCheck %s --check-prefix=LENGTH
// RUN: not spirula-opt %s --spirv-set-spec-constants='values=1:0 freeze' 2>&1 | FileCheck %s --check-prefix=GROUP
// RUN: spirula-opt %s --spirv-set-spec-constants='values=0:1,1:64 freeze' | FileCheck %s

// OVERLAP: error: {{.*}}overlap
// LENGTH: error: {{.*}}length
// GROUP: error: {{.*}}workgroup
// CHECK: spirv.GlobalConstant @N = 1 : si32
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.EntryPoint "GLCompute" @main
  spirv.SpecConstant @N spec_id(0) = 2 : si32
  spirv.GlobalVariable @buffer bind(0, 0)
    : !spirv.ptr<!spirv.struct<B, (a: !spirv.array<@N x i32, stride=4> [0], b: i32 [8]), Block>, StorageBuffer>
  spirv.SpecConstant @x spec_id(1) = 1 : i32
  spirv.SpecConstantComposite @size (@x, 1, 1) {built_in = "WorkgroupSize"} : vector<3xi32>
  spirv.func @main() "None" {
    spirv.Return
  }
}
