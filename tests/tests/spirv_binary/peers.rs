//! What outside tools make of our output.

use spirula_tests::{assert_valid, glslang, opt, opt_text, spirv_as, spirv_dis};
use spirula_vulkan::Dispatch;

use crate::assembler::{assemble, minor_version};
use crate::{assert_same, modules};

fn through_text(binary: &[u8]) -> Vec<u8> {
    opt(&["--emit=spirv"], opt(&[], binary))
}

fn run(binary: &[u8], words: &[u32]) -> Vec<u32> {
    assert_valid(binary, "vulkan1.1");
    Dispatch::new(binary).storage(0, words).run().unwrap().read(0)
}

#[test]
#[ignore = "needs spirv-as and spirv-val"]
fn our_binaries_are_valid_and_spirv_as_reads_our_assembly() {
    for (name, source) in modules() {
        let (binary, env) = (assemble(&source), format!("spv1.{}", minor_version(&source)));
        let assembled = spirv_as(&opt_text(&["--emit=spvasm"], &binary), &env);
        assert_same(&opt_text(&["--emit=spvasm"], &assembled), &source, &name);
        if !source.contains("; Not for spirv-val") {
            spirula_tests::spirv_val(&through_text(&binary), &env).unwrap_or_else(|said| panic!("{name}: {said}"));
        }
    }
}

#[test]
#[ignore = "needs glslang, spirv-val and Vulkan"]
fn a_loop_with_an_early_break_finds_the_first_match() {
    let shader = through_text(&glslang(include_str!("reports/import_loop_early_break.comp"), "comp", "vulkan1.1", &[]));
    assert_eq!(run(&shader, &[7, 1, 2, 7, 4, 0])[5], 3);
    assert_eq!(run(&shader, &[9, 1, 2, 7, 4, 0])[5], 5);
}

#[test]
#[ignore = "needs spirv-as, spirv-val and Vulkan"]
fn a_case_can_leave_the_loop_around_its_switch() {
    let shader = through_text(&spirv_as(include_str!("reports/import_loop_exit_from_switch.spvasm"), "vulkan1.1"));
    assert_eq!(run(&shader, &[0, 4, 5, 0, 100, 0])[0], 9);
}

#[test]
#[ignore = "needs glslang, spirv-dis, spirv-val and Vulkan"]
fn loops_keep_their_own_controls() {
    let source = include_str!("reports/decoration_loop_control_swapped.comp");
    let shader = through_text(&glslang(source, "comp", "vulkan1.1", &[]));
    let assembly = spirv_dis(&shader);
    let merges = assembly.lines().filter(|line| line.contains("OpLoopMerge"));
    assert_eq!(Vec::from_iter(merges.filter_map(|line| line.split(' ').next_back())), ["None", "DontUnroll", "Unroll"]);
    assert_eq!(run(&shader, &[2, 0, 0]), [2, 6, 20]);
}
