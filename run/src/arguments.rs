//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::prelude::*;

use crate::{Options, Processor};

pub(crate) const HELP: &str = "\
Runs a model on Vulkan.

Usage: spirula-run MODEL [--input=X.npy]... [--output=Y.npy]... [OPTIONS]

MODEL is linalg on tensors in MLIR text, which is compiled for the device, or a program from
`spirula-opt --linalg-to-vulkan --emit=program`.

  --input=FILE        An input as a .npy file; one for each, in order
  --output=FILE       Where an output goes; one for each. Without any, a summary of each is printed
  --repeat=N          Runs N times on inputs that stay on the device, and prints the time of a run
  --profile           Prints the time of each kernel, and the source lines that it came from
  --device=CHOICE     A number from --list-devices, or a part of a name. The default is the first
  --list-devices      Lists the devices, GPUs first
  --device-profile    Prints the device's features and limits, for `spirula-opt --target-profile`
  --schedule=gpu|cpu  Shapes the kernels for this kind of device, in place of the device's own
  --narrow-f64        Computes f64 arithmetic in f32 if the device lacks it
  -h, --help          Prints this
  --version           Prints the version
";

/// What to do in place of running a model.
pub(crate) enum Query {
    Help,
    Version,
    Devices,
    DeviceProfile,
}

#[derive(Default)]
pub(crate) struct Arguments {
    pub(crate) query: Option<Query>,
    pub(crate) model: Option<PathBuf>,
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) outputs: Vec<PathBuf>,
    pub(crate) repeat: Option<std::num::NonZeroU32>,
    pub(crate) profiles: bool,
    pub(crate) device: Option<String>,
    pub(crate) options: Options,
}

fn processor(name: &str) -> Result<Processor, &'static str> {
    match name {
        "gpu" => Ok(Processor::Gpu),
        "cpu" => Ok(Processor::Cpu),
        _ => Err("a schedule is `gpu` or `cpu`"),
    }
}

pub(crate) fn parse(args: impl IntoIterator<Item = OsString>) -> Result<Arguments, lexopt::Error> {
    let mut parser = lexopt::Parser::from_args(args);
    let mut given = Arguments::default();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("input") => given.inputs.push(parser.value()?.into()),
            Long("output") => given.outputs.push(parser.value()?.into()),
            Long("repeat") => given.repeat = Some(parser.value()?.parse()?),
            Long("profile") => given.profiles = true,
            Long("device") => given.device = Some(parser.value()?.string()?),
            Long("schedule") => given.options = given.options.schedule(parser.value()?.parse_with(processor)?),
            Long("narrow-f64") => given.options = given.options.narrow_f64(true),
            Long("list-devices") => given.query = Some(Query::Devices),
            Long("device-profile") => given.query = Some(Query::DeviceProfile),
            Short('h') | Long("help") => given.query = Some(Query::Help),
            Long("version") => given.query = Some(Query::Version),
            Value(path) if given.model.is_none() => given.model = Some(path.into()),
            _ => return Err(argument.unexpected()),
        }
    }
    if given.query.is_none() && given.model.is_none() {
        return Err("no model is given".into());
    }
    Ok(given)
}
