// Dense, sparse and resource elements print as MLIR prints them.
// RUN: spirula-opt %s --allow-unregistered-dialect | diff - %S/elements.out

"t.dense"() {a = dense<1> : tensor<2000000000xi32>, b = dense<[[1, 2], [3, 4]]> : vector<2x2xi8>, c = dense<[7, 7]> : tensor<2xindex>,
             d = dense<[true, false]> : vector<2xi1>, e = dense<> : tensor<0x4xf32>, f = dense<[[], []]> : tensor<2x0xi32>,
             g = dense<[(1.0, 2.0), (3.0, -4.0)]> : tensor<2xcomplex<f32>>, h = dense<(1, 2)> : tensor<3xcomplex<i16>>,
             i = dense<["a", "b\n"]> : tensor<2x!t.s>, j = dense<"same"> : tensor<2x!t.s>, k = dense<1.0> : vector<[4]xf16>,
             l = dense<[255, 3]> : tensor<2xui8>, m = dense<[-1, 1]> : tensor<2xi3>, n = dense<5> : tensor<i65>,
             o = dense<[[[1]], [[2]]]> : tensor<2x1x1xi32>, p = dense<[0x7FC00000, 1.0]> : tensor<2xf32>} : () -> ()
"t.hex"() {a = dense<"0x0000803F00000040"> : tensor<2xf32>, b = dense<"0x01000000"> : tensor<9xi32>, c = dense<"0x05"> : tensor<3xi1>,
           d = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99, 100]> : tensor<101xi8>,
           e = dense<[true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true, false, false, true]> : tensor<103xi1>} : () -> ()
"t.sparse"() {a = sparse<[[0, 1], [2, 3]], [1.0, 2.0]> : tensor<3x4xf32>, b = sparse<> : tensor<4xi32>,
              c = sparse<1, 5> : tensor<2x2xi8>, d = sparse<[[0], [1]], "s"> : tensor<2x!t.s>, e = sparse<[0, 2], [3, 4]> : tensor<4xi8>} : () -> ()
"t.resource"() {a = dense_resource<second> : tensor<1xi32>, b = dense_resource<first> : tensor<2xi16>,
                c = dense_resource<missing> : tensor<2xi16>} : () -> ()

{-#
  dialect_resources: { builtin: { first: "0x0200000001000200", unused: "0x0100000000", second: "0x0400000007000000" } }
#-}
