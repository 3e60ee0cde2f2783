//! The SPIR-V reader and writer.

mod assembler;
mod assembly;
mod damage;
mod edges;
mod grammar;
mod link;
mod peers;
mod spirv_crate;

use assembler::{assemble, bytes_of, lines, words};
use spirula::{Context, ErrorKind, Module};
use spirula_opt::spirv;
use spirula_tests::{opt, opt_error, opt_text};

/// Valid modules that between them have each irregular part of the format.
fn modules() -> Vec<(String, String)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/spirv_binary");
    let files =
        ["modules", "reports"].into_iter().flat_map(|name| std::fs::read_dir(format!("{folder}/{name}")).unwrap());
    let mut paths = Vec::from_iter(files.map(|file| file.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "spvasm"));
    paths.sort();
    assert!(!paths.is_empty());
    paths.iter().map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap())).collect()
}

fn context() -> Context {
    Context::new([spirv::dialect()])
}

fn read(cx: &Context, source: &str) -> Module {
    spirv::read(cx, &assemble(source), "test.spv").unwrap_or_else(|error| panic!("{error}\nin\n{source}"))
}

/// The instructions outside functions, sorted, and then the others in order. Ids that are numbers all look alike.
fn outline(assembly: &str) -> Vec<String> {
    let blur = |token: &str| {
        if token.strip_prefix('%').is_some_and(|id| id.parse::<u32>().is_ok()) { "%N" } else { token }.to_owned()
    };
    let kept = lines(assembly).into_iter().filter(|line| line[0] != "OpName");
    let mut outline = Vec::from_iter(kept.map(|line| Vec::from_iter(line.into_iter().map(blur)).join(" ")));
    let functions = outline.iter().position(|line| line.contains("= OpFunction ")).unwrap_or(outline.len());
    outline[..functions].sort();
    outline
}

#[track_caller]
fn assert_same(found: &str, expected: &str, what: &str) {
    let (found, expected) = (outline(found), outline(expected));
    let only = |a: &[String], b: &[String]| Vec::from_iter(a.iter().filter(|line| !b.contains(line)).cloned());
    assert!(found == expected, "{what}: lost {:#?}, gained {:#?}", only(&expected, &found), only(&found, &expected));
}

#[test]
fn every_instruction_survives_binary_and_text() {
    for (name, source) in modules() {
        let binary = assemble(&source);
        assert_same(&opt_text(&["--emit=spvasm"], &binary), &source, &name);
        for flags in [&[][..], &["--mlir-print-op-generic"]] {
            let text = opt_text(flags, &binary);
            assert_eq!(opt_text(flags, &text), text, "{name}");
            assert_same(&opt_text(&["--emit=spvasm"], &text), &source, &name);
        }
    }
}

#[test]
fn writing_what_was_written_changes_nothing() {
    for (name, source) in modules() {
        let once = opt(&["--emit=spirv"], opt(&["--emit=spirv"], assemble(&source)));
        assert!(opt(&["--emit=spirv"], &once) == once, "{name}");
    }
}

#[test]
fn a_round_trip_gives_what_reading_and_writing_do() {
    let unused_string =
        "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n%1 = OpString \"spare\"";
    let others = [("an unused string".into(), unused_string.into()), ("many functions".into(), many_functions())];
    for (name, source) in modules().into_iter().chain(others) {
        let cx = context();
        // With many threads, so small a binary would be read whole.
        cx.set_threads(2);
        let expected = spirv::write_bytes(&read(&cx, &source)).unwrap();
        assert!(spirv::round_trip(&cx, &assemble(&source), &name).unwrap() == expected, "{name}");
    }
}

#[test]
fn a_round_trip_verifies_each_function() {
    let source = many_functions().replace("%v400_3 = OpIAdd", "%v400_3 = OpFAdd");
    let error = spirv::round_trip(&context(), &assemble(&source), "test.spv").unwrap_err();
    assert!(error.to_string().contains("'spirv.FAdd' op"), "{error}");
}

