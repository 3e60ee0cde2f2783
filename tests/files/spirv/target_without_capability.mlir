// RUN: spirula-opt %s --spirv-update-vce --target-env=vulkan1.1,-Float64 | FileCheck %s
// RUN: not spirula-opt %s --spirv-update-vce --target-env=vulkan1.1,-Int64 2>&1 | FileCheck %s --check-prefix=LACKS
// RUN: not spirula-opt %s --target-env=vulkan1.1,Int64 2>&1 | FileCheck %s --check-prefix=NO-SIGN
// RUN: not spirula-opt %s --target-env=vulkan1.1,+Kernel 2>&1 | FileCheck %s --check-prefix=FOREIGN

// Capabilities after a target's name say what the device has or lacks.
// CHECK:   #spirv.vce<v1.0, [Shader, Int64], []>
// LACKS:   the capability Int64, which the target vulkan1.1,-Int64 lacks
// NO-SIGN: `Int64` is not `+` or `-` and the name of a capability
// FOREIGN: the target `vulkan1.1,+Kernel` cannot have the capability Kernel
spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    %0 = spirv.Constant 1 : i64
    %1 = spirv.IAdd %0, %0 : i64
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
