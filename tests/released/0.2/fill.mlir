!struct = !spirv.struct<(arg0.size1: i32 [0], arg0.stride0: i32 [4]), Block>
module {
  spirv.module @__spv__m Logical GLSL450 requires #spirv.vce<v1.4, [Shader, SignedZeroInfNanPreserve], []> {
    spirv.GlobalVariable @__builtin__LocalInvocationId__ built_in("LocalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
    spirv.GlobalVariable @fill_push_constants : !spirv.ptr<!struct, PushConstant>
    spirv.GlobalVariable @fill_arg_0 bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>
    spirv.GlobalVariable @fill_arg_1 bind(0, 1) {non_writable} : !spirv.ptr<!spirv.struct<(f32 [0]), Block>, StorageBuffer>
    spirv.func @fill() "None" {
      %cst1_i32 = spirv.Constant 1 : i32
      %cst0_i32 = spirv.Constant 0 : i32
      %fill_arg_0_addr = spirv.mlir.addressof @fill_arg_0 : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>
      %fill_arg_1_addr = spirv.mlir.addressof @fill_arg_1 : !spirv.ptr<!spirv.struct<(f32 [0]), Block>, StorageBuffer>
      %0 = spirv.AccessChain %fill_arg_1_addr[%cst0_i32] : !spirv.ptr<!spirv.struct<(f32 [0]), Block>, StorageBuffer>, i32 -> !spirv.ptr<f32, StorageBuffer>
      %1 = spirv.Load "StorageBuffer" %0 : f32
      %fill_push_constants_addr = spirv.mlir.addressof @fill_push_constants : !spirv.ptr<!struct, PushConstant>
      %2 = spirv.AccessChain %fill_push_constants_addr[%cst1_i32] : !spirv.ptr<!struct, PushConstant>, i32 -> !spirv.ptr<i32, PushConstant>
      %3 = spirv.Load "PushConstant" %2 : i32
      %__builtin__LocalInvocationId___addr = spirv.mlir.addressof @__builtin__LocalInvocationId__ : !spirv.ptr<vector<3xi32>, Input>
      %4 = spirv.Load "Input" %__builtin__LocalInvocationId___addr : vector<3xi32>
      %5 = spirv.CompositeExtract %4[0 : i32] : vector<3xi32>
      %6 = spirv.IAdd %3, %5 : i32
      %7 = spirv.AccessChain %fill_arg_0_addr[%cst0_i32, %6] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
      spirv.Store "StorageBuffer" %7, %1 : f32
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @fill, @__builtin__LocalInvocationId__
    spirv.ExecutionMode @fill "LocalSize", 64, 1, 1
    spirv.ExecutionMode @fill "SignedZeroInfNanPreserve", 32
  }
}

