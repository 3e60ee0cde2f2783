//! Compiles one input for the command line: its parts, its expected diagnostics, and its dumps and timings.

use std::cell::LazyCell;
use std::path::Path;
use std::time::{Duration, Instant};

use spirula::text::print_to_file;
use spirula::{Error, Loc, Module, PassEvent, Result};

use super::{Failure, Status, expectations, files, interpret};
use crate::options::Options;
use crate::{Compiler, Format};

type Report<'a> = &'a mut dyn FnMut(&str);

pub(super) struct Job<'a> {
    pub(super) compiler: &'a Compiler,
    pub(super) options: &'a Options,
    pub(super) format: Format,
    pub(super) name: &'a str,
    /// The input, if it is an ordinary file.
    pub(super) file: Option<&'a Path>,
    /// The file that the job itself writes its text to, piece by piece. It then gives no output.
    pub(super) text_file: Option<&'a Path>,
    /// The process ends after this, so that freeing the module would be wasted time.
    pub(super) is_last: bool,
}

/// What a job reads.
pub(super) enum Source {
    Bytes(Vec<u8>),
    /// The job's file, which is MLIR text of one part.
    LargeText,
}

impl Source {
    pub(super) fn of_file(path: &Path, compiler: &Compiler, options: &Options) -> Result<Self, Failure> {
        let is_text = |start: Vec<u8>| compiler.is_plain_text(&path.to_string_lossy(), &start);
        if is_one_part(options) && files::start_if_large(path).is_some_and(is_text) {
            return Ok(Self::LargeText);
        }
        files::read(path).map(Self::Bytes)
    }
}

/// Whether an input is one module, and its output is all that counts.
pub(super) fn is_one_part(options: &Options) -> bool {
    options.split_marker.as_deref().is_none_or(str::is_empty) && !options.verify_diagnostics
}

impl Job<'_> {
    /// Gives the output of the parts that compiled, and sends all that is meant for standard error to `report`.
    pub(super) fn run(&self, input: Source, report: &mut dyn FnMut(&str)) -> (Status, Vec<u8>) {
        let marker = self.options.split_marker.as_deref().filter(|marker| !marker.is_empty());
        let mut timings = Timings::new();
        let outcome = match (self.file, input) {
            (_, Source::Bytes(ref input)) if let Some(copy) = self.copy(input).transpose() => match copy {
                Ok(output) => (Status::Success, output),
                Err(error) => (self.complain(&error, &[], report), Vec::new()),
            },
            // A file can be read again for an error's sake, so it need not take memory while the passes run.
            (Some(file), input) if is_one_part(self.options) => {
                let read = move |warn: Report| match input {
                    Source::Bytes(input) => self.compiler.read_part(self.name, &input, 1, warn),
                    Source::LargeText => self.compiler.read_large_text(self.name, file, warn),
                };
                self.compile(read, self.is_last, &mut timings, report).map_or_else(
                    |error| {
                        (self.complain(&error, &lines(&std::fs::read(file).unwrap_or_default()), report), Vec::new())
                    },
                    |output| (Status::Success, output),
                )
            }
            (_, Source::Bytes(input)) => self.run_parts(&input, marker, &mut timings, report),
            (_, Source::LargeText) => unreachable!("only a file of one part is left unread"),
        };
        if self.options.timing {
            report(&timings.table());
        }
        outcome
    }

    /// Like [`Self::run`], for a module that is not read from one input. An error is left to the caller.
    pub(super) fn run_on(
        &self,
        read: impl FnOnce() -> Result<Module>,
        report: &mut dyn FnMut(&str),
    ) -> Result<Vec<u8>> {
        let mut timings = Timings::new();
        let output = self.compile(|_| read(), self.is_last, &mut timings, report);
        if self.options.timing {
            report(&timings.table());
        }
        output
    }

    fn run_parts(
        &self,
        input: &[u8],
        marker: Option<&str>,
        timings: &mut Timings,
        report: &mut dyn FnMut(&str),
    ) -> (Status, Vec<u8>) {
        let lines = LazyCell::new(|| lines(input));
        let parts = match marker.and_then(|marker| Some(split(str::from_utf8(input).ok()?, marker))) {
            Some(parts) => parts,
            None => vec![(1, input)],
        };
        if parts.len() > 1 && self.format == Format::Spirv && !self.options.verify_diagnostics {
            report(&format!("error: {} has {} parts, and a binary holds one module", self.name, parts.len()));
            return (Status::WrongCall, Vec::new());
        }
        let (mut status, mut output) = (Status::Success, Vec::new());
        for (index, &(first_line, part)) in parts.iter().enumerate() {
            let read = |warn: Report| self.compiler.read_part(self.name, part, first_line, warn);
            let result = self.compile(read, self.is_last && index + 1 == parts.len(), timings, report);
            if index > 0 && self.format != Format::Spirv {
                output.extend(marker.unwrap_or_default().bytes().chain([b'\n']));
            }
            let mut error = match result {
                Ok(bytes) if output.is_empty() => {
                    output = bytes;
                    None
                }
                result => result.map(|bytes| output.extend(bytes)).err(),
            };
            if self.options.verify_diagnostics && !error.as_ref().is_some_and(Error::is_internal) {
                let text = String::from_utf8_lossy(part);
                error = expectations::verify(self.compiler.cx(), self.name, first_line, &text, error).err();
            }
            if let Some(error) = error {
                status = status.max(self.complain(&error, &lines, report));
            }
        }
        (status, output)
    }

    fn complain(&self, error: &Error, lines: &[&str], report: &mut dyn FnMut(&str)) -> Status {
        report(&error.render(|file, line| lines.get(line).copied().filter(|_| file == self.name)));
        if error.is_internal() { Status::Internal } else { Status::BadInput }
    }

    fn compile(
        &self,
        read: impl FnOnce(Report) -> Result<Module>,
        leak: bool,
        timings: &mut Timings,
        report: &mut dyn FnMut(&str),
    ) -> Result<Vec<u8>> {
        self.guarded(|| self.finish(read(report)?, leak, timings, report))
    }

    fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        spirula::catch_panic(work).map_err(|error| {
            error.note(self.compiler.cx(), Loc::UNKNOWN, format_args!("while working on {}", self.name))
        })?
    }

    /// The output for a binary that is only written again, with no step in between to run, time or check.
    fn copy(&self, input: &[u8]) -> Result<Option<Vec<u8>>> {
        if !is_one_part(self.options) || self.options.run.is_some() || self.options.timing {
            return Ok(None);
        }
        self.guarded(|| self.compiler.copy(self.format, self.name, input).transpose())
    }

    /// Runs the passes on a module that was just read, and writes it.
    fn finish(
        &self,
        mut module: Module,
        leak: bool,
        timings: &mut Timings,
        report: &mut dyn FnMut(&str),
    ) -> Result<Vec<u8>> {
        timings.lap("(read)");
        self.compiler.pipeline.run_observed(&mut module, |event, pass, module| {
            let (lap, dumps, when) = match event {
                PassEvent::Before => ("(verify)", self.options.print_before, "Before"),
                _ => (pass.name(), self.options.print_after, "After"),
            };
            timings.lap(lap);
            if dumps {
                report(&format!("// -----// IR Dump {when} {} //----- //\n{}", pass.name(), self.dump(module)));
                timings.lap("(dump)");
            }
        })?;
        timings.lap("(verify)");
        let output = match (&self.options.run, self.text_file) {
            (Some(function), _) => interpret::run(&module, function, self.options),
            (None, Some(path)) => self.write_text(&module, path).map(|()| Vec::new()),
            (None, None) => self.compiler.emit(&module, self.format),
        };
        timings.lap("(write)");
        if leak {
            std::mem::forget(module);
        }
        output
    }

    fn write_text(&self, module: &Module, path: &Path) -> Result<()> {
        self.compiler.check_target(module)?;
        files::replace_with(path, |draft| print_to_file(module, &self.compiler.print, draft))
            .map_err(|error| Error::new(format_args!("cannot write {}: {error}", path.display())))
    }

    fn dump(&self, module: &Module) -> String {
        self.compiler
            .emit(module, Format::Mlir)
            .map_or_else(|error| error.to_string(), |text| String::from_utf8_lossy(&text).into_owned())
    }
}

