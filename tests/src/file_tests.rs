//! The file tests as inputs for other tests.

use std::path::{Path, PathBuf};

/// Every file under `tests/files`, sorted.
pub fn all_files() -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut pending = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("files")];
    while let Some(path) = pending.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.expect("a readable folder").path())),
            Err(_) => files.push(path),
        }
    }
    files.sort();
    files
}

/// The flags of each call of `spirula-opt` on the test itself that starts one of its `RUN` lines.
pub fn calls_in(path: &Path) -> Vec<Vec<String>> {
    let text = String::from_utf8_lossy(&std::fs::read(path).expect("a readable file")).into_owned();
    let folder = path.parent().expect("a file in a folder").to_string_lossy();
    let calls = text.lines().filter_map(|line| {
        let call = line.split_once("RUN: spirula-opt %s")?.1.split(['|', '>', '\\']).next()?;
        let words = shlex::split(call.strip_suffix(" 2").unwrap_or(call))?;
        Some(Vec::from_iter(words.iter().map(|word| word.replace("%S", &folder))))
    });
    calls.filter(|flags| flags.iter().all(|flag| !flag.contains('%'))).collect()
}
