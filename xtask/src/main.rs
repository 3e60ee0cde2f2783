//! Table generation, the benchmark, and the listing of the public API.

mod api;
mod bench;
mod tables;

use std::path::Path;
use std::process::{Command, ExitCode};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const USAGE: &str = "usage: cargo xtask tables SPIRV-Headers/include/spirv/unified1 Vulkan-Docs/xml/vk.xml
       cargo xtask bench [FILTER]
       cargo xtask bench-calls
       cargo xtask hot-code SPIRULA-OPT...
       cargo xtask api [--write]";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match *args.iter().map(String::as_str).collect::<Vec<_>>() {
        ["tables", folder, registry] => tables::generate(Path::new(folder), Path::new(registry)),
        ["bench"] => bench::run(""),
        ["bench", filter] => bench::run(filter),
        ["bench-calls"] => bench::calls::run(),
        ["hot-code", ref tools @ ..] if !tools.is_empty() => bench::hot_code::run(tools),
        ["api"] => api::run(false),
        ["api", "--write"] => api::run(true),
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

fn succeed(command: &mut Command) -> Result<()> {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}
