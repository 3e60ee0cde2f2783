//! What users stored with a release still opens whole, and no flag changes unseen.
//!
//! Each folder of `tests/released` holds what one release wrote. Its files are never edited.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use spirula_tests::{opt, opt_text};

fn stored(extension: &str) -> Vec<PathBuf> {
    let files = fs::read_dir("released").unwrap().flat_map(|release| fs::read_dir(release.unwrap().path()).unwrap());
    let mut paths = Vec::from_iter(files.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    assert!(!paths.is_empty());
    paths
}

fn text_of(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

#[test]
fn stored_text_prints_as_it_was() {
    for path in stored("mlir") {
        let text = text_of(&path);
        assert_eq!(opt_text(&[], &text), text, "{}", path.display());
    }
}

/// `NAME.rules` turns `NAME.mlir` into `NAME.rewritten.mlir`.
#[test]
fn stored_rules_do_what_they_did() {
    for path in stored("rules") {
        let got = opt_text(&["--rules", path.to_str().unwrap()], text_of(&path.with_extension("mlir")));
        assert_eq!(got, text_of(&path.with_extension("rewritten.mlir")));
    }
}

/// `NAME.printed` is a module in the dialect `NAME.dialect`.
#[test]
fn stored_dialects_read_their_modules() {
    for path in stored("dialect") {
        let text = text_of(&path.with_extension("printed"));
        assert_eq!(opt_text(&["--dialect", path.to_str().unwrap()], &text), text, "{}", path.display());
    }
}

/// `run/tests` also runs one.
#[test]
fn stored_programs_open() {
    for path in stored("program") {
        let file = fs::read(&path).unwrap();
        let program = spirula_program::Program::read(&file).unwrap();
        assert!(!program.plan().launches.is_empty(), "{}", path.display());
    }
}

/// Whether `new` says all that `old` does. It may have more fields.
fn extends(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| extends(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| extends(new, old))
        }
        _ => new == old,
    }
}

/// `NAME.json` is the report of `NAME.mlir`.
#[test]
fn reports_keep_their_fields() {
    for path in stored("json") {
        let new = serde_json::from_slice(&opt(&["--emit=layout"], text_of(&path.with_extension("mlir")))).unwrap();
        assert!(extends(&new, &serde_json::from_str(&text_of(&path)).unwrap()), "{}: {new:#}", path.display());
    }
}

/// `BLESS=1` rewrites the listing.
#[test]
fn the_listing_of_flags_is_current() {
    let (help, path) = (opt_text(&["--help"], ""), PathBuf::from("../api/flags.txt"));
    let entry = |line: &str| {
        let (word, indent) = (line.trim_start().split("  ").next()?, line.len() - line.trim_start().len());
        [2, 6].contains(&indent).then(|| format!("{}{word}\n", &line[2..indent]))
    };
    let listing = String::from_iter(help.lines().filter_map(entry));
    if std::env::var_os("BLESS").is_some_and(|value| value == "1") {
        fs::write(&path, &listing).unwrap();
    }
    assert_eq!(listing, text_of(&path));
}

#[test]
fn each_package_has_the_licences() {
    let inside = |folder| fs::read_dir(Path::new("..").join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let folders = ["", "dialects", "patterns", "run", "bindings", "tests"].into_iter().flat_map(inside);
    for folder in folders.filter(|folder| folder.join("Cargo.toml").exists()) {
        let has_both = ["LICENSE-APACHE", "LICENSE-MIT"].iter().all(|name| folder.join(name).exists());
        assert!(has_both, "{} lacks a link to a licence", folder.display());
    }
}
