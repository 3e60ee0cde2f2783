//! The `spirula-run` command: what a call does, what it prints and how it ends.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

use spirula_opt::npy::{Dtype, Npy};

use crate::arguments::{self, Arguments, Query};
use crate::{Device, Element, Error, Options, Program, Run, Tensor, report};

const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;
const INTERNAL_FAULT: u8 = 70;

/// An exit status, and what to print.
struct Failure(u8, String);

fn bad_input(message: impl Display) -> Failure {
    Failure(BAD_INPUT, format!("error: {message}\n"))
}

impl From<spirula_vulkan::Error> for Failure {
    fn from(error: spirula_vulkan::Error) -> Self {
        bad_input(error)
    }
}

/// Runs the `spirula-run` command on the process's streams, and gives its exit status. `args` does not include the
/// program's name.
pub fn run_command(args: impl IntoIterator<Item = OsString>) -> u8 {
    let usage = |error| Failure(BAD_USAGE, format!("error: {error}; `spirula-run --help` lists the flags\n"));
    match arguments::parse(args).map_err(usage).and_then(|given| run(&given)) {
        // A reader that has gone, as `head` does, is no failure.
        Ok(text) => _ = std::io::stdout().write_all(text.as_bytes()),
        Err(Failure(status, message)) => {
            eprint!("{message}");
            return status;
        }
    }
    0
}

/// Gives what to print.
fn run(given: &Arguments) -> Result<String, Failure> {
    let device = || Device::open(given.device.as_deref());
    Ok(match (&given.query, &given.model) {
        (None, Some(model)) => run_model(given, &read(model)?, &device()?, &model.to_string_lossy())?,
        (Some(Query::Help), _) | (None, None) => arguments::HELP.into(),
        (Some(Query::Version), _) => format!("spirula-run {}\n", env!("CARGO_PKG_VERSION")),
        (Some(Query::DeviceProfile), _) => device()?.profile(),
        (Some(Query::Devices), _) => {
            let describe = |(number, device): (usize, crate::DeviceInfo)| {
                format!("{number}: {} ({})\n", device.name(), device.kind())
            };
            Device::list()?.into_iter().enumerate().map(describe).collect()
        }
    })
}

fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    std::fs::read(path).map_err(|error| bad_input(format_args!("cannot read {}: {error}", path.display())))
}

fn run_model(given: &Arguments, file: &[u8], device: &Device, name: &str) -> Result<String, Failure> {
    if Program::is_program(file) && given.options != Options::default() {
        let message =
            format!("error: {name} is compiled already, so `--schedule` and `--narrow-f64` cannot change it\n");
        return Err(Failure(BAD_USAGE, message));
    }
    let model = crate::load(device, name, file, given.options).map_err(|error| match error {
        Error::Compile(error) => {
            Failure(if error.is_internal() { INTERNAL_FAULT } else { BAD_INPUT }, error.render_with(name, file))
        }
        other => bad_input(format_args!("{name}: {other}")),
    })?;
    let plan = model.plan();
    plan.check_input_count(given.inputs.len()).map_err(bad_input)?;
    if !given.outputs.is_empty() && given.outputs.len() != plan.outputs.len() {
        return Err(bad_input(format_args!(
            "the model gives {} outputs, but {} are named",
            plan.outputs.len(),
            given.outputs.len()
        )));
    }
    let inputs = given.inputs.iter().zip(&plan.inputs).map(|(path, input)| read_tensor(path, input.element));
    let mut run = Run::new(&model, &inputs.collect::<Result<Vec<_>, _>>()?)?;

    let mut times = Vec::new();
    for _ in 0..given.repeat.map_or(1, |count| count.get()) {
        let start = Instant::now();
        run.execute()?;
        times.push(start.elapsed());
    }
    let mut text = if given.profiles { report::profile(plan, &run.profile()?) } else { String::new() };
    let outputs = run.outputs()?;
    if given.outputs.is_empty() {
        text.extend(
            outputs
                .iter()
                .enumerate()
                .map(|(number, output)| format!("output {number}: {}\n", report::summary(output))),
        );
    }
    write_tensors(&given.outputs, outputs)?;
    text.extend(given.repeat.map(|_| report::timing(times) + "\n"));
    Ok(text)
}

fn dtype(element: Element) -> Dtype {
    Dtype::named(&element.to_string()).expect("a .npy file holds every element of a plan")
}

fn in_file(path: &Path, error: &spirula::Error) -> Failure {
    bad_input(format_args!("{}: {}", path.display(), error.diagnostics()[0].message))
}

fn read_tensor(path: &Path, element: Element) -> Result<Tensor<'static>, Failure> {
    let array = Npy::read(&read(path)?, dtype(element)).map_err(|error| in_file(path, &error))?;
    Ok(Tensor { element, shape: array.shape.iter().map(|&size| size as u64).collect(), bytes: array.bytes.into() })
}

/// Each file is replaced whole, and none if a path is a folder or lacks its own.
fn write_tensors(paths: &[std::path::PathBuf], tensors: Vec<Tensor>) -> Result<(), Failure> {
    let unwritable = |path: &Path, why: &dyn Display| bad_input(format_args!("cannot write {}: {why}", path.display()));
    for path in paths {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        folder.map(std::fs::metadata).transpose().map_err(|error| unwritable(path, &error))?;
        if path.is_dir() {
            return Err(unwritable(path, &"it is a folder"));
        }
    }
    for (path, Tensor { element, shape, bytes }) in paths.iter().zip(tensors) {
        let array = Npy {
            dtype: dtype(element),
            shape: shape.iter().map(|&size| size as i64).collect(),
            bytes: bytes.into_owned(),
        };
        let file = array.write().map_err(|error| in_file(path, &error))?;
        spirula_opt::replace_file(path, &file).map_err(|error| unwritable(path, &error))?;
    }
    Ok(())
}
