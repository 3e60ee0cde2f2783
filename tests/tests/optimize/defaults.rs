//! What `-O` must keep of GLSL shaders although `spirv-val` would not object to its loss.

use std::collections::HashMap;

use spirula_tests::{assert_valid, glslang, opt, opt_error, spirv_dis};
use spirula_vulkan::Dispatch;

const ENV: &str = "vulkan1.1";

fn after(flags: &[&str], source: &str, stage: &str) -> Vec<u8> {
    let module = opt(&[flags, &["--emit=spirv"]].concat(), glslang(source, stage, ENV, &[]));
    assert_valid(&module, ENV);
    module
}

fn assembly_after(flags: &[&str], source: &str, stage: &str) -> String {
    spirv_dis(&after(flags, source, stage))
}

/// The words of each instruction that has a result, by that result.
fn definitions(assembly: &str) -> HashMap<&str, Vec<&str>> {
    let lines = assembly.lines().filter_map(|line| line.trim().split_once(" = "));
    lines.map(|(id, instruction)| (id, instruction.split(' ').collect())).collect()
}

/// Spells out the instructions that a value comes from, with each id replaced by its definition.
fn expression<'a>(definitions: &HashMap<&'a str, Vec<&'a str>>, id: &'a str, path: &mut Vec<&'a str>) -> String {
    let Some(words) = definitions.get(id) else { return id.to_owned() };
    if path.contains(&id) {
        return "carried".to_owned();
    }
    path.push(id);
    let parts: Vec<String> = words.iter().map(|word| expression(definitions, word, path)).collect();
    path.pop();
    format!("({})", parts.join(" "))
}

/// The expression that a vertex shader stores to `gl_Position`, which it writes through its only access chain into an
/// output.
fn position(assembly: &str) -> String {
    let definitions = definitions(assembly);
    let mut stores = assembly.lines().filter_map(|line| line.trim().strip_prefix("OpStore ")?.split_once(' '));
    let is_position = |address: &str| {
        definitions[address][0] == "OpAccessChain" && definitions[definitions[address][1]][1] == "Output"
    };
    let (_, value) = stores.find(|&(address, _)| is_position(address)).expect("the shader writes its position");
    expression(&definitions, value, &mut Vec::new())
}

#[test]
#[ignore = "needs glslang and spirv-val"]
fn an_invariant_output_does_not_depend_on_unrelated_code() {
    for source in [include_str!("shaders/invariant_differs.vert"), include_str!("shaders/invariant_shared_work.vert")] {
        let with_color = source.replace("#ifdef COLOR", "#if 1");
        for flags in [&["-O"][..], &["-O", "--canonicalize", "--sccp", "--saturate", "-O"]] {
            let plain = position(&assembly_after(flags, source, "vert"));
            assert!(plain.contains("OpVectorTimesScalar"), "{plain}");
            assert_eq!(plain, position(&assembly_after(flags, &with_color, "vert")), "{flags:?}");
        }
    }
}

#[test]
#[ignore = "needs glslang and spirv-val"]
fn an_image_is_loaded_in_each_block_that_samples_it() {
    let assembly = assembly_after(&["-O"], include_str!("shaders/image_leaves_block.frag"), "frag");
    let sampling: Vec<&str> = assembly.split("OpLabel").filter(|block| block.contains("OpImageSample")).collect();
    assert_eq!(sampling.len(), 2);
    for block in sampling {
        let own = definitions(block);
        let sample = own.values().find(|words| words[0] == "OpImageSampleExplicitLod").unwrap();
        assert_eq!(own.get(sample[2]).map(|words| words[0]), Some("OpLoad"), "{assembly}");
    }
}

/// The code of the merge block of the only loop, and all that follows it.
fn after_the_loop(assembly: &str) -> &str {
    let merge = assembly.split_once("OpLoopMerge ").unwrap().1.split(' ').next().unwrap();
    assembly.split_once(&format!("{merge} = OpLabel")).unwrap().1
}

