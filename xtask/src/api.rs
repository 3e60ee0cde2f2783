//! The listing of each published crate's public items, which `api/` holds so that no change to them goes unseen.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::Result;

const UNPUBLISHED: [&str; 4] = ["spirula-examples", "spirula-tests", "spirula-vulkan", "xtask"];

/// Compares the listings with the code, or with `write` replaces them. Prints how many items each crate has.
pub(crate) fn run(write: bool) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let target = root.join("target/api");
    // Rustdoc's JSON is unstable, and the variable would make the usual target folder rebuild.
    let mut rustdoc = Command::new(env!("CARGO"));
    rustdoc.env("RUSTC_BOOTSTRAP", "1").env("RUSTDOCFLAGS", "-Z unstable-options --output-format json");
    rustdoc
        .current_dir(&root)
        .args(["doc", "--quiet", "--workspace", "--no-deps", "--lib", "--target-dir"])
        .arg(&target);
    crate::succeed(rustdoc.args(UNPUBLISHED.iter().flat_map(|name| ["--exclude", name])))?;

    let mut paths = fs::read_dir(target.join("doc"))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    let mut stale = Vec::new();
    for path in paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().replace('_', "-");
        let api = public_api::Builder::from_rustdoc_json(&path).omit_blanket_impls(true).omit_auto_trait_impls(true);
        let mut lines = Vec::from_iter(api.omit_auto_derived_impls(true).build()?.items().map(ToString::to_string));
        // The header of an inherent impl says nothing, and comes and goes as files are split.
        lines.retain(|line| !line.starts_with("impl") || line.contains(" for "));
        lines.dedup();
        println!("{name}: {} lines", lines.len());
        let (file, listing) = (root.join(format!("api/{name}.txt")), lines.join("\n") + "\n");
        if write {
            fs::write(file, listing)?;
        } else if !fs::read_to_string(file).is_ok_and(|held| held.lines().eq(listing.lines())) {
            stale.push(name);
        }
    }
    if stale.is_empty() {
        return Ok(());
    }
    Err(format!("the API of {} changed; run `cargo xtask api --write` and read the diff", stale.join(", ")).into())
}
