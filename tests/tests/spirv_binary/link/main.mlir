!size = !spirv.struct<Size, (i32, i32)>
!data = !spirv.ptr<!spirv.struct<Data, (i32 [0]), Block>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.GlobalVariable @data bind(0, 0) : !data
  spirv.GlobalVariable @margin {linkage_attributes = #spirv.linkage_attributes<linkage_name = "margin", linkage_type = <Import>>} : !spirv.ptr<i32, Private>
  spirv.func @area(%size: !size) -> i32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "area", linkage_type = <Import>>}
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %hundred = spirv.Constant 100 : i32
    %margin = spirv.mlir.addressof @margin : !spirv.ptr<i32, Private>
    spirv.Store "Private" %margin, %hundred : i32
    %data = spirv.mlir.addressof @data : !data
    %at = spirv.AccessChain %data[%zero] : !data, i32 -> !spirv.ptr<i32, StorageBuffer>
    %side = spirv.Load "StorageBuffer" %at : i32
    %size = spirv.CompositeConstruct %side, %side : (i32, i32) -> !size
    %area = spirv.FunctionCall @area(%size) : (!size) -> i32
    spirv.Store "StorageBuffer" %at, %area : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
