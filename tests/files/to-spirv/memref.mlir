// RUN: spirula-opt %s --split-input-file --convert-memref-to-spirv | FileCheck %s
// RUN: spirula-opt %s --split-input-file --convert-func-to-spirv --convert-memref-to-spirv --convert-arith-to-spirv \
// RUN:   --reconcile-unrealized-casts | FileCheck %s --check-prefix=WHOLE

// WHOLE-NOT: unrealized_conversion_cast

// A view with constant offsets costs nothing.
// CHECK-LABEL: func.func @view(
// CHECK: %[[BUFFER:.*]] = builtin.unrealized_conversion_cast %{{.*}} to !spirv.ptr<!spirv.struct<(!spirv.array<32 x f32, stride=4> [0])>, StorageBuffer>
// CHECK: %[[AT:.*]] = spirv.Constant 19 : i32
// CHECK-NEXT: %[[SLOT:.*]] = spirv.AccessChain %[[BUFFER]][%{{.*}}, %[[AT]]]
// CHECK-NEXT: spirv.Load "StorageBuffer" %[[SLOT]] : f32
// WHOLE: spirv.func @view(
func.func @view(%m: memref<4x8xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %column = memref.subview %m[1, 3] [2, 1] [1, 1] : memref<4x8xf32> to memref<2xf32, strided<[8], offset: 11>>
  %v = memref.load %column[%c1] : memref<2xf32, strided<[8], offset: 11>>
  return %v : f32
}

// -----

// A byte shares its word with others, which other invocations may write.
// CHECK: spirv.GlobalVariable @[[SHARED:.*]] : !spirv.ptr<!spirv.struct<(!spirv.array<2 x i32>)>, Workgroup>
// CHECK-LABEL: func.func @packed(
// CHECK: spirv.mlir.addressof @[[SHARED]]
// CHECK: spirv.AtomicAnd <Workgroup> <None>
// CHECK-NEXT: spirv.AtomicOr <Workgroup> <None>
// WHOLE-NOT: unrealized_conversion_cast
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @packed(%v: i8, %i: index) {
    %m = memref.alloc() : memref<5xi8, #spirv.storage_class<Workgroup>>
    memref.store %v, %m[%i] : memref<5xi8, #spirv.storage_class<Workgroup>>
    return
  }
}
