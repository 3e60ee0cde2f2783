//! Binaries that are cut, corrupt or absurd.

use spirula_opt::{Tool, spirv};
use spirula_tests::{opt, opt_error};

use crate::assembler::{assemble, bytes_of, words};

const PREAMBLE: &str = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n";

/// Its words 12 to 15 are `OpTypeInt`, and 16 to 19 `OpConstant`.
fn small() -> Vec<u32> {
    words(&format!("{PREAMBLE}%1 = OpTypeInt 32 0\n%2 = OpConstant %1 7"))
}

#[track_caller]
fn assert_refused(words: &[u32], message: &str) {
    let said = opt_error(&["--emit=spirv"], bytes_of(words));
    assert!(said.contains(message), "{said}");
}

#[test]
fn errors_give_the_word_and_the_instruction() {
    let changed = |offset: usize, word: u32| [&small()[..offset], &[word], &small()[offset + 1..]].concat();
    assert_refused(&small()[..18], "word 16: error: OpConstant: the binary ends after 2 of its 4 words");
    assert_refused(&small()[..3], "the header of a SPIR-V binary is missing or cut");
    assert_refused(&changed(1, 0x1_0700), "the version word 0x10700 is none of SPIR-V 1.0 to 1.6");
    assert_refused(&changed(12, 0x4_f000), "word 12: error: opcode 61440 is not in our grammar");
    assert_refused(&changed(12, 21), "word 12: error: OpTypeInt: the word count is 0");
    assert_refused(&changed(14, 0), "word 12: error: OpTypeInt: no integer has width 0");
    assert_refused(&changed(17, 2), "OpConstant: %2 contains itself");
    assert_refused(&changed(17, 9), "word 16: error: OpConstant: %9 is not defined");
    assert_refused(&changed(18, 1), "word 16: error: OpConstant: %1 is already defined at word 12");
    assert_refused(&changed(18, 3), "word 16: error: OpConstant: the id %3 is not between 0 and the module's bound");
    let ragged = [bytes_of(&small()), vec![0]].concat();
    assert!(opt_error(&[], ragged).contains("word 20: error: the binary ends inside a word"));
}

#[test]
fn a_type_that_the_text_refuses_is_refused_in_a_binary() {
    let with =
        |ty: &str| words(&format!("{PREAMBLE}%1 = OpTypeFloat 32\n%2 = OpTypeVector %1 2\n%3 = OpTypeVoid\n%4 = {ty}"));
    assert_refused(&with("OpTypeMatrix %2 1073741826"), "OpTypeMatrix: a matrix must have 2, 3 or 4 columns");
    assert_refused(&with("OpTypeSampledImage %1"), "OpTypeSampledImage: a sampled image must be of an image type");
    assert_refused(&with("OpTypeArray %1 %3"), "OpTypeArray: a size must be a constant, not a type");
    assert_refused(&with("OpConstant %1 2\n%5 = OpTypeArray %1 %4"), "OpTypeArray: a size must be an integer");
    assert_refused(&with("OpTypeStruct %3"), "OpTypeStruct: cannot use 'none' to compose SPIR-V types");
}

#[test]
fn a_type_made_of_the_wrong_kind_of_id_is_refused_or_reads_back() {
    let ids = "%1 = OpTypeFloat 32\n%2 = OpTypeInt 32 0\n%3 = OpConstant %2 3\n%4 = OpConstant %1 1\n%5 = OpSpecConstant %2 3";
    let types = [
        "Matrix _ 2",
        "Image _ 2D 0 0 0 1 Unknown",
        "SampledImage _",
        "Array _ %3",
        "Array %1 _",
        "RuntimeArray _",
        "CooperativeMatrixKHR _ %3 %3 %3 %3",
        "CooperativeMatrixKHR %1 _ %3 %3 %3",
        "CooperativeMatrixKHR %1 %3 _ %3 %3",
        "CooperativeMatrixKHR %1 %3 %3 %3 _",
        "CooperativeMatrixNV _ %3 %3 %3",
        "CooperativeMatrixNV %1 _ %3 %3",
        "CooperativeMatrixNV %1 %3 _ %3",
        "TensorARM _",
        "TensorARM %1 _",
        "TensorLayoutNV _ %3",
    ];
    let compiler = Tool::default().compiler([""; 0]).unwrap();
    for (ty, id) in types.into_iter().flat_map(|ty| (1..=6).map(move |id| (ty, id))) {
        let ty = ty.replace('_', &format!("%{id}"));
        let rest = "%8 = OpTypePointer Private %7\n%9 = OpVariable %8 Private";
        let binary = assemble(&format!("{PREAMBLE}%6 = OpString \"s\"\n{ids}\n%7 = OpType{ty}\n{rest}"));
        if let Ok(module) = compiler.read("in.spv", &binary) {
            let text = module.to_string();
            assert_eq!(compiler.read(&ty, text.as_bytes()).unwrap().to_string(), text);
        }
    }
    assert_refused(&words(&format!("{PREAMBLE}{ids}\n%7 = OpTypeMatrix %5 2")), "`column_type` must be a type");
}

