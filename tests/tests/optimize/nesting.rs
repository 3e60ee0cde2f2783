//! Inlining and unrolling stop before the result nests deeper than it may.

use spirula_tests::opt_text;

/// Each function of the chain calls the next from this many levels of nesting.
const LEVELS: usize = 100;
const FUNCTIONS: usize = 12;

#[test]
fn inlined_regions_can_be_read_back() {
    let mut source = format!("func.func private @f{FUNCTIONS}(i1)\n");
    for index in 0..FUNCTIONS {
        let visibility = if index == 0 { "" } else { "private" };
        let (open, close) = ("scf.if %c {\n".repeat(LEVELS), "}\n".repeat(LEVELS));
        let call = format!("func.call @f{}(%c) : (i1) -> ()", index + 1);
        source += &format!("func.func {visibility} @f{index}(%c: i1) {{\n{open}{call}\n{close}return\n}}\n");
    }
    let read_back = opt_text(&[], opt_text(&["--inline"], source));
    assert_eq!(read_back.matches("scf.if").count(), LEVELS * FUNCTIONS);
    assert!(read_back.contains("call @f9("));
    assert_eq!(read_back.matches("call @").count(), 2);
}

#[test]
fn inlined_constructs_stay_within_the_limit_of_spirv() {
    let mut source = String::from("spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {\n");
    for index in 0..FUNCTIONS {
        let export = r#"attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Export>>}"#;
        source += &format!("spirv.func @f{index}(%c: i1) \"None\" {} {{\n", if index == 0 { export } else { "" });
        for level in 0..LEVELS {
            source += &format!(
                "spirv.SelectionMerge ^m{level}\nspirv.BranchConditional %c, ^t{level}, ^m{level}\n^t{level}:\n"
            );
        }
        if index + 1 < FUNCTIONS {
            source += &format!("spirv.FunctionCall @f{}(%c) : (i1) -> ()\n", index + 1);
        }
        for level in (0..LEVELS).rev() {
            source += &format!("spirv.Branch ^m{level}\n^m{level}:\n");
        }
        source += "spirv.Return\n}\n";
    }
    let inlined = opt_text(&["--inline"], source + "}");
    let depths: Vec<usize> = inlined.split("spirv.func").skip(1).map(|f| f.matches("SelectionMerge").count()).collect();
    assert_eq!(depths, [900, 300]);
}

#[test]
fn a_loop_that_nests_as_deep_as_spirv_allows_is_not_unrolled() {
    for (levels, stays) in [(1021, false), (1022, true)] {
        let mut source = String::from(
            r#"spirv.func @f(%c: i1, %p: !spirv.ptr<i32, Function>) "None" {
              %zero = spirv.Constant 0 : i32
              %one = spirv.Constant 1 : i32
              spirv.Branch ^loop(%zero : i32)
            ^loop(%i: i32):
              %again = spirv.ULessThanEqual %i, %one : i32
              spirv.LoopMerge ^done, ^step control(Unroll)
              spirv.BranchConditional %again, ^body, ^done
            ^body:
            "#,
        );
        for level in 0..levels {
            source += &format!("spirv.SelectionMerge ^m{level}\n");
            source += &format!("spirv.BranchConditional %c, ^t{level}, ^m{level}\n^t{level}:\n");
        }
        // The innermost code continues the loop, so each trip needs a switch around it.
        source += "spirv.Branch ^step\n";
        for level in (1..levels).rev() {
            source += &format!("^m{level}:\nspirv.Store \"Function\" %p, %i : i32\nspirv.Branch ^m{}\n", level - 1);
        }
        source += "^m0:\nspirv.Store \"Function\" %p, %i : i32\nspirv.Branch ^step\n";
        source += "^step:\n%next = spirv.IAdd %i, %one : i32\nspirv.Branch ^loop(%next : i32)\n^done:\nspirv.Return\n}";
        let unrolled = opt_text(&["--spirv-unroll=unroll-limit=100000"], source);
        assert_eq!(unrolled.contains("LoopMerge"), stays, "{levels} levels");
    }
}
