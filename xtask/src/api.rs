//! The listing of each published crate's public items, which `api/` holds so that no change to them goes unseen.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use public_api::PublicApi;
use public_api::tokens::Token;
use regex_lite::{Captures, Regex};
use serde_json::Value;

use crate::Result;

/// The crates that users cannot call from Rust.
const UNPUBLISHED: [&str; 6] =
    ["spirula-c", "spirula-docs", "spirula-examples", "spirula-python", "spirula-tests", "xtask"];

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
    let mut crates = Vec::new();
    let mut public_paths = HashMap::new();
    for path in paths {
        let api = public_api::Builder::from_rustdoc_json(&path).omit_blanket_impls(true).omit_auto_trait_impls(true);
        let api = api.omit_auto_derived_impls(true).build()?;
        find_public_paths(&api, &serde_json::from_slice(&fs::read(&path)?)?, &mut public_paths);
        crates.push((path.file_stem().unwrap_or_default().to_string_lossy().replace('_', "-"), api));
    }

    // Rustdoc names a type by the file that defines it, so moving a file would look like a change.
    let any_path = Regex::new(r"\w+(::\w+)+")?;
    let by_public_paths = |line: String| {
        let public = |found: &Captures| {
            let (owner, member) = found[0].rsplit_once("::").unwrap_or_default();
            let of_member = || Some(format!("{}::{member}", public_paths.get(owner)?));
            public_paths.get(&found[0]).cloned().or_else(of_member).unwrap_or_else(|| found[0].to_owned())
        };
        any_path.replace_all(&line, public).into_owned()
    };
    let mut stale = Vec::new();
    for (name, api) in crates {
        let mut lines = Vec::from_iter(api.items().map(|item| by_public_paths(item.to_string())));
        // The header of an inherent impl says nothing, and comes and goes as files are split.
        lines.retain(|line| !line.starts_with("impl") || line.contains(" for "));
        lines.sort();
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

/// Maps the path at which each type and trait of a crate is defined to the shortest by which users can name it.
fn find_public_paths(api: &PublicApi, rustdoc: &Value, public_paths: &mut HashMap<String, String>) {
    for item in api.items() {
        let is_type = |token: &Token| matches!(token, Token::Kind(kind) if ["struct", "enum", "trait", "type"].contains(&&**kind));
        let Some(defined) = rustdoc["paths"][item.id().0.to_string()]["path"].as_array() else { continue };
        let after_keyword = item.tokens().skip_while(|token| !is_type(token)).skip(2);
        let is_in_path =
            |token: &&Token| matches!(token, Token::Identifier(_) | Token::Type(_)) || token.text() == "::";
        let public = String::from_iter(after_keyword.take_while(is_in_path).map(Token::text));
        if public.is_empty() {
            continue;
        }
        let defined = Vec::from_iter(defined.iter().filter_map(Value::as_str)).join("::");
        let shortest = public_paths.entry(defined).or_insert_with(|| public.clone());
        if public.len() < shortest.len() {
            *shortest = public;
        }
    }
}
