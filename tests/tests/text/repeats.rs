//! A line that looks like an earlier one, but means something else.

use spirula_tests::{opt_error, opt_text};

/// The function as it is printed, which the shortcuts must not change.
#[track_caller]
fn printed(lines: &str) -> String {
    let source =
        format!("func.func @f(%i: index, %j: index, %x: i32, %y: i64, %m: memref<4x4xi32>) {{\n{lines}\nreturn\n}}");
    let text = opt_text(&[], &source);
    assert_eq!(text, opt_text(&["--no-shortcuts"], &source));
    text
}

#[test]
fn one_value_may_stand_where_two_did() {
    let text = printed(
        "%0 = affine.load %m[%i, %j] : memref<4x4xi32>
         %1 = affine.load %m[%j, %j] : memref<4x4xi32>
         %2 = arith.subi %0, %0 : i32
         %3 = arith.subi %0, %1 : i32
         %4 = arith.subi %1, %1 : i32
         %5 = arith.subi %1, %0 : i32
         %6 = arith.constant 0 : i32",
    );
    for line in ["%arg4[%arg1, %arg1]", "%3 = arith.subi %0, %1", "%4 = arith.subi %1, %1", "%5 = arith.subi %1, %0"] {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn an_op_may_go_on_in_the_next_line() {
    let text = printed(
        "%0 = arith.constant 1
         %1 = arith.constant 1
           : i8
         %2 = arith.constant 1
           loc(\"a b\")
         %3 = arith.constant 1
         %4 = arith.constant 2",
    );
    assert_eq!((text.matches("1 : i64").count(), text.matches("1 : i8").count()), (3, 1));
}

#[test]
fn the_types_of_a_repeated_line_are_checked() {
    let source = "func.func @f(%x: i32, %y: i64) {
        %0 = arith.index_cast %x : i32 to index
        %1 = arith.index_cast %y : i32 to index
        %2 = arith.index_cast %x : i32 to index
        return
    }";
    assert!(opt_error(&[], source).contains(":3:31: error: use of value '%y' expects different type"));
}

#[test]
fn a_short_name_holds_only_in_its_dialect() {
    let source = "func.func @g() {
        call @g() : () -> ()
        %0 = arith.constant true
        scf.if %0 {
          call @g() : () -> ()
          %1 = arith.constant true
        }
        return
    }";
    let in_module = source.replace("scf.if %0", "builtin.module");
    assert!(opt_error(&[], in_module).contains(":5:11: error: custom op 'call' is unknown"));
    let text = opt_text(&[], source);
    assert_eq!((text.matches(" call @g").count(), text.matches(" func.call @g").count()), (1, 1));
}
