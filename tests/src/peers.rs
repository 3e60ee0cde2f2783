//! Outside tools, found on the `PATH`. A test that calls one is marked `#[ignore = "needs TOOL"]`.

use std::io::Write;
use std::process::{Command, Stdio};

/// Runs a program on `input`. Gives its standard output, or all that it said when it fails.
pub fn tool(program: &str, args: &[&str], input: impl AsRef<[u8]>) -> Result<Vec<u8>, String> {
    let mut command = Command::new(program);
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        command.spawn().unwrap_or_else(|error| panic!("cannot run {program} (is it on the PATH?): {error}"));
    let (mut stdin, input) = (child.stdin.take().expect("piped"), input.as_ref());
    let output = std::thread::scope(|scope| {
        // A tool that fails early stops reading; its own message says more than the broken pipe.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().expect("the child was started")
    });
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = [output.stderr, output.stdout].concat();
    Err(format!("{program} {}: {}", args.join(" "), String::from_utf8_lossy(&said)))
}

fn must(program: &str, args: &[&str], input: impl AsRef<[u8]>) -> Vec<u8> {
    tool(program, args, input).unwrap_or_else(|said| panic!("{said}"))
}

/// What spirv-val says against `module` under `env`, such as `vulkan1.1` or `spv1.4`.
pub fn spirv_val(module: &[u8], env: &str) -> Result<(), String> {
    tool("spirv-val", &["--target-env", env, "-"], module).map(drop)
}

/// Panics unless spirv-val accepts `module` under `env`.
#[track_caller]
pub fn assert_valid(module: &[u8], env: &str) {
    if let Err(said) = spirv_val(module, env) {
        panic!("{said}");
    }
}

/// Assembles SPIR-V text.
pub fn spirv_as(source: &str, env: &str) -> Vec<u8> {
    must("spirv-as", &["--target-env", env, "-", "-o", "-"], source)
}

/// Disassembles a SPIR-V binary.
pub fn spirv_dis(module: &[u8]) -> String {
    String::from_utf8_lossy(&must("spirv-dis", &["--no-color", "-"], module)).into_owned()
}

/// Compiles GLSL for a `stage` such as `comp` or `frag`, with any more `flags`.
pub fn glslang(source: &str, stage: &str, env: &str, flags: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let output = folder.path().join("shader.spv");
    let path = output.to_str().expect("a UTF-8 path");
    must("glslang", &[&["--quiet", "--stdin", "-S", stage, "--target-env", env, "-o", path], flags].concat(), source);
    std::fs::read(output).expect("glslang's output")
}

/// Runs mlir-opt on `source`.
pub fn mlir_opt(args: &[&str], source: &str) -> String {
    String::from_utf8_lossy(&must("mlir-opt", args, source)).into_owned()
}

/// Compiles OpenCL C 1.2 to 32-bit SPIR-V, with `flags` such as `-O2`.
pub fn clang(source: &str, flags: &[&str]) -> Vec<u8> {
    let fixed = ["--target=spirv32", "-cl-std=CL1.2", "-fno-crash-diagnostics", "-c", "-x", "cl", "-", "-o", "-"];
    must("clang", &[&fixed, flags].concat(), source)
}
