//! The command line: what a call does, what it prints and how it ends.

mod arrays;
mod authoring;
mod batch;
mod clspv;
mod expectations;
mod files;
mod help;
mod interpret;
mod job;
mod link;
mod proving;

pub use files::replace_file;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use spirula::{Error, Span};

#[cfg(feature = "file-tests")]
pub(crate) use self::files::files_under;
use self::job::{Job, Source};
use crate::options::Options;
use crate::registry::FORMATS;
use crate::{Compiler, Format, Tool};

/// How a call ends. Of several, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success = 0,
    BadInput = 1,
    WrongCall = 2,
    Internal = 70,
}

/// What a call of [`Tool::run`] gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The exit status: 0, 1 for an error in the input, 2 for a wrong call, or 70 for a fault of the tool's.
    pub status: u8,
    /// Standard output.
    pub stdout: Vec<u8>,
    /// Standard error.
    pub stderr: String,
}

/// The standard streams, real or in memory.
struct Console<'a> {
    stdin: &'a mut dyn Read,
    stdout: &'a mut dyn Write,
    stderr: &'a mut (dyn Write + Send),
    /// Whether these are the streams of a process that ends after this call.
    is_process: bool,
}

impl Console<'_> {
    /// Prints to standard error. If that fails, there is nowhere left to say so.
    fn report(&mut self, text: &str) {
        let coloured = self.is_process
            && io::stderr().is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        for line in text.lines() {
            let labels = [("error: ", "1;31"), ("warning: ", "1;35"), ("note: ", "1;36")];
            let label = labels.iter().filter(|_| coloured).find_map(|(label, code)| {
                let (place, message) = line.split_once(label)?;
                (place.is_empty() || place.ends_with(": "))
                    .then(|| format!("{place}\x1b[{code}m{label}\x1b[0m{message}"))
            });
            _ = self.stderr.write_all((label.unwrap_or_else(|| line.to_owned()) + "\n").as_bytes());
        }
    }

    fn print(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        match self.stdout.write_all(bytes).and_then(|()| self.stdout.flush()) {
            // The reader has all that it wants, as with `| head`.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result.map_err(|error| Failure::input(format_args!("cannot write the output: {error}"))),
        }
    }
}

/// A status, and the text that explains it.
struct Failure(Status, String);

impl Failure {
    fn input(message: impl std::fmt::Display) -> Self {
        Self(Status::BadInput, format!("error: {message}"))
    }

    fn call(message: impl std::fmt::Display) -> Self {
        Self(Status::WrongCall, format!("error: {message}"))
    }

    /// An error from setting up. If it has a place, that is in a file of the user's rules or dialect.
    fn setup(error: Error) -> Self {
        let file = error.span().map(Span::file);
        let text = file.and_then(|file| std::fs::read_to_string(file).ok());
        let status = match file {
            _ if error.is_internal() => Status::Internal,
            Some(_) => Status::BadInput,
            None => Status::WrongCall,
        };
        Self(status, error.render(|name, line| text.as_deref().filter(|_| Some(name) == file)?.lines().nth(line)))
    }
}

impl Tool {
    /// Runs the command line on the process's arguments and streams. The process should then end, since the last
    /// module's memory is not given back.
    pub fn main(&self) -> ExitCode {
        self.main_with(std::env::args_os().skip(1)).into()
    }

    /// Like [`main`](Self::main) for other arguments, which do not include the program's name. Gives the exit status.
    pub fn main_with(&self, args: impl IntoIterator<Item = OsString>) -> u8 {
        let (stdin, stdout, stderr) = (&mut io::stdin(), &mut io::stdout(), &mut io::stderr());
        self.call(args.into_iter().collect(), &mut Console { stdin, stdout, stderr, is_process: true }) as u8
    }

    /// Runs the command line in this process, on streams in memory. `args` does not include the program's name.
    pub fn run(&self, args: impl IntoIterator<Item: AsRef<std::ffi::OsStr>>, mut stdin: &[u8]) -> Outcome {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let mut console = Console { stdin: &mut stdin, stdout: &mut stdout, stderr: &mut stderr, is_process: false };
        let status = self.call(args.into_iter().map(|arg| arg.as_ref().into()).collect(), &mut console) as u8;
        Outcome { status, stdout, stderr: String::from_utf8_lossy(&stderr).into_owned() }
    }

    fn call(&self, args: Vec<OsString>, console: &mut Console) -> Status {
        let status = self.try_call(&args, console).unwrap_or_else(|Failure(status, message)| {
            console.report(&message);
            status
        });
        if status == Status::Internal {
            let command =
                args.iter().fold(self.name().to_owned(), |line, arg| line + " " + &quoted(&arg.to_string_lossy()));
            console.report(&format!(
                "note: this is a fault of {}, not of its input; to reproduce it:\n  {command}",
                self.name()
            ));
        }
        status
    }

