//! Inlining stops before the result nests deeper than it may.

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
