//! Writes `opt/hot_code.ld`, which has the linker put the code of everyday runs together. It needs valgrind, nm and
//! glslang.
//!
//! Only a hash tells the instances of a generic function apart, and that depends on the compiler, our version and the
//! features of the build. So before a release, give this the tools of `cargo build --release` and of `cargo install`.

use std::collections::BTreeSet;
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

pub(crate) fn run(tools: &[&str]) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut for_shaders = BTreeSet::new();
    let mut for_text = BTreeSet::new();
    for tool in tools {
        let bench = Bench::of(tool.into())?;
        for name in SHADERS {
            let source = root.join("tests/tests/optimize/shaders").join(name);
            let binary = bench.folder.join("shader.spv");
            let flags = ["--quiet", "--target-env", "vulkan1.3", "-o"];
            succeed(Command::new("glslang").args(flags).arg(&binary).arg(source))?;
            for_shaders.extend(executed(&bench, "-O --emit=spirv", &binary)?);
        }
        let text = bench.input(FUNCTIONS, 15_000)?;
        for_text.extend(executed(&bench, "--canonicalize --cse", &text)?);
        for_text.extend(executed(&bench, CONVERT, &text)?);
    }

    let shared = for_shaders.intersection(&for_text);
    let in_order = for_shaders.difference(&for_text).chain(shared).chain(for_text.difference(&for_shaders));
    let mut script = format!("{HEADER}SECTIONS {{ .text.hot : {{\n");
    script.extend(in_order.clone().map(|name| line(name)));
    // In a build with other hashes, these still keep the instances near.
    let generic = in_order.filter(|name| stem(name) != *name).map(|name| line(stem(name)));
    script.extend(BTreeSet::from_iter(generic));
    Ok(fs::write(root.join("opt/hot_code.ld"), script + "} } INSERT BEFORE .text;\n")?)
}

/// Places the functions whose names start so. The first star stands for `_ZN`, and for `unlikely.` if one is cold.
fn line(name: &str) -> String {
    format!("*(.text.*{name}*)\n")
}

/// The [`stem`] of each function that a run executes, or its whole name if it is an instance of a generic one.
fn executed(bench: &Bench, flags: &str, input: &Path) -> Result<BTreeSet<String>> {
    let profile = bench.folder.join("profile");
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]);
    valgrind.arg(format!("--callgrind-out-file={}", profile.display())).arg(&bench.tool);
    succeed(valgrind.args(flags.split_whitespace()).arg(input).arg("-o").arg(bench.folder.join("output")))?;
    let generic = generic_stems(&bench.tool)?;
    let profile = fs::read_to_string(profile)?;
    let names = profile.lines().filter_map(|line| name(line.strip_prefix("fn=")?));
    Ok(names.map(|name| if generic.contains(stem(name)) { name } else { stem(name) }.into()).collect())
}

/// What a line of the script calls a function of ours.
fn name(symbol: &str) -> Option<&str> {
    // The standard library is mangled in another way, and is small.
    let of_library = || ["_R", "main"].into_iter().find(|start| symbol.starts_with(start));
    symbol.strip_prefix("_ZN").or_else(of_library)
}

/// A name without its hash.
fn stem(name: &str) -> &str {
    name.rfind("17h").map_or(name, |start| &name[..start + 3])
}

/// The stems that several functions of the program have.
fn generic_stems(program: &Path) -> Result<BTreeSet<String>> {
    let symbols = String::from_utf8(Command::new("nm").arg("--just-symbols").arg(program).output()?.stdout)?;
    let stems = symbols.lines().filter_map(|symbol| symbol.strip_prefix("_ZN")).map(stem);
    let mut seen = BTreeSet::new();
    Ok(stems.filter(|&stem| !seen.insert(stem)).map(String::from).collect())
}
