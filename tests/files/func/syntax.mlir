// RUN: spirula-opt %s | diff - %S/syntax.out
// RUN: spirula-opt %s --mlir-print-op-generic | spirula-opt | diff - %S/syntax.out
// The expected output is that of mlir-opt 22.

func.func private @declared(i32 {a.b}, f32) -> (i32 {a.c = 1 : i8}, f32) attributes {no_inline}
func.func nested @"with space"()

func.func @calls(%a: i32 {a.b = "c"}, %x: f32) -> ((i32, f32) -> (i32, f32)) {
  %0:2 = call @declared(%a, %x) {no_inline, res_attrs = [{a.d}, {}]} : (i32, f32) -> (i32, f32)
  func.call @"with space"() : () -> ()
  %f = constant @declared : (i32, f32) -> (i32, f32)
  %1:2 = call_indirect %f(%0#0, %0#1) {note} : (i32, f32) -> (i32, f32)
  scf.execute_region {
    func.call @"with space"() : () -> ()
    scf.yield
  }
  return {note} %f : (i32, f32) -> (i32, f32)
}
