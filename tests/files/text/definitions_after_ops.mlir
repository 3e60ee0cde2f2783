// RUN: spirula-opt %s --split-input-file --mlir-print-debuginfo | FileCheck %s

// Resources and aliases may follow any top-level op, even one that could go on with a dictionary, a body or a type.

// CHECK: memref.global "private" constant @g : memref<1xi32> = dense_resource<w>
// CHECK: w: "0x0400000007000000"
memref.global "private" constant @g : memref<1xi32> = dense_resource<w>
{-# dialect_resources: { builtin: { w: "0x0400000007000000" } } #-}

// -----

// CHECK: func.func private @f()
// CHECK: func.func private @g() attributes {data = dense_resource<w> : tensor<1xi32>} loc([[G:#loc.*]])
// CHECK: func.func private @h(i32) loc([[H:#loc.*]])
// CHECK: [[G]] = loc("{{.*}}":18:89)
// CHECK: [[H]] = loc("{{.*}}":20:1)
// CHECK: w: "0x0400000008000000"
func.func private @f() {-# dialect_resources: { builtin: { w: "0x0400000008000000"}}#-} func.func private @g() attributes {data = dense_resource<w> : tensor<1xi32>}
!word = i32
func.func private @h(!word)

// -----

// CHECK: a.none = array<i0>, a.two = array<i0: 0, 0>
module attributes {a.none = array<i0>, a.two = array<i0: 0, 0>} {}
