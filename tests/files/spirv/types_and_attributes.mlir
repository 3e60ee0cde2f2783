// RUN: spirula-opt %s | FileCheck %s

// Types and attributes print as mlir-opt prints them.

// A literal struct sorts its decorations, and an identified one keeps their order.
// CHECK: @order(!spirv.struct<(f32 [0, ColMajor, MatrixStride=16]), Block, CPacked>, !spirv.struct<A, (f32 [0, MatrixStride=16, ColMajor]), CPacked, Block>)
func.func private @order(!spirv.struct<(f32 [0, MatrixStride=16, ColMajor]), CPacked, Block>, !spirv.struct<A, (f32 [0, MatrixStride=16, ColMajor]), CPacked, Block>)

// CHECK: @shapes(!spirv.struct<()>, !spirv.arm.tensor<*xi8>, !spirv.arm.tensor<?x?xi8>, !spirv.rtarray<f32, stride=4>, !spirv.array<2 x i1>)
func.func private @shapes(!spirv.struct<()>, !spirv.arm.tensor<*xi8>, !spirv.arm.tensor<?x?xi8>, !spirv.rtarray<f32, stride = 4>, !spirv.array<2xi1>)

// A cycle is one set of types wherever it is entered.
// CHECK: spirv.CompositeExtract %arg0[0 : i32] : !spirv.struct<X, (!spirv.ptr<!spirv.struct<Y, (!spirv.ptr<!spirv.struct<X>, Generic>)>, Generic>)>
func.func @cycle(%x: !spirv.struct<X, (!spirv.ptr<!spirv.struct<Y, (!spirv.ptr<!spirv.struct<X>, Generic>)>, Generic>)>) {
  %p = spirv.CompositeExtract %x[0 : i32] : !spirv.struct<X, (!spirv.ptr<!spirv.struct<Y, (!spirv.ptr<!spirv.struct<X>, Generic>)>, Generic>)>
  %y = spirv.Load "Generic" %p : !spirv.struct<Y, (!spirv.ptr<!spirv.struct<X, (!spirv.ptr<!spirv.struct<Y>, Generic>)>, Generic>)>
  return
}

// CHECK: a = #spirv.target_env<#spirv.vce<v1.0, [Shader], [SPV_KHR_8bit_storage]>, api=Vulkan, AMD:DiscreteGPU:12, #spirv.resource_limits<max_compute_workgroup_size = [1, 2, 3], min_subgroup_size = 4,
// CHECK-SAME: cooperative_matrix_properties_nv = [#spirv.coop_matrix_props_nv<m_size = 8, n_size = 8, k_size = 32, a_type = i8, b_type = i8, c_type = i32, result_type = i32, scope = <Subgroup>>]>>,
// CHECK-SAME: b = #spirv.target_env<#spirv.vce<v1.6, [], []>, #spirv.resource_limits<>>,
// CHECK-SAME: c = #spirv.entry_point_abi<workgroup_size = [1, 2, 3], subgroup_size = 3>,
// CHECK-SAME: d = #spirv.interface_var_abi<(0, 1), StorageBuffer>,
// CHECK-SAME: e = #spirv.linkage_attributes<linkage_name = "x", linkage_type = <Import>>,
// CHECK-SAME: f = #spirv.cache_control_load_intel<cache_level = 0, load_cache_control = Uncached>,
// CHECK-SAME: g = #spirv.fastmath_mode<NotNaN|NotInf>, h = #spirv.ext<SPV_KHR_8bit_storage>
func.func private @attributes() attributes {
  a = #spirv.target_env<#spirv.vce<v1.0, [Shader], [SPV_KHR_8bit_storage]>, api=Vulkan, AMD:DiscreteGPU:12, #spirv.resource_limits<
    subgroup_size = 32, min_subgroup_size = 4, max_compute_workgroup_size = [1, 2, 3],
    cooperative_matrix_properties_nv = [#spirv.coop_matrix_props_nv<m_size = 8, n_size = 8, k_size = 32, a_type = i8, b_type = i8, c_type = i32, result_type = i32, scope = <Subgroup>>]>>,
  b = #spirv.target_env<#spirv.vce<v1.6, [], []>, Unknown:CPU, #spirv.resource_limits<max_compute_workgroup_size = [128 : i32, 128 : i32, 64 : i32]>>,
  c = #spirv.entry_point_abi<subgroup_size = 3, workgroup_size = [1, 2, 3]>,
  d = #spirv.interface_var_abi<(0, 1), StorageBuffer>,
  e = #spirv.linkage_attributes<linkage_type = <Import>, linkage_name = "x">,
  f = #spirv.cache_control_load_intel<cache_level = 0, load_cache_control = Uncached>,
  g = #spirv.fastmath_mode<NotInf | NotNaN>, h = #spirv.ext<SPV_KHR_8bit_storage>}
