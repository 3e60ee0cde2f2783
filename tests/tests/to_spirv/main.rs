//! `--gpu-to-vulkan`, judged by what its shaders compute on Vulkan.

mod defaults;
mod interface;
mod loops;
mod numbers;
mod outlined;
mod printing;
mod programs;
mod shuffles;
mod vectors;

use spirula_tests::{assert_valid, opt};
use spirula_vulkan::Dispatch;

/// A file with one `gpu.module`, for a Vulkan 1.1 device that has only these optional capabilities.
fn module_for(capabilities: &[&str], kernels: &str) -> String {
    let capabilities = [&["Shader"], capabilities].concat().join(", ");
    format!(
        "module attributes {{gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, \
         [{capabilities}], [SPV_KHR_8bit_storage, SPV_KHR_float_controls, SPV_EXT_shader_atomic_float_add, \
         SPV_KHR_cooperative_matrix, SPV_KHR_integer_dot_product, SPV_KHR_vulkan_memory_model]>, \
         #spirv.resource_limits<>>}} \
         {{ gpu.module @kernels {{ {kernels}\n}} }}"
    )
}

fn compile(source: &str) -> Vec<u8> {
    opt(&["--gpu-to-vulkan", "--emit=spirv"], source)
}

fn compile_and_validate(source: &str) -> Vec<u8> {
    let shader = compile(source);
    assert_valid(&shader, "vulkan1.1");
    shader
}

#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_loop_that_runs_zero_times_gives_its_initial_value() {
    let shader = compile_and_validate(include_str!("zero_trip_loop.mlir"));
    for (trips, result) in [(0, 9), (3, 72), (-1, 9)] {
        let outputs = Dispatch::new(&shader).storage(0, &[trips, 9, 0, 0]).run().unwrap();
        assert_eq!(outputs.read::<i32>(0), [trips, 9, result, 0]);
    }
}
