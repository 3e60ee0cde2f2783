// Every builtin attribute but elements, affine structures and locations prints as MLIR prints it.
// RUN: spirula-opt %s --allow-unregistered-dialect | diff - %S/attributes.out

"t.integers"() {a = 1, b = -128 : i8, c = 255 : i8, d = 255 : ui8, e = -1 : si8, f = 0x7F : index, g = 1 : i1, h = false,
                i = 340282366920938463463374607431768211455 : ui128, j = -0x8000000000000000, k = 1 : ui1, l = -1 : si1,
                m = 0 : i0, n = 18446744073709551615} : () -> ()
"t.floats"() {a = 1.0, b = 0.1 : f32, c = -0.0 : f16, d = 0x7FC00000 : f32, e = 0xFF800000 : f32, f = 1.0e+300,
              g = 3.14159265358979 : f64, h = 1.5 : f8E4M3FN, i = 16777217.0 : f32, j = 0.1 : f80, k = 0.1 : f128,
              l = 4.9406564584124654E-324, m = 1.e2 : bf16, n = 2.0 : f8E8M0FNU, o = 123456789.0, p = 0.333 : tf32,
              q = 1.0e39 : f32, r = 6.0 : f4E2M1FN} : () -> ()
"t.strings"() {a = "", b = "tab\t newline\n quote\" backslash\\", c = "Größe", d = "\FF\00", e = "typed" : i32} : () -> ()
"t.symbols"() {a = @f, b = @"two words", c = @a::@b::@"c d", d = @"1"} : () -> ()
"t.containers"() {a = [], b = [1, 1 : i32, 1.0, 1.0 : f32, 0x7FF0000000000000 : f64, [unit, "s"], i32], c = {},
                  d = {z, y = {x = unit}}, "needs quotes" = 1, "1st"} : () -> ()
"t.arrays"() {a = array<i1: true, false>, b = array<i8: -1, 255>, c = array<i64>, d = array<f32: 1.5, 0x7FC00000>,
              e = array<ui16: 65535>, f = array<bf16: 1.0>, g = array<i128: -1>} : () -> ()
"t.distinct"() {a = distinct[7]<>, b = distinct[3]<42 : i32>, c = distinct[7]<>, d = [distinct[4]<42 : i32>]} : () -> ()
"t.opaque"() {a = #t.flag, b = #t<"text"> : i32, c = #t.pair<1, [2]>, d = strided<[1, ?], offset: -2>} : () -> ()
