//! Writes `opt/hot_code.ld`, which has the linker put the code of everyday runs together. It needs valgrind and glslang.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::{Bench, CONVERT, FUNCTIONS};
use crate::{Result, succeed};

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
    let shared = for_shaders.intersection(&for_text);
    for stem in for_shaders.difference(&for_text).chain(shared).chain(for_text.difference(&for_shaders)) {
        // The first star stands for `_ZN`, and for `unlikely.` if the function is cold.
        writeln!(script, "*(.text.*{stem}*)")?;
    }
    Ok(fs::write(root.join("opt/hot_code.ld"), script + "} } INSERT BEFORE .text;\n")?)
}

/// The [`stem`] of each function that a run executes.
fn executed(bench: &Bench, flags: &str, input: &Path) -> Result<BTreeSet<String>> {
    let profile = bench.folder.join("profile");
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]);
    valgrind.arg(format!("--callgrind-out-file={}", profile.display())).arg(&bench.tool);
    succeed(valgrind.args(flags.split_whitespace()).arg(input).arg("-o").arg(bench.folder.join("output")))?;
    Ok(fs::read_to_string(profile)?.lines().filter_map(|line| stem(line.strip_prefix("fn=")?)).collect())
}

/// A mangled name without its hash, which differs from build to build.
fn stem(symbol: &str) -> Option<String> {
    match symbol.strip_prefix("_ZN") {
        Some(path) => Some(path[..path.rfind("17h")? + 3].into()),
        // The standard library is mangled in another way, and is small.
        None => ["_R", "main"].into_iter().find(|start| symbol.starts_with(start)).map(String::from),
    }
}