fn lines(input: &[u8]) -> Vec<&str> {
    str::from_utf8(input).unwrap_or_default().lines().collect()
}

/// The parts between the lines that hold the marker, each with the number of its first line.
fn split<'a>(text: &'a str, marker: &str) -> Vec<(u32, &'a [u8])> {
    let (mut parts, mut start, mut first_line, mut offset) = (Vec::new(), 0, 1, 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        // A longer run of dashes is decoration.
        if line.trim_start().strip_prefix(marker).is_some_and(|rest| !rest.starts_with('-')) {
            parts.push((first_line, &text.as_bytes()[start..offset]));
            (start, first_line) = (offset + line.len(), number + 1);
        }
        offset += line.len();
    }
    parts.push((first_line, &text.as_bytes()[start..]));
    parts
}

/// The time spent under each name, in the order in which the names first came.
struct Timings {
    last: Instant,
    totals: Vec<(String, Duration)>,
}

impl Timings {
    fn new() -> Self {
        Self { last: Instant::now(), totals: Vec::new() }
    }

    /// Books the time since the last lap under `name`.
    fn lap(&mut self, name: &str) {
        let spent = std::mem::replace(&mut self.last, Instant::now()).elapsed();
        match self.totals.iter_mut().find(|(known, _)| known == name) {
            Some((_, total)) => *total += spent,
            None => self.totals.push((name.into(), spent)),
        }
    }

    fn table(&self) -> String {
        let total = ("Total".to_owned(), self.totals.iter().map(|(_, spent)| spent).sum::<Duration>());
        let rows = self.totals.iter().chain([&total]).map(|(name, spent)| {
            format!("{:10.4} ({:5.1}%)  {name}\n", spent.as_secs_f64(), 100.0 * spent.div_duration_f64(total.1))
        });
        format!("  ----Wall Time----  ----Name----\n{}", rows.collect::<String>())
    }
}
