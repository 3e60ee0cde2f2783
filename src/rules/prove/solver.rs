//! Talks to an SMT solver: a child process that reads SMT-LIB from its standard input.
//! Invariant: each query starts with `(reset)`, so its answer does not depend on those before it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::smtlib::Query;
use crate::num::Int;
use crate::num::symbolic::Formula;
use crate::{Error, ErrorKind, Result};

/// What the solver is asked to print after each answer.
const END: &str = "end of answer";

/// The last resort against a solver that does not count its steps, and the time that it has to say its version.
const TIME_LIMIT: Duration = Duration::from_secs(300);
const START_LIMIT: Duration = Duration::from_secs(30);

/// A value for each variable of a query. A truth value has one bit.
pub(super) type Model = FxHashMap<Formula, Int>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    Unsatisfiable,
    Satisfiable,
    /// The solver used up its steps.
    Unknown,
}

/// A solver, whose process starts with the first query and again after a failure.
pub(super) struct Solver<'a> {
    command: &'a [String],
    process: Option<Process>,
}

struct Process {
    child: Child,
    /// Threads stand at both pipes, so that a solver that neither reads nor writes cannot block this one.
    input: Sender<String>,
    lines: Receiver<String>,
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Process {
    fn start(command: &[String]) -> std::io::Result<Self> {
        let (program, given) = command.split_first().ok_or(std::io::ErrorKind::NotFound)?;
        let usual: &[&str] = match Path::new(program).file_stem().and_then(|name| name.to_str()) {
            _ if !given.is_empty() => &[],
            Some("z3") => &["-in"],
            Some("cvc5") => &["--lang=smt2", "--fp-exp"],
            _ => &[],
        };
        let mut command = Command::new(program);
        command.args(given).args(usual).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Otherwise glibc gives the solver's tables back at each reset, and small queries take two thirds longer.
        command.env("MALLOC_MMAP_THRESHOLD_", "33554432").env("MALLOC_TRIM_THRESHOLD_", "268435456");
        let mut child = command.spawn()?;
        let mut stdin = child.stdin.take().expect("the input is piped");
        let stdout = child.stdout.take().expect("the output is piped");
        let (input, scripts) = channel::<String>();
        let (output, lines) = channel();
        let process = Self { child, input, lines };
        std::thread::Builder::new()
            .spawn(move || scripts.iter().try_for_each(|script| stdin.write_all(script.as_bytes())))?;
        std::thread::Builder::new().spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| output.send(line))
        })?;
        Ok(process)
    }

    fn exchange(&mut self, script: &str, limit: Duration) -> Result<Vec<String>, String> {
        let deadline = Instant::now() + limit;
        // If the solver has ended, reading will tell.
        _ = self.input.send(format!("{script}(echo \"{END}\")\n"));
        let mut said = Vec::new();
        loop {
            let line = match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(line) if Instant::now() < deadline => line,
                Ok(_) | Err(RecvTimeoutError::Timeout) => {
                    return Err(format!("gave no answer in {} s", limit.as_secs()));
                }
                Err(RecvTimeoutError::Disconnected) => return Err("ended without an answer".into()),
            };
            match line.trim().trim_matches('"') {
                END => return Ok(said),
                "success" | "unsupported" => {}
                _ => said.push(line.trim().into()),
            }
        }
    }
}

impl<'a> Solver<'a> {
    pub(super) fn new(command: &'a [String]) -> Self {
        Self { command, process: None }
    }

    /// Sends a script, and gives the lines of the reply. The error completes "the solver ...".
    fn exchange(&mut self, script: &str, limit: Duration) -> Result<Vec<String>, String> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(self.command).map_err(|error| format!("cannot be started: {error}"))?,
        };
        let said = process.exchange(script, limit)?;
        self.process = Some(process);
        Ok(said)
    }

    /// The solver's name and version, or an error that says how to get a solver.
    pub(super) fn version(&mut self) -> Result<String> {
        let why = match self.exchange("(get-info :name)\n(get-info :version)\n", START_LIMIT) {
            Ok(said) if said.iter().any(|line| line.starts_with("(:")) => return Ok(said.join(" ")),
            Ok(_) => "does not answer in SMT-LIB".into(),
            Err(why) => why,
        };
        let message = format!(
            "the solver `{}` {why}\nProofs need an SMT solver. Put z3 on the PATH, as `apt install z3`, `brew install z3` or \
             `pip install z3-solver` does, or name another with `--solver`.",
            self.command.join(" ")
        );
        Err(Error::new(message).classify(ErrorKind::Io))
    }

    /// The whole script for a query.
    pub(super) fn script(query: &Query, steps: u64) -> String {
        // z3 takes no greater limit.
        let steps = steps.min(u32::MAX.into());
        format!("(set-option :produce-models true)\n(set-option :reproducible-resource-limit {steps})\n{}", query.text)
    }

    pub(super) fn check(&mut self, query: &Query, steps: u64) -> Result<Answer, String> {
        let said = self.exchange(&format!("(reset)\n{}", Self::script(query, steps)), TIME_LIMIT)?;
        // After an error a solver goes on without that command, so its answer would be to another question.
        match &said[..] {
            [only] if only == "unsat" => Ok(Answer::Unsatisfiable),
            [only] if only == "sat" => Ok(Answer::Satisfiable),
            [only] if only == "unknown" => Ok(Answer::Unknown),
            _ if said.iter().any(|line| line.contains("resource limit")) => Ok(Answer::Unknown),
            _ => Err(format!("said `{}`", said.first().map_or("", String::as_str))),
        }
    }

    /// The model of the last query, which was satisfiable.
    pub(super) fn model(&mut self, query: &Query) -> Result<Model, String> {
        if query.variables.is_empty() {
            return Ok(Model::default());
        }
        let names = Vec::from_iter(query.variables.iter().map(|variable| &*variable.1)).join(" ");
        let said = self.exchange(&format!("(get-value ({names}))\n"), TIME_LIMIT)?.join(" ");
        let words = Vec::from_iter(said.split(['(', ')', ' ']).filter(|word| !word.is_empty()));
        let value_of = |(variable, name): &(Formula, String)| {
            let position = words.iter().position(|word| word == name)?;
            Some((*variable, parse_value(&words[position + 1..])?))
        };
        query.variables.iter().map(value_of).collect::<Option<_>>().ok_or_else(|| format!("gave the model `{said}`"))
    }
}

/// The value that `words` start with.
fn parse_value(words: &[&str]) -> Option<Int> {
    match *words {
        ["true", ..] => Some(Int::new(1, 1)),
        ["false", ..] => Some(Int::zero(1)),
        ["_", number, width, ..] => Int::parse(width.parse().ok()?, number.strip_prefix("bv")?, false),
        [word, ..] if let Some(digits) = word.strip_prefix("#x") => {
            Int::parse(4 * u32::try_from(digits.len()).ok()?, &format!("0x{digits}"), false)
        }
        [word, ..] => {
            let digits = word.strip_prefix("#b")?;
            let width = u32::try_from(digits.len()).ok()?;
            let push =
                |value: Int, digit: char| Some(value.shift_left(1).or(&Int::new(width, digit.to_digit(2)?.into())));
            digits.chars().try_fold(Int::zero(width), push)
        }
        [] => None,
    }
}
