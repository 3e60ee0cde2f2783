//! Each schedule gives the interpreter's numbers on a device. `SEEDS=N` tries more random programs.

use serde_json::{Value, json};
use spirula_run::{Device, Program};
use spirula_tests::opt;

use crate::case::{Case, source};

const SCHEDULES: [&str; 2] = ["--linalg-to-vulkan=schedule=gpu", "--linalg-to-vulkan=schedule=cpu"];

pub(crate) fn device() -> &'static Device {
    Device::shared().unwrap()
}

fn profile() -> Value {
    serde_json::from_str(&device().profile()).unwrap()
}

fn compile(text: &str, schedule: &str, profile: &Value) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, profile.to_string()).unwrap();
    opt(&[schedule, "--emit=program", &format!("--target-profile={}", file.path().display())], text)
}

#[track_caller]
fn check_on(case: &Case, profile: &Value) {
    for schedule in SCHEDULES {
        let program = compile(&case.text, schedule, profile);
        let model = spirula_run::load(device(), "test.program", &program, Default::default()).unwrap();
        case.assert_tensors(&model.call(&case.tensors()).unwrap(), schedule);
    }
}

#[track_caller]
fn check(name: &str, sizes: [i64; 3]) {
    Case::both(name, sizes).iter().for_each(|case| check_on(case, &profile()));
}

#[test]
#[ignore = "needs Vulkan"]
fn contractions_of_any_size() {
    check("dense", [13, 67, 19]);
    check("dense", [1, 9, 40]);
    check_on(&Case::new(source("convolution", [0; 3])), &profile());
}

#[test]
#[ignore = "needs Vulkan"]
fn packed_weights() {
    let numbers = (0..19).map(|row| Vec::from_iter((0..21).map(|column| f64::from((7 * row + column) % 13) / 8.0)));
    let case = Case::new(format!(
        "func.func @main(%x: tensor<5x19xf32>, %c: tensor<5x21xf32>) -> tensor<5x21xf32> {{
           %w = arith.constant dense<{:?}> : tensor<19x21xf32>
           %y = linalg.matmul ins(%x, %w : tensor<5x19xf32>, tensor<19x21xf32>) outs(%c : tensor<5x21xf32>) -> tensor<5x21xf32>
           return %y : tensor<5x21xf32>
         }}",
        Vec::from_iter(numbers)
    ));
    assert!(spirula_tests::opt_text(&["--model-to-kernels=schedule=cpu"], &case.text).contains("plan.pack"));
    check_on(&case, &profile());
}

#[test]
#[ignore = "needs Vulkan"]
fn cooperative_matrices() {
    for case in Case::both("narrow_types", [35, 9, 21]) {
        let file = compile(&case.text, SCHEDULES[0], &profile());
        assert!(Program::read(&file).unwrap().plan().kernels.iter().any(|kernel| kernel.matrices.is_some()));
        check_on(&case, &profile());
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn masks_keep_their_infinities() {
    check("attention", [7, 2, 4]);
    check("attention", [2, 131, 3]);
}

#[test]
#[ignore = "needs Vulkan"]
fn reductions() {
    check("rows", [3, 0, 150]);
    check("total", [3, 0, 11_111]);
}

#[test]
#[ignore = "needs Vulkan"]
fn sorts_scans_scatters_and_gathers() {
    check("ordering", [2, 0, 70]);
    check("lookup", [9, 8, 0]);
}

#[test]
#[ignore = "needs Vulkan"]
fn corners_of_sizes_and_indices() {
    check("corners", [5, 0, 3]);
    check("corners", [7, 2, 20]);
}

/// The device with only 32-bit types, the shortest grid rows that still work, and tiny bindings.
#[test]
#[ignore = "needs Vulkan"]
fn the_least_device() {
    let mut profile = profile();
    let device = &mut profile["capabilities"]["device"];
    device["features"] = json!({});
    let limits = &mut device["properties"]["VkPhysicalDeviceProperties"]["limits"];
    limits["maxComputeWorkGroupCount"] = json!([2, 65_535, 65_535]);
    limits["maxStorageBufferRange"] = json!(1024);
    for name in ["narrow_types", "lookup", "rows"] {
        check_on(&Case::new(source(name, [17, 20, 18])), &profile);
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn random_programs() {
    for seed in 0..std::env::var("SEEDS").map_or(12, |count| count.parse().unwrap()) {
        check_on(&Case::random(seed), &profile());
    }
}
