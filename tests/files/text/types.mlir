// Every builtin type prints as MLIR prints it.
// RUN: spirula-opt %s --allow-unregistered-dialect | diff - %S/types.out

!pair = tuple<i32, f32>
"t.integers"() : () -> (i0, i1, i7, si8, ui64, i1000, i16777215, index, none)
"t.floats"() : () -> (f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E5M2, f8E4M3, f8E4M3FN, f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ,
                      f8E3M4, f8E8M0FNU, bf16, f16, tf32, f32, f64, f80, f128)
"t.vectors"() : () -> (vector<f32>, vector<4 x i1>, vector<2x[4]x[8]xindex>)
"t.tensors"() : () -> (tensor<f32>, tensor<*xf32>, tensor<0x0xf32>, tensor<?x4xcomplex<f64>>, tensor<2xvector<2xi8>>,
                       tensor<4xf32, "sparse">, tensor<4xf32, 1>, tensor<4x!t.s>)
"t.memrefs"() : () -> (memref<f32>, memref<*xf32, 2>, memref<4xf32, 0>, memref<4xf32, 3 : i32>, memref<4xmemref<?xi8>>,
                       memref<2x3xf32, affine_map<(i, j) -> (i, j)>>, memref<2x3xf32, affine_map<(i, j) -> (j, i)>, "fast">,
                       memref<4xf32, affine_map<(i)[s] -> (i)>>, memref<?x?xf32, strided<[?, 1], offset: ?>>,
                       memref<f32, strided<[], offset: 0>>, memref<4xf32, strided<[-1], offset: 3>, {bank = 1}>)
"t.functions"() : () -> (() -> (), (i32) -> (i32), (i32, f32) -> (i1, i1), (() -> ()) -> (() -> i32))
"t.function"() : () -> ((i32) -> i32)
"t.tuples"() : () -> (tuple<>, tuple<!pair, !pair>, tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>)
"t.opaque"() : () -> (!t.s, !t<s>, !t.s<"a>b", [1 -> 2]>, !t<"quoted">, !t<a b>, !t.a.b<{}>)
