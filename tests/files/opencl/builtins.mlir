// RUN: spirula-opt %s --opencl-lower-builtins --split-input-file --verify-diagnostics | FileCheck %s
// RUN: spirula-opt %s --opencl-lower-builtins=native-math --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --check-prefix=NATIVE

!bytes = !spirv.ptr<i8, CrossWorkgroup>
!size = !spirv.ptr<vector<3xi64>, Input>
spirv.module Physical64 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.ExecutionMode @k "ContractionOff"
  spirv.GlobalVariable @size built_in("GlobalSize") : !size
  spirv.func @_Z10atomic_minPU3AS1Vii(!bytes, i32) -> i32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "signed", linkage_type = <Import>>}
  spirv.func @_Z10atomic_minPU3AS1Vjj(!bytes, i32) -> i32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "unsigned", linkage_type = <Import>>}
  // CHECK-LABEL: spirv.func @k
  spirv.func @k(%p: !bytes, %n: i32, %x: f32) "None" {
    // CHECK:      addressof @vulkan.NumWorkgroups
    // CHECK:      addressof @vulkan.WorkgroupSize
    // CHECK:      %[[SIZE:.*]] = spirv.IMul
    // CHECK-NEXT: spirv.UConvert %[[SIZE]] : vector<3xi32> to vector<3xi64>
    %at = spirv.mlir.addressof @size : !size
    %size = spirv.Load "Input" %at : vector<3xi64>
    // CHECK: spirv.AtomicSMin <Device>
    // CHECK: spirv.AtomicUMin <Device>
    %a = spirv.FunctionCall @_Z10atomic_minPU3AS1Vii(%p, %n) : (!bytes, i32) -> i32
    %b = spirv.FunctionCall @_Z10atomic_minPU3AS1Vjj(%p, %n) : (!bytes, i32) -> i32
    // CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory>
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <SequentiallyConsistent|CrossWorkgroupMemory>
    // CHECK-NEXT: spirv.FAdd %arg2, %arg2 {no_contraction}
    // NATIVE:     spirv.FAdd %arg2, %arg2 : f32
    %sum = spirv.FAdd %x, %x : f32
    // CHECK:      spirv.IsNan
    // CHECK:      spirv.Select
    %max = spirv.CL.fmax %x, %sum : f32
    // CHECK-NOT: spirv.SRem
    // CHECK:     spirv.UMod
    %rest = spirv.SRem %a, %b : i32
    // Some drivers saturate whether asked to or not, so that running this proves little.
    // CHECK-DAG: spirv.Constant 1.280000e+02 : f32
    // CHECK-DAG: spirv.Constant 127 : i8
    %byte = "spirv.ConvertFToS"(%x) {saturated_conversion} : (f32) -> i8
    // CHECK-NOT: spirv.GL.Sin
    // NATIVE:    spirv.GL.Sin
    %sine = spirv.CL.sin %x : f32
    spirv.Return
  }
  // CHECK:      "SignedZeroInfNanPreserve", 32
  // NATIVE-NOT: SignedZeroInfNanPreserve
}

// -----

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @_Z9elsewherev() "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "_Z9elsewherev", linkage_type = <Import>>}
  spirv.func @k() "None" {
    // expected-error @+1 {{in kernel `k`: 'spirv.FunctionCall' op calls `elsewhere`, which is neither defined nor}}
    spirv.FunctionCall @_Z9elsewherev() : () -> ()
    spirv.Return
  }
}

// -----

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @k(%format: !spirv.ptr<i8, UniformConstant>) "None" {
    // expected-error @+1 {{in kernel `k`: 'spirv.CL.printf' op needs `--opencl-lower-printf` first}}
    %count = "spirv.CL.printf"(%format) : (!spirv.ptr<i8, UniformConstant>) -> i32
    spirv.Return
  }
}

// -----

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @_Z10atomic_minPU3AS1Vii(!spirv.ptr<i8, CrossWorkgroup>, vector<4xi8>) -> vector<4xi8> "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "atomic_min", linkage_type = <Import>>}
  spirv.func @k(%p: !spirv.ptr<i8, CrossWorkgroup>, %x: vector<4xi8>) "None" {
    // expected-error @+1 {{calls `atomic_min`, which is neither defined nor}}
    %0 = spirv.FunctionCall @_Z10atomic_minPU3AS1Vii(%p, %x)
      : (!spirv.ptr<i8, CrossWorkgroup>, vector<4xi8>) -> vector<4xi8>
    spirv.Return
  }
}

// -----

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @k(%x: f16, %at: i32, %p: !spirv.ptr<f16, CrossWorkgroup>) "None" {
    // expected-error @+1 {{has operands of types that OpenCL does not define it for}}
    "spirv.CL.vstore_half"(%x, %at, %p) : (f16, i32, !spirv.ptr<f16, CrossWorkgroup>) -> ()
    spirv.Return
  }
}
