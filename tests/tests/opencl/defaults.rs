//! Kernels that a lowering easily gets wrong without a sign. Each must be right with no option given.

use spirula_tests::{assert_valid, clang, opt, spirv_dis};

use crate::host::{Program, at_every_level, buffer, value};

const FLOAT_CONTROLS_2: [&str; 3] = ["-O2", "-mllvm", "--spirv-ext=+SPV_KHR_float_controls2"];

fn assembly(source: &str, clang_flags: &[&str], target: &str) -> String {
    let flag = format!("--target-env={target}");
    let shader = opt(&["--opencl-to-vulkan", &flag, "--emit=spirv"], clang(source, clang_flags));
    assert_valid(&shader, "vulkan1.3");
    spirv_dis(&shader)
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn conversions_keep_their_rounding() {
    let program = Program::new(include_str!("defaults/conversions_lose_rounding.cl"), &["-O2"], "");
    let results = program.run("k", &[buffer(&[16_777_217, 0]), buffer(&[0.1_f64, 0.0]), buffer(&[0.1_f32, 0.0])], 1, 1);
    assert_eq!(results.read::<i32>(0)[1], 16_777_216);
    assert_eq!(results.read::<f64>(1)[1], f64::from(0.1_f32));
    assert_eq!(results.read::<f32>(2)[1], 1638.0 / 16384.0);
}

#[test]
#[ignore = "needs clang and spirv-val"]
fn conversions_round_to_nearest_even() {
    let source = include_str!("defaults/nearest_even_dropped.cl");
    let with_mode = assembly(source, &["-O2"], "vulkan1.3");
    for width in [16, 32, 64] {
        assert!(with_mode.contains(&format!("RoundingModeRTE {width}")), "{with_mode}");
    }
    let without_mode = assembly(source, &["-O2"], "vulkan1.3,-RoundingModeRTE");
    assert!(!without_mode.contains("RoundingModeRTE"), "{without_mode}");
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_default_mode_without_flags_allows_no_regrouping() {
    let flags = [&FLOAT_CONTROLS_2[..], &["--target=spirv64"]].concat();
    let program = Program::new(include_str!("defaults/no_contraction_missing.cl"), &flags, "");
    assert_eq!(program.run("k", &[buffer(&[2.3_f32, 0.0])], 1, 1).read::<f32>(0)[1], 2.0);
}

#[test]
#[ignore = "needs clang and spirv-val"]
fn an_image_that_crosses_a_barrier_is_coherent() {
    let text = assembly(include_str!("defaults/image_not_coherent.cl"), &["-O2", "-cl-std=CL2.0"], "vulkan1.3");
    assert!(text.contains("OpDecorate %k_arg0 Coherent"), "{text}");
}

#[test]
#[ignore = "needs clang and spirv-val"]
fn fma_is_one_instruction_only_where_that_is_exact() {
    let source = "kernel void k(global float *f) { f[0] = fma(f[0], f[1], f[2]); }";
    assert!(assembly(source, &["-O2"], "vulkan1.3,+FMAKHR").contains("OpFmaKHR"));
    // Permission to fuse other ops does not allow splitting this one.
    let may_contract = [&FLOAT_CONTROLS_2[..], &["-ffp-contract=fast"]].concat();
    assert!(!assembly(source, &may_contract, "vulkan1.3").contains("Fma"));
}

#[test]
#[ignore = "needs clang, spirv-val and Vulkan"]
fn a_loop_may_compare_pointers_into_a_chosen_buffer() {
    let source = "kernel void k(global int *a, global int *b, int n) {
        global int *first = n & 1 ? a : b;
        for (global int *p = first; p < first + n; p++) *p += 1;
    }";
    at_every_level(source, |program| {
        let results = program.run("k", &[buffer(&[0; 3]), buffer(&[0; 3]), value(2)], 1, 1);
        assert_eq!([0, 1].map(|ordinal| results.read::<i32>(ordinal)), [[0, 0, 0], [1, 1, 0]]);
    });
}
