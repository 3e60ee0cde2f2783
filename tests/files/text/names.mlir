// Values and blocks get MLIR's names, and ops drop the prefixes that it drops.
// RUN: spirula-opt %s --allow-unregistered-dialect | diff - %S/names.out

%top = arith.constant 1 : i32
%pair:2, %third = "t.three"() : () -> (i32, i32, f32)
"t.use"(%pair#1, %third, %later) : (i32, f32, i1) -> ()
%later = "t.def"() : () -> i1
func.func private @declared(i32, f32 {t.a}) -> (i32 {t.b})
func.func nested @returns_function() -> ((i32) -> i32) attributes {t.c}
func.func @labelled(i1) {
^entry(%flag: i1):
  %one = arith.constant 1 : i32
  %again = arith.constant 1 : i32
  "t.regions"() ({
    %inner = arith.constant 1 : i32
    func.call @labelled(%flag) : (i1) -> ()
    %cast = builtin.unrealized_conversion_cast %inner : i32 to f32
  }, {
  ^first(%x: i32):
    %inner = arith.constant 1 : i32
    "t.end"(%x) : (i32) -> ()
  }, {
  ^empty:
  }, {}) : () -> ()
  call @labelled(%flag) : (i1) -> ()
  cf.cond_br %flag, ^join(%one : i32), ^join(%again : i32)
^unreachable:
  cf.switch %one : i32, [default: ^exit, 1: ^join(%one : i32), 2: ^exit]
^join(%merged: i32):
  cf.br ^exit
^exit:
  return
}
module @"two words" attributes {t.d} {
  module {}
}