#[test]
fn byte_order_does_not_matter() {
    for (name, source) in modules() {
        let swapped = Vec::from_iter(words(&source).into_iter().map(u32::swap_bytes));
        assert!(opt(&[], bytes_of(&swapped)) == opt(&[], assemble(&source)), "{name}");
    }
}

#[test]
fn rspirv_reads_what_we_write_and_hands_it_back() {
    let cx = context();
    // rspirv refuses unknown enumerants, and has no place for what follows the functions.
    for (name, source) in modules().into_iter().filter(|(_, source)| !source.contains("; Not for rspirv")) {
        let theirs = spirv::to_rspirv(&read(&cx, &source)).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(theirs.functions.len(), source.matches("OpFunctionEnd").count(), "{name}");
        let blocks: usize = theirs.functions.iter().map(|function| function.blocks.len()).sum();
        assert_eq!(blocks, source.matches("OpLabel").count(), "{name}");
        assert_same(&spirv::write_assembly(&spirv::from_rspirv(&cx, &theirs).unwrap()).unwrap(), &source, &name);
    }
}

#[test]
fn a_debug_instruction_may_follow_a_terminator() {
    let source = include_str!("modules/debug_info.spvasm");
    let trailing = source.replace("OpReturn", "OpReturn\n%9 = OpExtInst %void %1 DebugNoScope");
    assert_same(&opt_text(&["--emit=spvasm"], assemble(&trailing)), &trailing, "a scope that ends late");
}

fn many_functions() -> String {
    let function = |n| {
        let steps =
            String::from_iter((0..20).map(|k| format!("%v{n}_{} = OpIAdd %u32 %v{n}_{k} %c{}\n", k + 1, (n + k) % 50)));
        format!("%f{n} = OpFunction %u32 None %type\n%v{n}_0 = OpFunctionParameter %u32\n%b{n} = OpLabel\n{steps}")
            + &format!("OpReturnValue %v{n}_20\nOpFunctionEnd\n")
    };
    "OpCapability Shader\nOpMemoryModel Logical GLSL450\n%u32 = OpTypeInt 32 0\n".to_owned()
        + "%type = OpTypeFunction %u32 %u32\n"
        + &String::from_iter((0..50).map(|n| format!("%c{n} = OpConstant %u32 {n}\n")).chain((0..600).map(function)))
}

#[test]
fn many_functions_give_the_same_at_any_number_of_threads() {
    let source = many_functions();
    let outputs =
        ["--threads=1", "--threads=2", "--threads=8"].map(|flag| opt_text(&[flag, "--emit=spvasm"], assemble(&source)));
    assert!(outputs.iter().all(|output| *output == outputs[0]));
    assert_same(&outputs[0], &source, "many functions");
}

#[test]
fn of_faults_in_many_functions_the_first_is_reported() {
    // The first is found when its type is declared, and the others while their functions are drafted.
    let function = |n: usize| {
        let code = match n {
            5000 => "%x = spirv.Undef : i24\n%y = spirv.Not %x : i24",
            ..5000 => "%x = spirv.Undef : i32\n%y = spirv.Not %x : i32",
            _ => "%x = arith.constant 0 : i32",
        };
        format!("spirv.func @f{n}() \"None\" {{\n{code}\nspirv.Return\n}}\n")
    };
    let functions = String::from_iter((0..8000).map(function));
    let source = format!("spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {{\n{functions}}}");
    for flag in ["--threads=1", "--threads=8"] {
        let error = opt_error(&[flag, "--emit=spirv"], &source);
        assert!(error.contains(":25004:") && error.contains("'spirv.Not' op uses i24"), "{error}");
    }
}

