//! The shell of `RUN` lines: quotes, pipes, `&&`, redirections and a few commands of its own.
//! Each command runs to its end before the next starts, and a pipeline fails if any of its commands does.

use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use super::check::FileCheck;
use crate::{Outcome, Tool};

pub(super) struct Shell<'a> {
    pub(super) tool: &'a Tool,
    pub(super) bless: bool,
    pub(super) test: &'a Path,
    pub(super) scratch: &'a Path,
}

#[derive(PartialEq)]
enum Token {
    Word(String),
    Operator(&'static str),
}

const OPERATORS: [&str; 7] = ["2>&1", "2>", "&&", ";", "|", ">", "<"];

impl Shell<'_> {
    pub(super) fn run(&self, line: &str) -> Result<(), String> {
        for pipeline in self.tokens(line)?.split(|token| matches!(token, Token::Operator("&&" | ";"))) {
            let mut commands = pipeline.split(|token| *token == Token::Operator("|"));
            commands.try_fold(Vec::new(), |stdin, command| self.redirected(command, stdin))?;
        }
        Ok(())
    }

    /// Substitutes while it splits, so that a path with a space stays one word.
    fn tokens(&self, line: &str) -> Result<Vec<Token>, String> {
        let (mut tokens, mut word, mut quote, mut rest) = (Vec::new(), None::<String>, None, line);
        while let Some(next) = rest.chars().next() {
            let begins = |operator: &&str| rest.starts_with(operator) && (next != '2' || word.is_none());
            let operator = OPERATORS.into_iter().find(begins).filter(|_| quote.is_none());
            let mut length = next.len_utf8();
            if operator.is_some() || (quote.is_none() && next.is_whitespace()) {
                tokens.extend(word.take().map(Token::Word).into_iter().chain(operator.map(Token::Operator)));
                length = operator.map_or(length, str::len);
            } else if let Some(text) = rest.get(..2).and_then(|key| self.substitution(key)) {
                word.get_or_insert_default().push_str(&text);
                length = 2;
            } else {
                let word = word.get_or_insert_default();
                match (quote, next) {
                    (None, '"' | '\'') => quote = Some(next),
                    _ if quote == Some(next) => quote = None,
                    _ => word.push(next),
                }
            }
            rest = &rest[length..];
        }
        tokens.extend(word.map(Token::Word));
        quote.map_or(Ok(tokens), |quote| Err(format!("the quote {quote} is never closed")))
    }

    fn substitution(&self, key: &str) -> Option<String> {
        let path = match key {
            "%%" => Path::new("%"),
            "%s" => self.test,
            "%S" | "%p" => self.test.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")),
            "%t" => &self.scratch.join("tmp"),
            _ => return None,
        };
        Some(path.to_string_lossy().into_owned())
    }

    /// Runs one command of a pipeline, and gives what flows on to the next.
    fn redirected(&self, command: &[Token], mut stdin: Vec<u8>) -> Result<Vec<u8>, String> {
        let (mut words, mut outputs, mut merged) = (Vec::new(), Vec::new(), false);
        let mut tokens = command.iter();
        while let Some(token) = tokens.next() {
            match token {
                Token::Word(word) => words.push(word.as_str()),
                Token::Operator("2>&1") => merged = true,
                Token::Operator(operator) => match tokens.next() {
                    Some(Token::Word(path)) if *operator == "<" => stdin = read(path)?,
                    Some(Token::Word(path)) => outputs.push((*operator, path)),
                    _ => return Err(format!("`{operator}` needs a file")),
                },
            }
        }
        let Outcome { status, mut stdout, stderr } = self.command(&words, &stdin)?;
        if status != 0 {
            return Err(format!("`{}` ended with status {status}:\n{stderr}", words[0]));
        }
        if merged {
            stdout.splice(..0, stderr.bytes());
        }
        for (operator, path) in outputs {
            let bytes = if operator == ">" { std::mem::take(&mut stdout) } else { stderr.clone().into_bytes() };
            if path != "/dev/null" {
                write(path, &bytes)?;
            }
        }
        Ok(stdout)
    }

