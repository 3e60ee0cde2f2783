//! Links an optimized command line on Linux so that it starts quickly, since start-up is most of the time of a small
//! shader.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=hot_code.ld");
    let script = PathBuf::from(variable("CARGO_MANIFEST_DIR")).join("hot_code.ld");
    let arguments = [
        // A position-independent executable first patches every pointer in its tables.
        "-no-pie".to_owned(),
        // The unwinder is small, and each shared library takes a tenth of a millisecond to load.
        "-Wl,--push-state,--whole-archive,-Bstatic,-lgcc_eh,--pop-state".to_owned(),
        format!("-T{}", script.display()),
    ];
    let is_linux = variable("CARGO_CFG_TARGET_OS") == "linux" && variable("CARGO_CFG_TARGET_ENV") == "gnu";
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    let is_command = env::var_os("CARGO_FEATURE_CLI").is_some();
    if !is_linux || !is_command || is_static || variable("OPT_LEVEL") == "0" {
        return;
    }
    // Linux caches a file that was written through a mapping page by page. Until it leaves the cache, it then
    // starts up to a tenth slower than a copy.
    let as_a_copy = ["-Wl,--no-mmap-output-file".to_owned()];
    for arguments in [&arguments[..], &as_a_copy].into_iter().filter(|arguments| linker_takes(arguments)) {
        arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Links an empty program. Neither gold nor mold takes the script.
fn linker_takes(arguments: &[String]) -> bool {
    let source = PathBuf::from(variable("OUT_DIR")).join("empty.rs");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).args(["--out-dir", &variable("OUT_DIR"), "--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    std::fs::write(&source, "fn main() {}").is_ok() && rustc.output().is_ok_and(|output| output.status.success())
}
