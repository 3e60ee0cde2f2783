//! Writes `opt/hot_code.ld`, which has the linker put the code of everyday runs together. It needs valgrind, nm and
//! glslang.
//!
//! Only a hash tells the instances of a generic function apart, and that depends on the compiler, our version and the
//! features of the build. So before a release, give this the tools of `cargo build --release` and of `cargo install`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Bench, CONVERT, FUNCTIONS};
use crate::{Result, succeed};

const HEADER: &str = "\
/* Written by `cargo xtask hot-code`. The code that everyday runs execute comes first, so that they touch fewer pages.
   A line that has gone stale does no harm. */
";

/// How the names of the standard library start, which are mangled in another way than ours.
const LIBRARY: &str = "_R";

pub(crate) fn run(tools: &[&str]) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    // By function, how many of the shaders need it.
    let mut needed = BTreeMap::<String, usize>::new();
    for tool in tools {
        let bench = Bench::of(fs::canonicalize(tool)?)?;
        let generic = generic_stems(&bench.tool)?;
        let mut run = |flags: &str, input: &Path, weight: usize| -> Result<()> {
            let names = executed(&bench, &generic, flags, input)?;
            names.into_iter().for_each(|name| *needed.entry(name).or_default() += weight);
            Ok(())
        };
        let binary = bench.folder.join("shader.spv");
        let compile = |source: &Path| {
            let flags = ["--quiet", "--target-env", "vulkan1.3", "-o"];
            Command::new("glslang").args(flags).arg(&binary).arg(source).output().map(|output| output.status.success())
        };
        for source in fs::read_dir(root.join("tests/tests/optimize/shaders"))? {
            // A few are templates, which their tests fill in.
            if compile(&source?.path())? {
                run("-O -o output.spv", &binary, 1)?;
            }
        }
        if !compile(&root.join("xtask/src/bench/integers.frag"))? {
            return Err("integers.frag does not compile".into());
        }
        run("-O --emit=spirv -o -", &binary, 1)?;
        let text = bench.input(FUNCTIONS, 15_000)?;
        run("--canonicalize --cse -o output.mlir", &text, 0)?;
        run(&format!("{CONVERT} -o output.mlir"), &text, 0)?;
    }

    let mut in_order = Vec::from_iter(needed.keys());
    in_order.sort_by_key(|&name| Reverse(needed[name]));
    let mut script = format!("{HEADER}SECTIONS {{ .text.hot : {{\n");
    script.extend(in_order.iter().map(|name| line(name)));
    // In a build with other hashes, these still keep the instances near.
    let generic = in_order.into_iter().filter(|name| stem(name) != *name).map(|name| line(stem(name)));
    script.extend(BTreeSet::from_iter(generic.chain([line(LIBRARY)])));
    Ok(fs::write(root.join("opt/hot_code.ld"), script + "} } INSERT BEFORE .text;\n")?)
}

/// Places the functions whose names start so. The first star stands for `_ZN`, and for `unlikely.` if one is cold.
fn line(name: &str) -> String {
    format!("*(.text.*{name}*)\n")
}

/// The [`stem`] of each function that a run executes, or its whole name if it is an instance of a generic one.
fn executed(bench: &Bench, generic: &BTreeSet<String>, flags: &str, input: &Path) -> Result<BTreeSet<String>> {
    let profile = bench.folder.join("profile");
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]);
    valgrind.arg(format!("--callgrind-out-file={}", profile.display())).arg(&bench.tool);
    valgrind.current_dir(&bench.folder).stdout(Stdio::null());
    succeed(valgrind.args(flags.split_whitespace()).arg(input))?;
    let profile = fs::read_to_string(profile)?;
    let names = profile.lines().filter_map(|line| name(line.strip_prefix("fn=")?));
    Ok(names.map(|name| if generic.contains(stem(name)) { name } else { stem(name) }.into()).collect())
}

/// What a line of the script calls a function of ours.
fn name(symbol: &str) -> Option<&str> {
    symbol.strip_prefix("_ZN").or((symbol.starts_with(LIBRARY) || symbol == "main").then_some(symbol))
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
