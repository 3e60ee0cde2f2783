// Affine maps and sets are simplified as they are read, and get MLIR's aliases.
// RUN: spirula-opt %s --allow-unregistered-dialect | diff - %S/affine.out

"t.simple"() {a = affine_map<() -> ()>, b = affine_map<(i, j)[n] -> (j, n, 4)>, c = affine_map<()[n] -> (-n)>} : () -> ()
"t.sums"() {a = affine_map<(i, j)[n] -> (1 + i + 2, n + i, i + i, i - i, i - j * 3 - 5, j + i, i - (j + n), 2 * (i + 1), (i + 2) + j)>} : () -> ()
"t.products"() {a = affine_map<(i)[n, m] -> (2 * i * 3, n * i, i * 0, i * 1, m * n, (i * 2) * n, -(-i), -(i floordiv 2))>} : () -> ()
"t.quotients"() {a = affine_map<(i, j)[n] -> (7 floordiv 2, -7 floordiv 2, 7 ceildiv 2, (i * 4) floordiv 2, (i * 4 + j) floordiv 4,
                                              i ceildiv 1, i floordiv n, (i * 6) ceildiv 3, i floordiv 0, (i floordiv 2) floordiv 3)>} : () -> ()
"t.remainders"() {a = affine_map<(i, j)[n] -> (-7 mod 3, (i * 4) mod 2, (i * 4 + j) mod 4, (i mod 8) mod 4, i mod n,
                                               i - (i floordiv 4) * 4, i - (i floordiv n) * n, i mod 1)>} : () -> ()
"t.sets"() {a = affine_set<(i)[n] : (i >= 0, n - i - 1 >= 0, i mod 2 == 0)>, b = affine_set<(i) : ()>,
            c = affine_set<(i, j) : (i <= j, i == 3)>, d = [affine_map<() -> ()>]} : () -> ()
"t.properties"() <{map = affine_map<(i) -> (i + 9)>, shared = affine_map<() -> ()>}> : () -> ()
func.func private @declared(i32 {t.map = affine_map<(i) -> (i + 10)>})
func.func @defined(%a: i32 {t.map = affine_map<(i) -> (i + 11)>}) { return }
