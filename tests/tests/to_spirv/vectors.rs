//! Random programs of `vector` ops leave the same numbers in their buffers on Vulkan as in the interpreter.

use spirula_tests::interpreted::parse;
use spirula_tests::vector_programs::{OUT, PARAMETERS, Tensors, body, function, interpret, work};
use spirula_tests::{assert_valid, opt};
use spirula_vulkan::Dispatch;

/// A target without integer dot products, one with them on words, and one with them on vectors of bytes.
const TARGETS: [&str; 3] = [
    "v1.3, [Shader], []",
    "v1.3, [Shader, DotProduct, DotProductInput4x8BitPacked], [SPV_KHR_integer_dot_product]",
    "v1.3, [Shader, Int8, DotProduct, DotProductInput4x8Bit], [SPV_KHR_integer_dot_product]",
];

fn compile(seed: u64, body: &str) -> Vec<u8> {
    let target = TARGETS[seed as usize % TARGETS.len()];
    let source = format!(
        "module attributes {{gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<{target}>, \
         #spirv.resource_limits<>>}} {{ gpu.module @kernels {{ gpu.func @main({PARAMETERS}) kernel \
         attributes {{known_block_size = array<i32: 1, 1, 1>}} {{\n{body}  gpu.return\n}} }} }}"
    );
    opt(&["--gpu-to-vulkan", "--emit=spirv"], source)
}

#[test]
fn random_programs_compile() {
    for seed in 0..12 {
        assert!(compile(seed, &body(seed, Tensors::Forbidden)).starts_with(&0x0723_0203_u32.to_le_bytes()));
    }
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn random_programs_compute_what_the_interpreter_does() {
    for seed in 0..36 {
        let (body, work) = (body(seed, Tensors::Forbidden), work(seed));
        let shader = compile(seed, &body);
        assert_valid(&shader, "vulkan1.1");
        let outputs = Dispatch::new(&shader).storage(0, &work).storage(1, &[0_i32; OUT]).run().unwrap();
        let expected = interpret(&parse(&function(&body)), &work);
        assert_eq!([0, 1].map(|binding| outputs.read::<i32>(binding)), expected, "seed {seed}:\n{body}");
    }
}
