//! GLSL shaders on Vulkan, before and after `-O`.

use spirula_tests::{assert_valid, glslang, opt, spirv_dis};
use spirula_vulkan::{Dispatch, Format, Image, Outputs, Sampler};

fn optimized(module: &[u8], env: &str, flags: &[&str]) -> Vec<u8> {
    let after = opt(&[flags, &["--emit=spirv"]].concat(), module);
    assert_valid(&after, env);
    after
}

/// Small multiples of a half, whose sums and products are exact.
fn numbers(count: usize, seed: u64) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| f32::from(rng.i8(-12..=12)) / 2.0).collect()
}

fn run(module: &[u8]) -> Outputs {
    let image = |seed| Image::new(Format::Rgba32F, &[4, 4], &numbers(64, seed));
    let buffers = Dispatch::new(module).storage(0, &numbers(128, 0)).uniform(1, &numbers(64, 1)).alias(5, 0);
    buffers.storage_image(2, image(2)).sampled_image(3, image(3)).sampler(4, Sampler::default()).run().unwrap()
}

/// Tries old and new SPIR-V, with and without debug information, and with that stripped.
fn assert_same_results(source: &str) {
    for (env, debug) in [("vulkan1.1", &[][..]), ("vulkan1.3", &[]), ("vulkan1.1", &["-g"]), ("vulkan1.3", &["-gVS"])] {
        let before = glslang(source, "comp", env, debug);
        let expected = run(&before);
        assert_ne!(expected.read::<f32>(0), numbers(128, 0), "the shader does nothing");
        for flags in [
            &["-O"][..],
            &["-O", "--spirv-strip-debug", "-O"],
            &["--inline", "--sroa", "--mem2reg", "--canonicalize", "--cse"],
        ] {
            let found = run(&optimized(&before, env, flags));
            for binding in [0, 2] {
                assert_eq!(found.read::<f32>(binding), expected.read::<f32>(binding), "{env} {debug:?} {flags:?}");
            }
        }
    }
}

macro_rules! same_results {
    ($($name:ident)*) => {$(
        #[test]
        #[ignore = "needs glslang, spirv-val and Vulkan"]
        fn $name() {
            assert_same_results(include_str!(concat!("shaders/", stringify!($name), ".comp")));
        }
    )*};
}

same_results!(floats matrices images shared aliased);

/// The words that a shader leaves after `-O`, and its disassembly.
fn words_after(source: &str, words: &[u32]) -> (Vec<u32>, String) {
    let module = optimized(&glslang(source, "comp", "vulkan1.1", &[]), "vulkan1.1", &["-O"]);
    (Dispatch::new(&module).storage(0, words).run().unwrap().read(0), spirv_dis(&module))
}

#[test]
#[ignore = "needs glslang, spirv-val and Vulkan"]
fn a_precise_sum_is_not_factored() {
    let source = include_str!("shaders/fold_precise_sum_refactored.comp");
    let (words, assembly) = words_after(source, &[0x4040_0000, 0x4b80_0000, 0x3f80_0000, 0]);
    assert_eq!((words[3], assembly.matches("NoContraction").count()), (0x4c40_0001, 3));
}

#[test]
#[ignore = "needs glslang, spirv-val and Vulkan"]
fn a_vector_of_three_divides_by_itself() {
    let (words, _) = words_after(include_str!("shaders/fold_vec3_self_division.comp"), &[2, 4, 8, 7, 0, 0, 0]);
    assert_eq!(words, [2, 4, 8, 7, 7, 7, 7]);
}

#[test]
#[ignore = "needs glslang, spirv-val and Vulkan"]
fn each_loop_keeps_its_own_control() {
    let (words, assembly) = words_after(include_str!("shaders/decoration_loop_control_swapped.comp"), &[2, 0, 0]);
    let merges = assembly.lines().filter(|line| line.contains("OpLoopMerge"));
    // The third loop asks to be unrolled, and is.
    assert_eq!(merges.filter_map(|line| line.split(' ').next_back()).collect::<Vec<_>>(), ["None", "DontUnroll"]);
    assert_eq!(words, [2, 6, 20]);
}

#[test]
#[ignore = "needs glslang, spirv-val and Vulkan"]
fn frozen_constants_do_what_specialization_does() {
    let source = "#version 450
        layout(local_size_x_id = 3) in;
        layout(constant_id = 0) const int count = 2;
        layout(constant_id = 1) const bool doubles = false;
        layout(constant_id = 2) const float scale = 1.0;
        layout(binding = 0) buffer Data { float f[]; };
        void main() {
          float copy[count + 1];
          for (int i = 0; i <= count; i++) copy[i] = f[8 + i] * scale;
          f[gl_LocalInvocationID.x] = copy[count] * (doubles ? 2.0 : 1.0) + float(gl_WorkGroupSize.x);
        }";
    for env in ["vulkan1.1", "vulkan1.3"] {
        let before = glslang(source, "comp", env, &[]);
        let after = optimized(&before, env, &["--spirv-set-spec-constants=values=0:5,1:true,2:-0.5,3:4 freeze", "-O"]);
        assert!(!spirv_dis(&after).contains("OpSpecConstant"));
        let specialized =
            Dispatch::new(&before).specialize(0, 5).specialize(1, 1).specialize(2, -0.5_f32).specialize(3, 4);
        let [expected, found] =
            [specialized, Dispatch::new(&after)].map(|shader| shader.storage(0, &numbers(16, 0)).run().unwrap());
        assert_eq!(found, expected);
    }
}
