// RUN: spirula-opt %s --opencl-lower-functions --split-input-file --verify-diagnostics | FileCheck %s

!pair = !spirv.ptr<!spirv.struct<(i32, i32)>, Function>
!bytes = !spirv.ptr<i8, CrossWorkgroup>
!ints = !spirv.ptr<i32, CrossWorkgroup>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  // CHECK-NOT: @dead_twin
  spirv.func @dead_twin() "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "dead_twin", linkage_type = <Export>>} {
    spirv.Return
  }
  // CHECK:      spirv.func @helper(%[[PAIR:.*]]: !spirv.ptr<{{.*}}>) "None" {
  // CHECK-NEXT:   %[[COPY:.*]] = spirv.Variable
  // CHECK:        spirv.CopyMemorySized %[[COPY]], %[[PAIR]]
  // CHECK-NEXT:   spirv.Load "Function" %[[COPY]]
  spirv.func @helper(%p: !pair {spirv.func_param_attr = #spirv.function_parameter_attribute<ByVal>}) "DontInline"
      attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "helper", linkage_type = <Export>>} {
    %both = spirv.Load "Function" %p : !spirv.struct<(i32, i32)>
    spirv.Return
  }
  // CHECK:      spirv.func @k
  // CHECK-NEXT:   %[[SLOT:.*]] = spirv.Variable
  // CHECK-NOT:    Lifetime
  // CHECK:        %[[HELD:.*]] = spirv.Load "Function" %[[SLOT]]
  // CHECK-NEXT:   spirv.Bitcast %[[HELD]]
  spirv.func @k(%out: !bytes) "None" {
    %slot = spirv.Variable : !spirv.ptr<!bytes, Function>
    %pair = spirv.Variable : !pair
    "spirv.LifetimeStart"(%pair) {size = 0 : i32} : (!pair) -> ()
    spirv.Store "Function" %slot, %out : !bytes
    %cast = spirv.Bitcast %slot : !spirv.ptr<!bytes, Function> to !spirv.ptr<!ints, Function>
    %ints = spirv.Load "Function" %cast : !ints
    spirv.FunctionCall @helper(%pair) : (!pair) -> ()
    spirv.Return
  }
}

// -----

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @even() "None" {
    spirv.FunctionCall @odd() : () -> ()
    spirv.Return
  }
  spirv.func @odd() "None" {
    // expected-error @+1 {{in kernel `k`: 'spirv.FunctionCall' op calls `even` recursively}}
    spirv.FunctionCall @even() : () -> ()
    spirv.Return
  }
  spirv.func @k() "None" {
    spirv.FunctionCall @even() : () -> ()
    spirv.Return
  }
}

// -----

// expected-error @+1 {{has no `Kernel` entry point}}
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
}

// -----

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  // expected-error @+1 {{uses the type 'si32', which OpenCL lacks}}
  spirv.func @k(%p: !spirv.ptr<!spirv.struct<(f32, !spirv.array<2 x vector<2xsi32>>)>, CrossWorkgroup>) "None" {
    spirv.Return
  }
}

// -----

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.func @k(%x: f32) "None" {
    // expected-error @+1 {{uses the type 'f8E5M2', which OpenCL lacks}}
    %0 = spirv.FConvert %x : f32 to f8E5M2
    spirv.Return
  }
}

// -----

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  // expected-error @+1 {{uses the type 'vector<4000000000xf32>', which OpenCL lacks}}
  spirv.func @k(%x: vector<4000000000xf32>) "None" {
    spirv.Return
  }
}

// -----

spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  spirv.EntryPoint "Kernel" @k
  // expected-error @+1 {{names no `Kernel` entry point}}
  spirv.ExecutionMode @other "LocalSize", 8, 1, 1
  spirv.func @other() "None" {
    spirv.Return
  }
  spirv.func @k() "None" {
    spirv.Return
  }
}

// -----

spirv.module Physical32 OpenCL {
  spirv.EntryPoint "Kernel" @k
  spirv.func @k() "None" {
    spirv.Return
  }
  spirv.GlobalVariable @cell : !spirv.ptr<f32, Private>
  // expected-error @below {{must be in a function}}
  %0 = spirv.mlir.addressof @cell : !spirv.ptr<f32, Private>
}

// -----

spirv.module Physical32 OpenCL {
  spirv.EntryPoint "Kernel" @k
  // expected-error @+1 {{is not of the `Kernel` model}}
  spirv.EntryPoint "GLCompute" @shader
  spirv.func @shader() "None" {
    spirv.Return
  }
  spirv.func @k() "None" {
    spirv.Return
  }
}
