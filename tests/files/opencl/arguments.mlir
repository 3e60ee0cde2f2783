// RUN: spirula-opt %s --opencl-lower-arguments | FileCheck %s
// RUN: spirula-opt %s --opencl-lower-arguments="max-push-constant-size=16 reflection=false" | FileCheck %s --check-prefix=SMALL
// RUN: spirula-opt %s --opencl-to-vulkan --emit=layout | FileCheck %s --check-prefix=LAYOUT

// CHECK: spirv.module Physical32 GLSL450
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses, Linkage], []> {
  // CHECK: spirv.EntryPoint "GLCompute" @open
  // CHECK: spirv.ExecutionMode @open "LocalSizeId", @workgroup_size_x, @workgroup_size_y, @workgroup_size_z
  // CHECK-NOT: ContractionOff
  spirv.EntryPoint "Kernel" @open
  spirv.EntryPoint "Kernel" @fixed
  spirv.ExecutionMode @open "ContractionOff"
  spirv.ExecutionMode @fixed "LocalSize", 8, 4, 1
  // CHECK: spirv.GlobalVariable @open.out bind(0, 0) {{.*}} StorageBuffer>
  // CHECK: spirv.SpecConstant @local_length_0 spec_id(3) = 1
  // CHECK: spirv.GlobalVariable @open.arg2 {{.*}} Workgroup>
  // CHECK: spirv.GlobalVariable @open.arg4 bind(0, 1)
  // CHECK: spirv.GlobalVariable @open.values : !spirv.ptr<!spirv.array<32 x i8>, PushConstant>
  // SMALL: spirv.GlobalVariable @open.values bind(0, 2) {{.*}} Uniform>
  // CHECK: spirv.func @open()
  spirv.func @open(%a: i8, %out: !spirv.ptr<i8, CrossWorkgroup> {spirv.name = "out"},
                   %tile: !spirv.ptr<i8, Workgroup> {spirv.alignment = 16 : i32}, %b: vector<3xf32>,
                   %in: !spirv.ptr<f32, UniformConstant>) "None" {
    spirv.Return
  }
  spirv.func @fixed() "None" {
    spirv.Return
  }
  // CHECK: @[[OPEN:_[0-9]+]] "NonSemantic.ClspvReflection.5" 1(@open, "open", 5)
  // CHECK: 11(@[[OPEN]], 2, 3, 16)
  // CHECK: 7(@[[OPEN]], 0, 0, 1)
  // CHECK: 7(@[[OPEN]], 3, 16, 16)
  // CHECK: 12(0, 1, 2)
  // CHECK: 24(@{{.*}}, 8, 4, 1)
  // SMALL-NOT: Reflection
}

// LAYOUT:      "kernels": [
// LAYOUT:      "name": "open",
// LAYOUT-NEXT: "workgroup_size_spec_ids": [
// LAYOUT:      "kind": "push_constant",
// LAYOUT:      "name": "out",
// LAYOUT-NEXT: "kind": "storage_buffer",
// LAYOUT-NEXT: "ordinal": 1,
// LAYOUT-NEXT: "set": 0,
// LAYOUT-NEXT: "binding": 0
// LAYOUT:      "kind": "local",
// LAYOUT-NEXT: "ordinal": 2,
// LAYOUT-NEXT: "spec_id": 3,
// LAYOUT-NEXT: "element_size": 16
// LAYOUT:      "name": "fixed",
// LAYOUT-NEXT: "required_workgroup_size": [
