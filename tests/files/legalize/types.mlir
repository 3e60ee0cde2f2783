// RUN: spirula-opt %s --spirv-legalize-types | spirula-opt | FileCheck %s

!plain = !spirv.struct<(i1, !spirv.array<2 x f32>)>
!value = !spirv.struct<(i32, !spirv.array<2 x f32>)>
!stored = !spirv.struct<(i32 [0], !spirv.array<2 x f32, stride=4> [4])>

// CHECK-LABEL: @from_1_4
spirv.module @from_1_4 Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.GlobalVariable @buffer : !spirv.ptr<!stored, StorageBuffer>
  spirv.func @pass(%v: !stored) -> !value "None" {
    // CHECK: %[[R:.*]] = spirv.CopyLogical %arg0
    // CHECK-NEXT: spirv.ReturnValue %[[R]]
    spirv.ReturnValue %v : !stored
  }
  spirv.func @f() "None" {
    // A pointer takes its type from its variable.
    // CHECK: spirv.AccessChain {{.*}} -> !spirv.ptr<!spirv.array<2 x f32, stride=4>, StorageBuffer>
    %p = spirv.mlir.addressof @buffer : !spirv.ptr<!value, StorageBuffer>
    %one = spirv.Constant 1 : i32
    %q = spirv.AccessChain %p[%one] : !spirv.ptr<!value, StorageBuffer>, i32 -> !spirv.ptr<!spirv.array<2 x f32>, StorageBuffer>
    // CHECK-NEXT: %[[LOADED:.*]] = spirv.Load
    // CHECK-NEXT: %[[VALUE:.*]] = spirv.CopyLogical %[[LOADED]]
    // CHECK-NEXT: %[[ARG:.*]] = spirv.CopyLogical %[[VALUE]]
    // CHECK-NEXT: %[[CALL:.*]] = spirv.FunctionCall @pass(%[[ARG]])
    // CHECK-NEXT: %[[STORED:.*]] = spirv.CopyLogical %[[CALL]]
    // CHECK-NEXT: spirv.Store "StorageBuffer" %buffer_addr, %[[STORED]]
    %0 = spirv.Load "StorageBuffer" %p : !value
    %1 = spirv.FunctionCall @pass(%0) : (!value) -> !value
    spirv.Store "StorageBuffer" %p, %1 : !value
    spirv.Return
  }
}

// CHECK-LABEL: @before_1_4
spirv.module @before_1_4 Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.func @members(%p: !spirv.ptr<!stored, StorageBuffer>, %q: !spirv.ptr<!plain, Function>) "None" {
    // CHECK: %[[WHOLE:.*]] = spirv.Load "Function" %arg1 ["Volatile"]
    // CHECK: %[[FLAG:.*]] = spirv.CompositeExtract %[[WHOLE]][0 : i32]
    // CHECK: %[[WORD:.*]] = spirv.Select %[[FLAG]], %cst1_i32, %cst0_i32
    // CHECK: %[[ARRAY:.*]] = spirv.CompositeConstruct {{.*}} -> !spirv.array<2 x f32, stride=4>
    // CHECK: %[[COPY:.*]] = spirv.CompositeConstruct %[[WORD]], %[[ARRAY]]
    // CHECK: spirv.Store "StorageBuffer" %arg0, %[[COPY]] ["Volatile"]
    spirv.CopyMemory "StorageBuffer" %p, "Function" %q ["Volatile"] : (!spirv.ptr<!stored, StorageBuffer>, !spirv.ptr<!plain, Function>) -> ()
    spirv.Return
  }
  spirv.func @numbers(%p: !spirv.ptr<i32, Function>, %q: !spirv.ptr<!stored, StorageBuffer>) "None" {
    // CHECK: %[[BITS:.*]] = spirv.Load "Function" %arg0 : i32
    // CHECK: spirv.Bitcast %[[BITS]] : i32 to f32
    %0 = spirv.Load "Function" %p : (!spirv.ptr<i32, Function>) -> f32
    // CHECK: %[[FIRST:.*]] = spirv.AccessChain %arg1[%cst0_i32]
    // CHECK: spirv.Load "StorageBuffer" %[[FIRST]] : i32
    %1 = spirv.Load "StorageBuffer" %q : (!spirv.ptr<!stored, StorageBuffer>) -> i32
    spirv.Return
  }
}

// CHECK-LABEL: @physical
spirv.module @physical Physical64 OpenCL {
  spirv.func @f(%p: !spirv.ptr<i8, CrossWorkgroup>, %v: f32) "None" {
    // CHECK: %[[CAST:.*]] = spirv.Bitcast %arg0 : !spirv.ptr<i8, CrossWorkgroup> to !spirv.ptr<f32, CrossWorkgroup>
    // CHECK: spirv.Store "CrossWorkgroup" %[[CAST]], %arg1 : f32
    spirv.Store "CrossWorkgroup" %p, %v : (!spirv.ptr<i8, CrossWorkgroup>, f32) -> ()
    spirv.Return
  }
}

// An odd integer keeps the size that it has in memory; any other takes 32 bits.
// CHECK-LABEL: @odd
spirv.module @odd Physical64 OpenCL {
  // CHECK: spirv.SpecConstant @all = 7 : i32
  spirv.SpecConstant @all = -1 : i3
  // CHECK: !spirv.ptr<!spirv.struct<Node, (i16, !spirv.ptr<!spirv.struct<Node>, CrossWorkgroup>)>, CrossWorkgroup>
  spirv.GlobalVariable @list : !spirv.ptr<!spirv.struct<Node, (i12, !spirv.ptr<!spirv.struct<Node>, CrossWorkgroup>)>, CrossWorkgroup>
  // What is loaded or is a parameter may have any high bits. A call and a store keep them clear.
  // CHECK-LABEL: spirv.func @same(%arg0: i16) -> i16
  // CHECK:         spirv.BitwiseAnd %arg0, %cst4095_i16
  spirv.func @same(%x: i12) -> i12 "None" {
    "spirv.ReturnValue"(%x) : (i12) -> ()
  }
  // CHECK-LABEL: spirv.func @through_memory
  // CHECK:         %[[CLEAR:.*]] = spirv.BitwiseAnd
  // CHECK-NEXT:    %[[SAME:.*]] = spirv.FunctionCall @same(%[[CLEAR]])
  // CHECK-NEXT:    spirv.Store "CrossWorkgroup" %arg0, %[[SAME]] : i16
  spirv.func @through_memory(%p: !spirv.ptr<i12, CrossWorkgroup>) "None" {
    %x = "spirv.Load"(%p) : (!spirv.ptr<i12, CrossWorkgroup>) -> i12
    %y = "spirv.FunctionCall"(%x) {callee = @same} : (i12) -> i12
    "spirv.Store"(%p, %y) : (!spirv.ptr<i12, CrossWorkgroup>, i12) -> ()
    spirv.Return
  }
}
