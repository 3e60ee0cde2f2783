!extent = !spirv.struct<Extent, (i32, i32)>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.GlobalVariable @margin {linkage_attributes = #spirv.linkage_attributes<linkage_name = "margin", linkage_type = <Export>>} : !spirv.ptr<i32, Private>
  spirv.func @area(%extent: !extent) -> i32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "area", linkage_type = <Export>>} {
    %width = spirv.CompositeExtract %extent[0 : i32] : !extent
    %height = spirv.CompositeExtract %extent[1 : i32] : !extent
    %area = spirv.IMul %width, %height : i32
    %at = spirv.mlir.addressof @margin : !spirv.ptr<i32, Private>
    %margin = spirv.Load "Private" %at : i32
    %sum = spirv.IAdd %area, %margin : i32
    spirv.ReturnValue %sum : i32
  }
}
