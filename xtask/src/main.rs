//! Table generation and benchmarks.

mod tables;

use std::path::Path;
use std::process::ExitCode;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const USAGE: &str = "usage: cargo xtask tables GRAMMAR_FOLDER   (include/spirv/unified1 of SPIRV-Headers)";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match *args.iter().map(String::as_str).collect::<Vec<_>>() {
        ["tables", folder] => tables::generate(Path::new(folder)),
        _ => Err(USAGE.into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
