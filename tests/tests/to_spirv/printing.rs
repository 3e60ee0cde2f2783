//! `gpu.printf`, judged by what Khronos's validation layer prints.

use std::process::Command;

use spirula_tests::assert_valid;
use spirula_vulkan::Dispatch;

use crate::compile;

const KERNEL: &str = r#"gpu.module @kernels {
  gpu.func @main(%m: memref<i8>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %id = gpu.thread_id x
    %byte = memref.load %m[] : memref<i8>
    %half = arith.sitofp %byte : i8 to f16
    %long = arith.constant 5000000000 : i64
    %yes = arith.constant true
    gpu.printf "<%lld: %hhi %u %5.2f %lld %d>\n", %id, %byte, %byte, %half, %long, %yes : index, i8, i8, f16, i64, i1
    gpu.return
  }
}"#;

/// The layer must be there when a process first meets Vulkan, so the next test runs this one in a process of its own.
#[test]
#[ignore = "needs spirv-val and Vulkan"]
fn a_kernel_that_prints_runs() {
    let shader = compile(KERNEL);
    assert_valid(&shader, "vulkan1.3");
    let outputs = Dispatch::new(&shader).storage(0, &[-3_i8, 0, 0, 0]).run().unwrap();
    assert_eq!(outputs.read::<i8>(0), [-3, 0, 0, 0]);
}

#[test]
#[ignore = "needs Vulkan and its validation layer"]
fn each_invocation_prints_its_numbers() {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--ignored", "--exact", "printing::a_kernel_that_prints_runs"])
        // `.ci/run` installs the layer outside the system's folders.
        .envs(std::env::var_os("LAYER_LIBRARIES").map(|folders| ("LD_LIBRARY_PATH", folders)))
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .env("VK_LAYER_PRINTF_ENABLE", "1")
        .env("VK_LAYER_PRINTF_TO_STDOUT", "1")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    for id in 0..2 {
        assert!(printed.contains(&format!("<{id}: -3 253 -3.00 5000000000 1>")), "{printed}");
    }
}
