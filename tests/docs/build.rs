//! Writes a module for each page of the manual, documented with the page's Rust blocks and links to its Rust names.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regex_lite::Regex;

/// The blocks of this page are the files of `examples/tutorial`, whose own test compares them.
const TUTORIAL: &str = "tutorial";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../../docs");
    println!("cargo::rerun-if-changed=../../README.md");
    let mut pages = vec![PathBuf::from("../../README.md")];
    for entry in fs::read_dir("../../docs")? {
        pages.push(entry?.path());
    }
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.sort();

    let mut modules = String::new();
    for path in pages {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase().replace('-', "_");
        let docs = rust_in(&name, &fs::read_to_string(&path)?)?;
        modules +=
            &format!("pub mod {name}_page {{ #![doc = {docs:?}] #[allow(unused_imports)] use crate::prelude::*; }}\n");
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("pages.rs"), modules)?)
}

/// The Rust blocks of a page, and a link for each path in its prose.
fn rust_in(name: &str, page: &str) -> Result<String, Box<dyn Error>> {
    let block = Regex::new(r"(?ms)^```(\S*)\s*$.*?^```\s*$")?;
    let path = Regex::new(r"`(\w+(?:::\w+)+)[`(]")?;
    let mut docs = format!("The page `{name}`.\n\n");
    for found in path.captures_iter(&block.replace_all(page, "")) {
        docs += &format!("- [`{}`]\n", &found[1]);
    }
    for found in block.captures_iter(page) {
        if found[1].starts_with("rust") && name != TUTORIAL {
            // A page cannot opt out.
            docs += &format!("\n{}\n", found[0].replacen("rust,ignore", "rust", 1));
        }
    }
    Ok(docs)
}
