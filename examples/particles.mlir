// Copies a particle from a uniform buffer into a storage buffer. No type here has a layout yet.
!particle = !spirv.struct<Particle, (vector<3xf32>, !spirv.array<2 x f32>)>
!spawn = !spirv.ptr<!spirv.struct<Spawn, (i32, !particle)>, Uniform>
!pool = !spirv.ptr<!spirv.struct<Pool, (!spirv.rtarray<!particle>)>, StorageBuffer>

spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader], []> {
  spirv.GlobalVariable @spawn bind(0, 0) : !spawn
  spirv.GlobalVariable @pool bind(0, 1) : !pool
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %spawn = spirv.mlir.addressof @spawn : !spawn
    %pool = spirv.mlir.addressof @pool : !pool
    %index_at = spirv.AccessChain %spawn[%zero] : !spawn, i32 -> !spirv.ptr<i32, Uniform>
    %index = spirv.Load "Uniform" %index_at : i32
    %from = spirv.AccessChain %spawn[%one] : !spawn, i32 -> !spirv.ptr<!particle, Uniform>
    %to = spirv.AccessChain %pool[%zero, %index] : !pool, i32, i32 -> !spirv.ptr<!particle, StorageBuffer>
    %particle = spirv.Load "Uniform" %from : !particle
    spirv.Store "StorageBuffer" %to, %particle : !particle
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @spawn, @pool
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
