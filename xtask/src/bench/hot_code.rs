//! Writes `opt/hot_code.ld`, which has the linker put the code of everyday runs together. It needs valgrind and glslang.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::{Bench, CONVERT, FUNCTIONS};
use crate::{Result, succeed};

/// A function stands for all that share this much of its path, so that the list outlasts most edits.
const PATH_SEGMENTS: usize = 4;

const SHADERS: [&str; 8] = [
    "floats.comp",
    "image_leaves_block.frag",
    "images.comp",
    "invariant_shared_work.vert",
    "large_struct_copy.comp",
    "matrices.comp",
    "sample_member_erased.frag",
    "shared.comp",
];

const HEADER: &str = "\
/* Written by `cargo xtask hot-code`. The code that everyday runs execute comes first, so that they touch fewer pages.
   A line that has gone stale does no harm. */
";

pub(crate) fn run() -> Result<()> {
    let bench = Bench::new()?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut for_shaders = BTreeSet::new();
    for name in SHADERS {
        let binary = bench.folder.join("shader.spv");
        let flags = ["--quiet", "--target-env", "vulkan1.3", "-o"];
        succeed(
            Command::new("glslang").args(flags).arg(&binary).arg(root.join("tests/tests/optimize/shaders").join(name)),
        )?;
        for_shaders.extend(executed(&bench, "-O --emit=spirv", &binary)?);
    }
    let text = bench.input(FUNCTIONS, 15_000)?;
    let mut for_text = executed(&bench, "--canonicalize --cse", &text)?;
    for_text.extend(executed(&bench, CONVERT, &text)?);

    let mut script = format!("{HEADER}SECTIONS {{ .text.hot : {{\n");
    for prefix in for_shaders.iter().chain(for_text.difference(&for_shaders)) {
        writeln!(script, "*(.text.{prefix}*)")?;
    }
    Ok(fs::write(root.join("opt/hot_code.ld"), script + "} } INSERT BEFORE .text;\n")?)
}

/// The [`prefix`] of each function that a run executes.
fn executed(bench: &Bench, flags: &str, input: &Path) -> Result<BTreeSet<String>> {
    let profile = bench.folder.join("profile");
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]);
    valgrind.arg(format!("--callgrind-out-file={}", profile.display())).arg(&bench.tool);
    succeed(valgrind.args(flags.split_whitespace()).arg(input).arg("-o").arg(bench.folder.join("output")))?;
    Ok(fs::read_to_string(profile)?.lines().filter_map(|line| prefix(line.strip_prefix("fn=")?)).collect())
}

/// The start of a mangled name, without its hash. Each segment of its path is written after its length.
fn prefix(symbol: &str) -> Option<String> {
    // The standard library is mangled in another way, and is small.
    if symbol.starts_with("_R") {
        return Some("_R".into());
    }
    let mut rest = symbol.strip_prefix("_ZN")?;
    for _ in 0..PATH_SEGMENTS {
        let digits = rest.find(|c: char| !c.is_ascii_digit())?;
        let after = rest.get(digits + rest[..digits].parse::<usize>().ok()?..)?;
        let is_hash = after.starts_with('E');
        if is_hash {
            break;
        }
        rest = after;
    }
    Some(symbol[..symbol.len() - rest.len()].into())
}
