//! SPIR-V assembly as an input, and the numbering of ids in the output.

use spirula_tests::{opt, opt_error, opt_text, spirv_as};

use crate::assembler::assemble;
use crate::modules;

const HEAD: &str = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n";

/// A module with a specialization constant for each literal, after its type.
fn constants(literals: &[(&str, &str)]) -> String {
    let lines = literals.iter().enumerate().map(|(index, (ty, literal))| {
        format!("%t{index} = OpType{ty}\n%c{index} = OpSpecConstant %t{index} {literal}\n")
    });
    HEAD.to_owned() + &String::from_iter(lines)
}

#[test]
fn what_we_write_reads_back() {
    for (name, source) in modules() {
        let binary = opt(&["--emit=spirv"], assemble(&source));
        let text = opt_text(&["--emit=spvasm"], &binary);
        let saved_on_windows = format!("\u{feff}{}", text.replace("\n ", "\r\n "));
        for text in [&text, &saved_on_windows] {
            assert_eq!(opt(&["--emit=spirv"], text), opt(&["--emit=spirv"], &binary), "{name}");
        }
    }
}

#[test]
#[ignore = "needs spirv-as"]
fn literals_get_the_bits_that_spirv_as_gives_them() {
    let floats = [
        "0",
        "-0.0",
        "0.1",
        "1e-3",
        "+2.5",
        ".5",
        "65504",
        "6e-8",
        "1.0009",
        "0x1p0",
        "-0x1.8p+1",
        "0x0.4p-3",
        "0x1p-24",
        "0x1.ffcp+15",
        "0x0p+0",
    ];
    let mut literals =
        Vec::from_iter(["Float 16", "Float 32", "Float 64"].iter().flat_map(|ty| floats.map(|text| (*ty, text))));
    literals.extend([
        ("Float 16", "0x1p+16"),
        ("Float 32", "-0x1p+128"),
        ("Float 32", "0x1.8p+128"),
        ("Float 32", "0x1p-149"),
        ("Float 32", "16777217.0000000001"),
        ("Float 64", "0x1.0000000000001p+1024"),
        ("Float 16 BFloat16KHR", "0x1.fep+127"),
        ("Float 8 Float8E4M3EXT", "0x1.cp+8"),
        ("Float 8 Float8E5M2EXT", "-1.75"),
        ("Int 8 1", "-128"),
        ("Int 16 1", "0x8000"),
        ("Int 32 0", "017"),
        ("Int 32 1", "-0x10"),
        ("Int 64 0", "18446744073709551615"),
        ("Int 64 1", "-9223372036854775808"),
        ("Int 32 0", "!0x2a"),
    ]);
    let source = constants(&literals);
    assert_eq!(opt_text(&["--emit=spvasm"], &source), opt_text(&["--emit=spvasm"], spirv_as(&source, "spv1.6")));
}

#[test]
fn small_floats_are_read_and_written() {
    let source = constants(&[
        ("Float 4 Float4E2M1EXT", "-1.5"),
        ("Float 6 Float6E2M3EXT", "0x1.ep+2"),
        ("Float 6 Float6E3M2EXT", "28"),
        ("Float 8 Float8UnsignedE8M0EXT", "0x1p-3"),
    ]);
    let text = opt_text(&[], opt(&["--emit=spirv"], opt(&[], source)));
    for expected in
        ["-1.500000e+00 : f4E2M1FN", "7.500000e+00 : f6E2M3FN", "2.800000e+01 : f6E3M2FN", "1.250000e-01 : f8E8M0FNU"]
    {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn the_version_is_that_of_the_comment_or_the_target() {
    for (comment, target, expected) in [("; Version: 1.2\n", "spv1.5", "v1.2"), ("", "vulkan1.1", "v1.3")] {
        assert!(
            opt_text(
                &["--target-env", target],
                comment.to_owned() + "OpCapability Shader OpMemoryModel Logical GLSL450"
            )
            .contains(expected)
        );
    }
}

#[test]
fn a_mistake_has_its_line_and_column() {
    let mistakes = [
        ("%1 = OpTypeInt 32", "2:16: error: the operand `signedness` is missing"),
        ("%1 = OpTypeBool 7", "2:17: error: `7` follows the last operand of OpTypeBool"),
        ("%1 = OpTypeBoolean", "2:6: error: `OpTypeBoolean` is no instruction"),
        ("OpTypeBool", "2:1: error: OpTypeBool needs a result"),
        ("%1 = OpTypeBool %1 = OpTypeVoid", "2:17: error: %1 is defined twice"),
        ("%1 = OpTypePointer Funktion %2", "2:20: error: `Funktion` is no StorageClass"),
        ("%1 = OpTypePointer Function %what", "2:29: error: %what is never defined"),
        ("%1 = OpTypeInt 8 0 %2 = OpConstant %1 256", "2:39: error: `256` is no unsigned integer of 8 bits"),
        ("%1 = OpString \"open", "2:15: error: expected a string"),
        ("%1 = OpTypeVoid\n  %2 = OpTypeVector %1 2", "3:3: error: OpTypeVector: a vector has"),
    ];
    for (line, expected) in mistakes {
        let said = opt_error(&[], HEAD.to_owned() + line);
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn renumbering_changes_nothing_else() {
    for (name, source) in modules() {
        let binary = assemble(&source);
        let plain = |binary: &[u8]| opt(&["--compact-ids", "--emit=spirv"], binary);
        let written = opt(&["--emit=spirv"], &binary);
        for flag in ["--compact-ids", "--canonicalize-ids"] {
            assert_eq!(plain(&opt(&[flag, "--emit=spirv"], &binary)), plain(&written), "{name} {flag}");
        }
        let text = opt_text(&["--compact-ids", "--emit=spvasm"], &binary);
        let defined = text.lines().filter(|line| line.split_whitespace().nth(1) == Some("=")).count();
        assert!(text.contains(&format!("; Bound: {}\n", defined + 1)), "{name}");
    }
}

#[test]
fn canonical_ids_do_not_depend_on_what_else_a_module_has() {
    let ids = |literals: &[(&str, &str)]| opt_text(&["--canonicalize-ids", "--emit=spvasm"], constants(literals));
    let (alone, second) = (ids(&[("Int 32 0", "7")]), ids(&[("Float 32", "1"), ("Int 32 0", "7")]));
    assert!(second.contains(alone.lines().last().unwrap()), "{alone}{second}");
}