    /// The error is for a command that could not run at all, which `not` must not excuse.
    fn command(&self, words: &[&str], stdin: &[u8]) -> Result<Outcome, String> {
        let printed = |stdout| Outcome { status: 0, stdout, stderr: String::new() };
        let verdict = |failure: Option<String>| Outcome {
            status: failure.is_some().into(),
            stdout: Vec::new(),
            stderr: failure.unwrap_or_default(),
        };
        let input = |path: &str| if path == "-" { Ok(stdin.to_vec()) } else { read(path) };
        Ok(match words {
            [] => return Err("a command is missing".into()),
            ["not", inverted @ ..] => match (Shell { bless: false, ..*self }).command(inverted, stdin)? {
                Outcome { status: 0, .. } => verdict(Some(format!("`{}` was expected to fail", inverted[0]))),
                // A crash is never the failure that a test means.
                outcome @ Outcome { status: 1 | 2, .. } => Outcome { status: 0, ..outcome },
                crash => crash,
            },
            [name, args @ ..] if [self.tool.name(), "spirula-opt"].contains(name) => self.tool.run(args, stdin),
            ["FileCheck", args @ ..] => verdict(FileCheck::new(args)?.run(stdin, self.bless)?),
            ["diff", got, expected]
                if self.bless && Path::new(expected).parent() != Some(self.scratch) && *expected != "-" =>
            {
                write(expected, &input(got)?)?;
                verdict(None)
            }
            ["diff", got, expected] => verdict(first_difference(&input(got)?, &input(expected)?)),
            ["cat", paths @ ..] => {
                printed(paths.iter().map(|path| input(path)).collect::<Result<Vec<_>, _>>()?.concat())
            }
            ["echo", words @ ..] => printed((words.join(" ") + "\n").into_bytes()),
            // MLIR's own tests run unchanged, and a test that asks for the real tool gets it.
            ["mlir-opt", args @ ..] if !self.requires("mlir-opt")? => self.tool.run(args, stdin),
            [program, args @ ..] => {
                spawn(program, args, stdin).map_err(|error| format!("cannot run `{program}`: {error}"))?
            }
        })
    }

    fn requires(&self, program: &str) -> Result<bool, String> {
        let text = super::read_text(self.test)?;
        Ok(text.lines().filter_map(|line| super::after_keyword(line, "REQUIRES:")).any(|needs| needs.contains(program)))
    }
}

fn read(path: &str) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| format!("cannot read {path}: {error}"))
}

fn write(path: &str, bytes: &[u8]) -> Result<(), String> {
    fs::write(path, bytes).map_err(|error| format!("cannot write {path}: {error}"))
}

fn spawn(program: &str, args: &[&str], stdin: &[u8]) -> std::io::Result<Outcome> {
    // A file, where a pipe would need a thread to feed it.
    let mut input = tempfile::tempfile()?;
    input.write_all(stdin)?;
    input.rewind()?;
    let output = Command::new(program).args(args).stdin(input).output()?;
    let status = output.status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX);
    Ok(Outcome { status, stdout: output.stdout, stderr: String::from_utf8_lossy(&output.stderr).into_owned() })
}

/// Text may differ in its line endings, since a checkout can change those.
fn first_difference(got: &[u8], expected: &[u8]) -> Option<String> {
    let (Ok(got), Ok(expected)) = (str::from_utf8(got), str::from_utf8(expected)) else {
        return (got != expected).then(|| "the bytes differ".into());
    };
    let lines = |text| str::lines(text).chain(["<end of file>"]);
    let (number, (got, expected)) = (1..).zip(lines(got).zip(lines(expected))).find(|(_, (a, b))| a != b)?;
    Some(format!("line {number} differs\n     got: {got}\nexpected: {expected}"))
}
