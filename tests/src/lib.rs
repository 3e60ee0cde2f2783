//! What spirula's integration tests share. Every helper panics, with the tool's message, when it fails.

pub mod file_tests;
pub mod interpreted;
mod peers;
pub mod tensor_programs;
pub mod vector_programs;

pub use peers::{assert_valid, clang, glslang, mlir_opt, spirv_as, spirv_dis, spirv_val, tool};
use spirula_opt::Tool;

/// Runs `spirula-opt` in this process on `input`, and gives its output.
#[track_caller]
pub fn opt(args: &[&str], input: impl AsRef<[u8]>) -> Vec<u8> {
    let outcome = Tool::default().run(args, input.as_ref());
    assert!(outcome.status == 0, "spirula-opt {} ended with {}:\n{}", args.join(" "), outcome.status, outcome.stderr);
    outcome.stdout
}

/// The same as [`opt`], for output that is text.
#[track_caller]
pub fn opt_text(args: &[&str], input: impl AsRef<[u8]>) -> String {
    String::from_utf8(opt(args, input)).expect("the output is text")
}

/// Runs `spirula-opt` on an input that it must refuse with status 1, and gives its message.
#[track_caller]
pub fn opt_error(args: &[&str], input: impl AsRef<[u8]>) -> String {
    let outcome = Tool::default().run(args, input.as_ref());
    assert!(outcome.status == 1, "spirula-opt {} ended with {}:\n{}", args.join(" "), outcome.status, outcome.stderr);
    outcome.stderr
}
