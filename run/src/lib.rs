//! Compiles a model for a Vulkan device, and runs it there. `docs/models.md` is the guide.
//!
//! ```no_run
//! use spirula_run::{Device, Element, Options, Tensor};
//!
//! let device = Device::open(None)?;
//! let model = spirula_run::load(&device, "model.mlir", &std::fs::read("model.mlir")?, Options::default())?;
//! let input = Tensor { element: Element::F32, shape: vec![1, 4], bytes: vec![0; 16].into() };
//! println!("{:?}", model.call(&[input])?[0].shape);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arguments;
mod command;
mod report;
mod runner;

pub use command::run_command;
pub use runner::Runner;
use spirula::{Module, Pipeline};
pub use spirula_opt::models::{Options, Processor};
use spirula_opt::spirv::TargetEnv;
use spirula_opt::{Compiler, Format, models};
pub use spirula_program::{Element, Plan, Program};
pub use spirula_vulkan::{Device, DeviceInfo, Model, Run, Tensor};

/// Why a model could not be compiled, loaded or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model is invalid, or cannot be compiled for this device.
    #[error(transparent)]
    Compile(#[from] spirula::Error),
    /// The program was compiled for a feature that the device lacks.
    #[error(
        "the program cannot run on {device}: {why}\nGive the model's .mlir, or compile it with `--target-profile`."
    )]
    Unfit {
        /// The name of the device.
        device: String,
        /// What the program needs.
        why: String,
    },
    /// The program is damaged, the inputs do not fit, an assertion failed, or the device did.
    #[error(transparent)]
    Run(#[from] spirula_vulkan::Error),
}

impl From<spirula_program::Error> for Error {
    fn from(error: spirula_program::Error) -> Self {
        Self::Run(error.into())
    }
}

fn target(device: &Device) -> spirula::Result<TargetEnv> {
    TargetEnv::from_profile_text(&device.profile())
}

fn reader() -> spirula::Result<Compiler> {
    // An unknown op is then refused as no part of a model, and not with advice on a flag that only spirula-opt has.
    Compiler::new(["--allow-unregistered-dialect"])
}

/// Compiles a model in MLIR text into a program for this device. `name` is the file that errors name.
pub fn compile(device: &Device, name: &str, text: &[u8], options: Options) -> Result<Vec<u8>, Error> {
    let compiler = reader()?;
    let mut module = compiler.read(name, text)?;
    Pipeline::new([models::linalg_to_vulkan(compiler.cx(), options)?]).set(target(device)?).run(&mut module)?;
    Ok(compiler.emit(&module, Format::Program)?)
}

/// Loads a program, or a model in MLIR text, which is first compiled with `options`.
pub fn load(device: &Device, name: &str, file: &[u8], options: Options) -> Result<Model, Error> {
    let is_program = Program::is_program(file) || name.ends_with(".program");
    if !is_program {
        return Ok(Model::load(device, &Program::read(&compile(device, name, file, options)?)?)?);
    }
    let program = Program::read(file)?;
    // A driver may crash on a module that is invalid, or that needs what the device lacks.
    let (compiler, target) = (reader()?, target(device)?);
    for kernel in &program.plan().kernels {
        let module = read_kernel(&compiler, name, program.spirv(kernel))?;
        target
            .check(&module)
            .map_err(|error| Error::Unfit { device: device.info().name(), why: first_message(error) })?;
    }
    Ok(Model::load(device, &program)?)
}

fn first_message(error: spirula::Error) -> String {
    error.diagnostics()[0].message.clone()
}

fn read_kernel(compiler: &Compiler, name: &str, spirv: &[u8]) -> Result<Module, spirula_program::Error> {
    let verified = compiler.read(name, spirv).and_then(|module| module.verify().map(|()| module));
    verified.map_err(|error| spirula_program::Error::Damaged(first_message(error)))
}
