//! The `spirula-run` command.

use std::path::Path;
use std::process::{Command, Output};

use spirula_opt::npy::{Dtype, Npy};

const MODEL: &str = "../examples/model/classifier.mlir";
const INPUT: &str = "--input=../examples/model/points.npy";
/// What NumPy gives for them.
const SHARES: [f32; 6] = [0.858_981, 0.070_509, 0.070_509, 0.003_997, 0.978_088, 0.017_914];

fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spirula-run"));
    command.args(args);
    command
}

fn writing(path: &Path) -> String {
    format!("--output={}", path.display())
}

#[track_caller]
fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_fails(command: &mut Command, status: i32, wanted: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && message.contains(wanted), "{}: {message}", output.status);
}

#[test]
fn bad_usage_and_a_missing_driver_are_explained() {
    assert_fails(&mut command(&[]), 2, "no model is given");
    assert_fails(&mut command(&[MODEL, "--repeat=0"]), 2, "--help");
    assert_fails(&mut command(&["absent.mlir"]), 1, "cannot read absent.mlir");
    assert_fails(command(&[MODEL, INPUT]).env("VK_DRIVER_FILES", "absent.json"), 1, "install your GPU's Vulkan driver");
}

/// The program that the first release of the format wrote is among them.
#[test]
#[ignore = "needs Vulkan"]
fn a_model_and_a_stored_program_give_the_shares() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shares.npy");
    for model in [MODEL, "../tests/released/0.2/classifier.program"] {
        printed(command(&[model, INPUT, &writing(&path)]).output().unwrap());
        let array = Npy::read(&std::fs::read(&path).unwrap(), Dtype::named("f32").unwrap()).unwrap();
        assert_eq!(array.shape, [2, 3]);
        for (&bytes, wanted) in array.bytes.as_chunks().0.iter().zip(SHARES) {
            assert!((f32::from_le_bytes(bytes) - wanted).abs() < 1e-5, "{model}: {:?}", array.bytes);
        }
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn it_prints_a_summary_the_time_and_a_profile() {
    let text = printed(command(&[MODEL, INPUT, "--repeat=3", "--profile"]).output().unwrap());
    for wanted in ["output 0: tensor<2x3xf32> [0.85", "ms a run (the median of 3", "classifier.mlir:"] {
        assert!(text.contains(wanted), "{text}");
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn a_failure_writes_no_output() {
    let folder = tempfile::tempdir().unwrap();
    let [output, input, program] = ["out.npy", "in.npy", "cut.program"].map(|name| folder.path().join(name));
    let wide = Npy { dtype: Dtype::named("f64").unwrap(), shape: vec![1, 2], bytes: vec![0; 16] };
    std::fs::write(&input, wide.write().unwrap()).unwrap();
    std::fs::write(&program, &std::fs::read("../tests/released/0.2/classifier.program").unwrap()[..200]).unwrap();
    let wrong_input = format!("--input={}", input.display());
    assert_fails(
        &mut command(&[MODEL, &wrong_input, &writing(&output)]),
        1,
        "in.npy: the elements are '<f8', not '<f4'",
    );
    assert_fails(&mut command(&[program.to_str().unwrap(), INPUT, &writing(&output)]), 1, "the program is damaged");
    assert_fails(&mut command(&[MODEL, INPUT, &writing(&output), "--device=absent"]), 1, "no device is `absent`");
    // Lavapipe has "256 bits" in its name.
    assert_fails(&mut command(&[MODEL, INPUT, &writing(&output), "--device=56"]), 1, "no device is `56`");
    assert!(!output.exists());
}
