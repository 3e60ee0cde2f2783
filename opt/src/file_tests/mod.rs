//! File tests: inputs that hold their own `RUN` and `CHECK` lines, run in process with no Python or LLVM.

mod bless;
mod check;
mod pattern;
mod shell;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{fs, io};

use libtest_mimic::{Arguments, Trial};

use crate::Tool;

/// Runs the file tests in a folder under `cargo test`, from a test target that has `harness = false`.
///
/// ```no_run
/// use spirula_opt::{FileTests, Tool};
///
/// fn main() -> std::process::ExitCode {
///     FileTests::new(Tool::default()).main("tests/files")
/// }
/// ```
///
/// Every file with a `RUN:` line is a test, and a `.mlir` file without one is an error, except in a folder named
/// `Inputs`. A `REQUIRES:` line makes a test an ignored one.
pub struct FileTests {
    tool: Tool,
    bless: bool,
}

impl FileTests {
    /// Tests whose `RUN` lines call `tool`. They are blessed if the environment has `BLESS=1`.
    pub fn new(tool: Tool) -> Self {
        Self { tool, bless: std::env::var_os("BLESS").is_some_and(|value| value == "1") }
    }

    /// Sets whether a failing `FileCheck` or `diff` has its expected output rewritten to what it was given.
    pub fn bless(self, bless: bool) -> Self {
        Self { bless, ..self }
    }

    /// Runs one file's `RUN` lines. The error is a report for people to read.
    pub fn run_file(&self, path: impl AsRef<Path>) -> Result<(), String> {
        let path = path.as_ref();
        let commands = run_lines(&read_text(path)?);
        if commands.is_empty() {
            return Err(format!("{}: no `RUN:` line; a file that is no test belongs in `Inputs/`", path.display()));
        }
        let scratch = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let shell = shell::Shell { tool: &self.tool, bless: self.bless, test: path, scratch: scratch.path() };
        commands.iter().try_for_each(|(line, command)| {
            shell.run(command).map_err(|report| format!("{}:{line}: RUN: {command}\n{report}", path.display()))
        })
    }

    /// Runs the tests under `folder` that the process's arguments select, as the standard test harness would.
    pub fn main(self, folder: impl AsRef<Path>) -> ExitCode {
        let folder = folder.as_ref();
        let files = match files_under(folder) {
            Ok(files) => files,
            Err(error) => {
                eprintln!("error: cannot list {}: {error}", folder.display());
                return ExitCode::FAILURE;
            }
        };
        let runner = Arc::new(self);
        let trials = files.into_iter().filter_map(|path| {
            let text = read_text(&path).unwrap_or_default();
            if run_lines(&text).is_empty() && path.extension().is_none_or(|extension| extension != "mlir") {
                return None;
            }
            let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/");
            let runner = Arc::clone(&runner);
            let trial = Trial::test(name, move || Ok(runner.run_file(path)?));
            Some(trial.with_ignored_flag(text.lines().any(|line| after_keyword(line, "REQUIRES:").is_some())))
        });
        libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
    }
}

fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    crate::cli::files_under(folder, |subfolder| !subfolder.ends_with("Inputs"))
}

fn read_text(path: &Path) -> Result<String, String> {
    let bytes = fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// What follows `keyword` where it opens a comment.
fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    line.trim_start_matches(['\u{feff}', ' ', '\t', '/', ';', '#']).strip_prefix(keyword).map(str::trim)
}

/// Each command with its line number. A trailing backslash joins the next `RUN` line on.
fn run_lines(text: &str) -> Vec<(usize, String)> {
    let mut commands: Vec<(usize, String)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let Some(command) = after_keyword(line, "RUN:") else { continue };
        match commands.last_mut() {
            Some((_, open)) if open.ends_with('\\') => open.replace_range(open.len() - 1.., &format!(" {command}")),
            _ => commands.push((number, command.to_owned())),
        }
    }
    commands
}