#[test]
#[ignore = "needs glslang, spirv-val and Vulkan"]
fn a_spin_lock_is_released_inside_its_loop() {
    let source = include_str!("shaders/lock_leaves_loop.comp");
    for source in [&source.replace("[[maximally_reconverges]]", ""), source] {
        let module = after(&["-O"], source, "comp");
        // Checked first, since the shader would otherwise never end.
        assert!(!after_the_loop(&spirv_dis(&module)).contains("OpAtomic"));
        assert_eq!(Dispatch::new(&module).storage(0, &[0_u32, 0]).run().unwrap().read::<u32>(0), [0, 8]);
    }
}

#[test]
#[ignore = "needs glslang and spirv-val"]
fn a_waterfall_loop_keeps_its_load() {
    let source = include_str!("shaders/waterfall_leaves_loop.comp");
    for source in [&source.replace("[[maximally_reconverges]]", ""), source] {
        assert!(!after_the_loop(&assembly_after(&["-O"], source, "comp")).contains("OpLoad"));
    }
}

#[test]
#[ignore = "needs glslang and spirv-val"]
fn payloads_that_are_named_by_location_stay() {
    for flag in ["-O", "--symbol-dce"] {
        let assembly = assembly_after(&[flag], include_str!("shaders/payload_erased.rgen"), "rgen");
        assert!(assembly.contains("Location 1") && assembly.contains("Location 2"), "{assembly}");
    }
}

#[test]
#[ignore = "needs glslang and spirv-val"]
fn an_incoming_payload_that_is_named_by_location_stays() {
    for flag in ["-O", "--symbol-dce"] {
        assert!(
            assembly_after(&[flag], include_str!("shaders/incoming_payload.rchit"), "rchit").contains("Location 3")
        );
    }
}

#[test]
#[ignore = "needs glslang and spirv-val"]
fn the_code_before_a_return_stays_in_its_loop_when_it_is_inlined() {
    for callee in ["locked", "waterfall"] {
        let source = include_str!("shaders/leaves_loop_in_callee.comp").replace("CALL", callee);
        let assembly = assembly_after(&["-O"], &source, "comp");
        let after = after_the_loop(&assembly);
        assert!(!assembly.contains("OpFunctionCall"), "{assembly}");
        assert!(!after.contains("OpAtomic") && !after.contains("OpLoad"), "{assembly}");
    }
}

#[test]
#[ignore = "needs glslang and spirv-val"]
fn the_address_of_a_matrix_passes_no_phi() {
    let assembly = assembly_after(&["-O"], include_str!("shaders/matrix_address_leaves_loop.comp"), "comp");
    assert_eq!(assembly.matches("OpLoopMerge").count(), 1, "{assembly}");
    assert!(!assembly.contains("OpFunctionCall") && !assembly.contains("OpPhi %_ptr"), "{assembly}");
}

#[test]
#[ignore = "needs glslang and spirv-val"]
fn an_input_with_a_sample_member_stays() {
    let assembly = assembly_after(&["-O"], include_str!("shaders/sample_member_erased.frag"), "frag");
    assert!(assembly.lines().any(|line| line.contains("OpMemberDecorate") && line.ends_with(" Sample")), "{assembly}");
}

#[test]
#[ignore = "needs glslang and spirv-val"]
fn a_long_loop_is_unrolled_only_if_an_option_allows_it() {
    let source = include_str!("shaders/unroll_blowup.comp");
    let assembly = assembly_after(&["-O"], source, "comp");
    assert!(assembly.lines().any(|line| line.contains("OpLoopMerge") && line.ends_with(" Unroll")), "{assembly}");
    assert!(assembly.lines().count() < 200);
    let shorter = source.replace("r < 256", "r < 64");
    assert!(assembly_after(&["-O"], &shorter, "comp").contains("OpLoopMerge"));
    assert!(!assembly_after(&["-O=unroll-limit=5000"], &shorter, "comp").contains("OpLoopMerge"));
}

#[test]
#[ignore = "needs glslang"]
fn a_constant_is_not_frozen_to_an_invalid_value() {
    for env in [ENV, "vulkan1.3"] {
        let module = glslang(include_str!("shaders/frozen_length_overlaps.comp"), "comp", env, &[]);
        for (value, cause) in [("0:8", "overlap"), ("0:0", "length"), ("0:-1", "length"), ("1:0", "workgroup")] {
            let error = opt_error(&[&format!("--spirv-set-spec-constants=values={value} freeze"), "-O"], &module);
            assert!(error.contains(cause) && !error.contains("internal"), "{error}");
        }
    }
}
