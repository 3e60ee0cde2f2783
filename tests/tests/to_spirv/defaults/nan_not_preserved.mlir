// `x - x` is a NaN if `x` is infinite or a NaN.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Shader, SignedZeroInfNanPreserve], []>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @k(%m: memref<1xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      %c0 = arith.constant 0 : index
      %x = memref.load %m[%c0] : memref<1xf32>
      %d = arith.subf %x, %x : f32
      %is = math.isnan %d : f32
      %y = arith.uitofp %is : i1 to f32
      memref.store %y, %m[%c0] : memref<1xf32>
      gpu.return
    }
  }
}