#[test]
fn huge_ids_take_no_more_memory_than_small_ones() {
    let mut huge = small();
    (huge[3], huge[13], huge[17]) = (u32::MAX, u32::MAX - 1, u32::MAX - 1);
    assert!(opt(&["--emit=spirv"], bytes_of(&huge)) == opt(&["--emit=spirv"], bytes_of(&small())));
}

fn nested_structs(depth: usize) -> Vec<u8> {
    let structs = String::from_iter((1..depth).map(|n| format!("%{} = OpTypeStruct %{n}\n", n + 1)));
    let uses = format!(
        "%0 = OpTypePointer Private %{depth}\n%null = OpConstantNull %{depth}\n%v = OpVariable %0 Private %null"
    );
    assemble(&format!("{PREAMBLE}%1 = OpTypeFloat 32\n{structs}{uses}"))
}

#[test]
fn types_nest_as_deeply_as_the_specification_allows_and_no_deeper_than_the_limit() {
    let text = opt(&[], nested_structs(256));
    assert!(opt(&["--emit=spirv"], text) == opt(&["--emit=spirv"], nested_structs(256)));
    assert!(opt_error(&[], nested_structs(20_000)).contains("nests more than 300 levels deep"));
}

#[test]
fn a_constant_that_doubles_at_each_level_is_refused() {
    let level = |n| format!("%t{0} = OpTypeArray %t{n} %c0\n%c{0} = OpConstantComposite %t{0} %c{n} %c{n}\n", n + 1);
    let source =
        format!("{PREAMBLE}%t0 = OpTypeInt 32 0\n%c0 = OpConstant %t0 2\n{}", String::from_iter((0..40).map(level)));
    assert_refused(&words(&source), "holds more than 16777216 values");
}

#[test]
fn a_long_chain_of_globals_needs_no_stack() {
    let link = |n| format!("%{} = OpSpecConstantOp %u32 IAdd %{n} %{n}\n", n + 1);
    let backwards = String::from_iter((1..20_000).rev().map(link));
    let source = format!("{PREAMBLE}%u32 = OpTypeInt 32 0\n{backwards}%1 = OpSpecConstant %u32 1");
    let assembly = spirv::write_assembly(&crate::read(&crate::context(), &source)).unwrap();
    assert!(assembly.find("OpSpecConstant ") < assembly.find("OpSpecConstantOp"));
    assert_eq!(assembly.matches("OpSpecConstantOp").count(), 19_999);
}

#[test]
fn garbled_modules_give_a_result_or_a_message() {
    let compiler = Tool::default().compiler(["--emit=spirv"]).unwrap();
    let without_shortcuts = Tool::default().compiler(["--emit=spirv", "--no-shortcuts"]).unwrap();
    let mut rng = fastrand::Rng::with_seed(3);
    let mut written = 0;
    for (name, source) in crate::modules() {
        let sound = words(&source);
        for _ in 0..200 {
            let (mut words, at) = (sound.clone(), rng.usize(5..sound.len()));
            match rng.u8(..4) {
                0 => words.truncate(at),
                1 => words[at] = sound[rng.usize(5..sound.len())],
                2 => words[at] ^= 1 << rng.u32(..32),
                _ => words[at] = rng.u32(..sound[3]),
            }
            let [outcome, expected] =
                [&compiler, &without_shortcuts].map(|tool| tool.compile(&name, &bytes_of(&words)));
            let shown = |outcome: &spirula::Result<Vec<u8>>| outcome.clone().map_err(|error| error.to_string());
            assert!(shown(&outcome) == shown(&expected), "{name} with word {at} changed gives {:?}", outcome.err());
            match outcome {
                Ok(output) => written += compiler.compile(&name, &output).map(|_| 1).unwrap(),
                Err(error) => assert!(!error.is_internal(), "{error}"),
            }
        }
    }
    assert!(written > 100, "only {written} were harmless");
}
