//! Runs the file tests under `tests/files`.

use spirula_opt::{FileTests, Tool};

fn main() -> std::process::ExitCode {
    FileTests::new(Tool::default()).main("files")
}
