//! Writes `opt/hot_code.ld`, which has the linker put the code of everyday runs together. It needs valgrind, nm and
//! glslang.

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

    let shared = for_shaders.intersection(&for_text);
    let in_order = for_shaders.difference(&for_text).chain(shared).chain(for_text.difference(&for_shaders));
    let generic = generic_stems(&bench.tool)?;
    let mut script = format!("{HEADER}SECTIONS {{ .text.hot : {{\n");
    let mut other_instances = BTreeSet::new();
    for symbol in in_order {
        // Only its hash tells an instance of a generic function from the many that are not run.
        let is_instance = generic.contains(stem(symbol));
        script += &line(if is_instance { symbol } else { stem(symbol) });
        other_instances.extend(is_instance.then(|| line(stem(symbol))));
    }
    // Another compiler gives other hashes, and then these still keep the instances near.
    script.extend(other_instances);
    Ok(fs::write(root.join("opt/hot_code.ld"), script + "} } INSERT BEFORE .text;\n")?)
}

/// Places the functions whose names start so. The first star stands for `_ZN`, and for `unlikely.` if one is cold.
fn line(name: &str) -> String {
    format!("*(.text.*{name}*)\n")
}

/// The name of each function that a run executes.
fn executed(bench: &Bench, flags: &str, input: &Path) -> Result<BTreeSet<String>> {
    let profile = bench.folder.join("profile");
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]);
    valgrind.arg(format!("--callgrind-out-file={}", profile.display())).arg(&bench.tool);
    succeed(valgrind.args(flags.split_whitespace()).arg(input).arg("-o").arg(bench.folder.join("output")))?;
    Ok(fs::read_to_string(profile)?.lines().filter_map(|line| name(line.strip_prefix("fn=")?)).collect())
}

/// What a line of the script calls a function of ours.
fn name(symbol: &str) -> Option<String> {
    // The standard library is mangled in another way, and is small.
    let of_library = || ["_R", "main"].into_iter().find(|start| symbol.starts_with(start));
    symbol.strip_prefix("_ZN").or_else(of_library).map(String::from)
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