#[test]
fn words_with_the_top_bit_are_not_taken_for_ids() {
    let parts = " %x".repeat(40_000);
    let source = format!(
        "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450
         %u32 = OpTypeInt 32 0
         %pair = OpTypeVector %u32 2
         %length = OpConstant %u32 40000
         %array = OpTypeArray %u32 %length
         %type = OpTypeFunction %array %u32 %pair
         %f = OpFunction %array None %type
         %x = OpFunctionParameter %u32
         %v = OpFunctionParameter %pair
         %entry = OpLabel
         %picked = OpVectorShuffle %pair %v %v 1 4294967295
         %all = OpCompositeConstruct %array{parts}
         OpSelectionMerge %end None
         OpSwitch %x %end 2147483648 %end 2147483649 %end
         %end = OpLabel
         OpReturnValue %all
         OpFunctionEnd"
    );
    assert_same(&spirv::write_assembly(&read(&context(), &source)).unwrap(), &source, "large words");
}

#[test]
fn decoration_groups_are_flattened() {
    let module = |decorations: &str| {
        format!(
            "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n{decorations}
             %f32 = OpTypeFloat 32
             %S = OpTypeStruct %f32 %f32
             %p = OpTypePointer Private %S
             %a = OpVariable %p Private
             %b = OpVariable %p Private"
        )
    };
    let grouped = "OpDecorate %1 RelaxedPrecision\n%1 = OpDecorationGroup\nOpGroupDecorate %1 %a %b\nOpGroupMemberDecorate %1 %S 1";
    let flat = "OpDecorate %a RelaxedPrecision\nOpDecorate %b RelaxedPrecision\nOpMemberDecorate %S 1 RelaxedPrecision";
    assert_same(&opt_text(&["--emit=spvasm"], assemble(&module(grouped))), &module(flat), "groups");
}

#[test]
fn a_composite_too_long_for_one_instruction_is_continued() {
    let (first, rest) = (" %one".repeat(65_532), " %one".repeat(468));
    let members = " %u32".repeat(65_533);
    let source = format!(
        "OpCapability Kernel\nOpCapability Linkage\nOpCapability LongCompositesINTEL\nOpMemoryModel Logical OpenCL
         %u32 = OpTypeInt 32 0
         %one = OpConstant %u32 1
         %length = OpConstant %u32 66000
         %array = OpTypeArray %u32 %length
         %all = OpConstantComposite %array{first}
         OpConstantCompositeContinuedINTEL{rest}
         %p = OpTypePointer UniformConstant %array
         %table = OpVariable %p UniformConstant %all
         %S = OpTypeStruct{members}
         OpTypeStructContinuedINTEL %u32
         %q = OpTypePointer CrossWorkgroup %S
         %wide = OpVariable %q CrossWorkgroup
         %spec = OpSpecConstantComposite %array{first}
         OpSpecConstantCompositeContinuedINTEL{rest}"
    );
    assert_same(&spirv::write_assembly(&read(&context(), &source)).unwrap(), &source, "long composites");
}

#[test]
fn errors_tell_damage_from_a_limit_and_from_what_cannot_be_written() {
    let cx = context();
    let head = "OpCapability Shader\nOpMemoryModel Logical GLSL450\n%t0 = OpTypeInt 32 0\n";
    let structs = String::from_iter((0..400).map(|depth| format!("%t{} = OpTypeStruct %t{depth}\n", depth + 1)));
    let deep = assemble(&format!("{head}{structs}%p = OpTypePointer Private %t400\n%v = OpVariable %p Private\n"));
    let kind_of = |bytes: &[u8]| spirv::read(&cx, bytes, "test.spv").map(drop).unwrap_err().kind();
    assert_eq!(kind_of(&deep), ErrorKind::Limit);
    assert_eq!(kind_of(&deep[..deep.len() - 4]), ErrorKind::Syntax);
    assert_eq!(spirv::write(&Module::new(&cx)).unwrap_err().kind(), ErrorKind::Unsupported);
}
