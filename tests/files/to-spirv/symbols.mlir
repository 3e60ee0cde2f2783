// RUN: spirula-opt %s --convert-memref-to-spirv --convert-scf-to-spirv --allow-unregistered-dialect \
// RUN:   --split-input-file --verify-diagnostics | FileCheck %s
// A symbol is converted only together with what names it.

// CHECK: memref.global "private" constant @table
// CHECK: memref.get_global @table
gpu.module @kernels {
  memref.global "private" constant @table : memref<i32> = dense<1>
  gpu.func @step(%out: memref<i32>) kernel {
    %0 = memref.get_global @table : memref<i32>
    memref.copy %0, %out : memref<i32> to memref<i32>
    gpu.return
  }
}

// -----

// CHECK: spirv.FunctionCall @sibling
"other.symbol_table"() ({
  func.func @sibling() {
    call @sibling() : () -> ()
    return
  }
}) : () -> ()

// -----

func.func @pointed_to() {
  // expected-error @+1 {{func.constant}}
  %f = constant @pointed_to : () -> ()
  return
}

// -----

// CHECK: DebugScope(@scope)
"other.symbol_table"() ({
  spirv.SpecConstant @scope = 1 : i32
  spirv.ExtInst "NonSemantic.Shader.DebugInfo.100" DebugScope(@scope)
}) : () -> ()