    fn try_call(&self, args: &[OsString], console: &mut Console) -> Result<Status, Failure> {
        if args.first().is_some_and(|first| first == "--clspv") {
            return clspv::run(self, &args[1..], console);
        }
        let passes = self.pass_defs();
        let options = Options::parse(args.iter().cloned(), &passes).map_err(Failure::setup)?;
        if let Some(query) = &options.query {
            return console.print(help::answer(self, &passes, query, &options)?.as_bytes()).map(|()| Status::Success);
        }
        if options.has_late_clspv {
            return Err(Failure::call("`--clspv` must be the first argument"));
        }
        if let Some(file) = &options.prove_rules {
            authoring::require_no_compiling(&options, "--prove-rules")?;
            return proving::prove_rules(self, file.as_deref(), &options, console);
        }
        proving::require_no_flags(&options)?;
        if let Some(file) = &options.check_rules {
            authoring::require_no_compiling(&options, "--check-rules")?;
            return authoring::check_rules(self, file.as_deref(), &options, console);
        }
        if options.run.is_none() && (!options.args.is_empty() || options.step_limit.is_some()) {
            return Err(Failure::call("`--args` and `--step-limit` need `--run FUNC`"));
        }
        if options.run.is_none() && !(options.arrays_in.is_empty() && options.arrays_out.is_empty()) {
            return Err(Failure::call("`--input` and `--output` need `--run FUNC`; the module is written with `-o`"));
        }
        let cx = self.context_for(&options).map_err(Failure::setup)?;
        let mut compiler = Compiler::build(cx, &passes, &options).map_err(Failure::setup)?;
        let watch =
            authoring::Watch::new(&options, console).inspect(|watch| _ = compiler.observe(watch.observer.clone()));
        link::check_flags(&options)?;
        let status = match &options.out_dir {
            Some(folder) => batch::run(&compiler, &options, folder, console),
            None => run_one(&compiler, &options, console),
        };
        compiler.take_warnings().iter().for_each(|warning| console.report(warning));
        watch.into_iter().for_each(|watch| watch.finish(console));
        if console.is_process {
            std::mem::forget(compiler);
        }
        status
    }
}

fn run_one(compiler: &Compiler, options: &Options, console: &mut Console) -> Result<Status, Failure> {
    if options.inputs.len() > 1 && !options.links {
        return Err(Failure::call(
            "there are several inputs, and no `--out-dir FOLDER` to compile them into, nor `--link`",
        ));
    }
    let [input, output] =
        [options.inputs.first(), options.output.as_ref()].map(|path| path.filter(|path| *path != "-"));
    let asked_format = options.format.or_else(|| format_of(output?));
    let to_terminal = output.is_none() && console.is_process && io::stdout().is_terminal();
    if asked_format == Some(Format::Spirv) && to_terminal {
        return Err(Failure::call("a binary does not go to a terminal; use `-o FILE`, a pipe, or `--emit=spvasm`"));
    }
    let may_be_binary = options.output.is_some() && !to_terminal;
    if options.links {
        let format = asked_format.unwrap_or(if may_be_binary { Format::Spirv } else { Format::Mlir });
        let job = Job {
            compiler,
            options,
            format,
            name: "<linked>",
            file: None,
            text_file: None,
            is_last: console.is_process,
        };
        let (status, result) = link::run(&job, console)?;
        return deliver(status, &result, output, console);
    }
    let (name, source) = match input {
        Some(path) => (path.to_string_lossy(), Source::of_file(path, compiler, options)?),
        None => {
            if console.is_process && io::stdin().is_terminal() {
                console.report("note: reading the input from the terminal; `--help` shows how to name a file");
            }
            let mut bytes = Vec::new();
            console
                .stdin
                .read_to_end(&mut bytes)
                .map_err(|error| Failure::input(format_args!("cannot read the input: {error}")))?;
            ("<stdin>".into(), Source::Bytes(bytes))
        }
    };
    let is_binary = |bytes: &[u8]| crate::input::is_spirv(bytes) || compiler.is_opencl_c(&name, bytes);
    let keeps_binary = may_be_binary && matches!(&source, Source::Bytes(bytes) if is_binary(bytes));
    let format = asked_format.unwrap_or(if keeps_binary { Format::Spirv } else { Format::Mlir });
    let file = input.map(|path| path.as_path()).filter(|path| path.is_file());
    let is_text = format == Format::Mlir && options.run.is_none() && job::is_one_part(options);
    let text_file = output.map(PathBuf::as_path).filter(|path| is_text && files::is_replaceable(path));
    let job = Job { compiler, options, format, name: &name, file, text_file, is_last: console.is_process };
    let (status, result) = job.run(source, &mut |text| console.report(text));
    if text_file.is_some() {
        return Ok(status);
    }
    deliver(status, &result, output, console)
}

fn deliver(status: Status, result: &[u8], output: Option<&PathBuf>, console: &mut Console) -> Result<Status, Failure> {
    match output {
        Some(path) if status == Status::Success => files::replace(path, result)?,
        Some(_) => {}
        None => console.print(result)?,
    }
    Ok(status)
}

fn format_of(path: &Path) -> Option<Format> {
    let extension = path.extension()?;
    FORMATS.iter().find(|(_, _, known)| extension.eq_ignore_ascii_case(known)).map(|(format, ..)| *format)
}

/// An argument as a POSIX shell needs it.
fn quoted(arg: &str) -> String {
    let is_plain = !arg.is_empty() && arg.chars().all(|c| c.is_alphanumeric() || "-_=./,:+".contains(c));
    if is_plain { arg.into() } else { format!("'{}'", arg.replace('\'', r"'\''")) }
}
