// RUN: spirula-opt %s --spirv-legalize-types | spirula-opt | FileCheck %s
// RUN: spirula-opt %s --spirv-legalize-types --run converts --args 1065353216 | FileCheck %s --check-prefix=VALUE

!pair = !spirv.struct<(f32, i32)>

spirv.module Physical64 OpenCL {
  // The argument is the bits of 1.0. Each op below takes or gives it at the other type, and the sum is 4.0.
  // CHECK-LABEL: spirv.func @converts
  // VALUE: 4.0
  spirv.func @converts(%bits: i32) -> f32 "None" {
    %true = spirv.Constant true
    %chosen = "spirv.Select"(%true, %bits, %bits) : (i1, i32, i32) -> f32
    %pair = "spirv.CompositeConstruct"(%bits, %chosen) : (i32, f32) -> !pair
    %again = "spirv.CompositeInsert"(%bits, %pair) {indices = [0 : i32]} : (i32, !pair) -> !pair
    %first = "spirv.CompositeExtract"(%again) {indices = [0 : i32]} : (!pair) -> f32
    %second = "spirv.CompositeExtract"(%again) {indices = [1 : i32]} : (!pair) -> f32
    %returned = spirv.FunctionCall @same(%second) : (f32) -> f32
    %merged = "spirv.mlir.selection"() ({
      spirv.BranchConditional %true, ^arm, ^end(%bits : i32)
    ^arm:
      spirv.Branch ^end(%first : f32)
    ^end(%passed: i32):
      "spirv.mlir.merge"(%passed) : (i32) -> ()
    }) {selection_control = #spirv.selection_control<None>} : () -> f32
    %a = spirv.FAdd %first, %second : f32
    %b = spirv.FAdd %returned, %merged : f32
    %sum = spirv.FAdd %a, %b : f32
    spirv.ReturnValue %sum : f32
  }
  spirv.func @same(%x: i32) -> i32 "None" {
    spirv.ReturnValue %x : i32
  }

  // CHECK-LABEL: spirv.func @steps
  // CHECK: spirv.InBoundsPtrAccessChain {{.*}} -> !spirv.ptr<f32, CrossWorkgroup>
  spirv.func @steps(%p: !spirv.ptr<f32, CrossWorkgroup>, %i: i32) "None" {
    %q = "spirv.InBoundsPtrAccessChain"(%p, %i) : (!spirv.ptr<f32, CrossWorkgroup>, i32) -> !spirv.ptr<i32, Function>
    spirv.Return
  }
}
