// RUN: spirula-opt %s --opencl-to-vulkan=printf-buffer-size=64 --emit=layout | FileCheck %s
// A `double` that was promoted from a `float` is printed as that, and three shorts take two words.

// CHECK:      "uses_printf": true
// CHECK:      "printf_strings":
// CHECK:      "text": "%f%v3hd"
// CHECK-NEXT: "argument_sizes": {{\[[[:space:]]*4,[[:space:]]*8}}
// CHECK:      "printf_buffer":
// CHECK:      "size": 64
!text = !spirv.array<8 x i8>
spirv.module Physical32 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses], []> {
  spirv.EntryPoint "Kernel" @k
  spirv.GlobalVariable @format initializer(#spirv.constant<[37 : i8, 102 : i8, 37 : i8, 118 : i8, 51 : i8, 104 : i8, 100 : i8, 0 : i8] : !text>) : !spirv.ptr<!text, UniformConstant>
  spirv.func @k(%x: f32, %shorts: vector<3xi16>) "None" {
    %format = spirv.mlir.addressof @format : !spirv.ptr<!text, UniformConstant>
    %promoted = spirv.FConvert %x : f32 to f64
    %status = "spirv.CL.printf"(%format, %promoted, %shorts) : (!spirv.ptr<!text, UniformConstant>, f64, vector<3xi16>) -> i32
    spirv.Return
  }
}
