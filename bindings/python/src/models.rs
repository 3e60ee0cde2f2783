//! `Device` and `Model`.

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use spirula_run::{Error, Options, Processor, Program, Runner};

use crate::arrays::{Input, dtype, to_array};
use crate::compiler::Data;
use crate::errors::{Failure, Result, detached};

#[derive(FromPyObject)]
enum Choice {
    #[pyo3(annotation = "int")]
    Number(i64),
    #[pyo3(annotation = "str")]
    Name(String),
}

fn options(schedule: Option<&str>, narrow_f64: bool) -> Result<Options> {
    let options = Options::default().narrow_f64(narrow_f64);
    match schedule {
        None => Ok(options),
        Some("gpu") => Ok(options.schedule(Processor::Gpu)),
        Some("cpu") => Ok(options.schedule(Processor::Cpu)),
        Some(other) => Err(Failure::new("usage", format!("`schedule` is `gpu` or `cpu`, not `{other}`"))),
    }
}

fn blame(model: &Data, name: &str, error: Error) -> Failure {
    match error {
        Error::Compile(error) => model.blame(name, error),
        Error::Run(error) => error.into(),
        unfit => Failure::new("unsupported", unfit),
    }
}

/// A Vulkan device. `choice` is a position in `Device.names()` or a part of a name; the default is the first.
#[pyclass(frozen, module = "spirula")]
pub(crate) struct Device(spirula_run::Device);

#[pymethods]
impl Device {
    #[new]
    #[pyo3(signature = (choice = None))]
    fn new(py: Python, choice: Option<Choice>) -> Result<Self> {
        let choice = choice.map(|choice| match choice {
            Choice::Number(number) => number.to_string(),
            Choice::Name(name) => name,
        });
        detached(py, || Ok(Self(spirula_run::Device::open(choice.as_deref())?)))
    }

    /// The names of the devices, with GPUs before CPUs.
    #[staticmethod]
    fn names(py: Python) -> Result<Vec<String>> {
        detached(py, || Ok(spirula_run::Device::list()?.iter().map(|device| device.name()).collect()))
    }

    /// The name that the driver gives it.
    #[getter]
    fn name(&self) -> String {
        self.0.info().name()
    }

    /// Compiles MLIR text of linalg on tensors into a program for this device, which `load` and spirula-run take.
    ///
    /// `name` is the file that errors name. `schedule` shapes the kernels for a "gpu" or a "cpu", whatever this device
    /// is. `narrow_f64` computes f64 arithmetic in f32 if the device lacks it.
    #[pyo3(signature = (model, *, name = "<model>", schedule = None, narrow_f64 = false))]
    fn compile(
        &self,
        py: Python,
        model: Data,
        name: &str,
        schedule: Option<&str>,
        narrow_f64: bool,
    ) -> Result<Vec<u8>> {
        let options = options(schedule, narrow_f64)?;
        detached(py, || {
            spirula_run::compile(&self.0, name, model.bytes(), options).map_err(|error| blame(&model, name, error))
        })
    }

    /// Puts a program on the device. MLIR text is first compiled, as by `compile`.
    #[pyo3(signature = (model, *, name = "<model>", schedule = None, narrow_f64 = false))]
    fn load(&self, py: Python, model: Data, name: &str, schedule: Option<&str>, narrow_f64: bool) -> Result<Model> {
        let options = options(schedule, narrow_f64)?;
        if Program::is_program(model.bytes()) && options != Options::default() {
            let message = format!("{name} is compiled already, so `schedule` and `narrow_f64` cannot change it");
            return Err(Failure::new("usage", message));
        }
        detached(py, || {
            let loaded = spirula_run::load(&self.0, name, model.bytes(), options);
            Ok(Model(Runner::new(loaded.map_err(|error| blame(&model, name, error))?)))
        })
    }

    fn __repr__(&self) -> String {
        format!("<Device {}>", self.name())
    }
}

/// A model on a device, from `Device.load`.
///
/// Call it with one numpy array for each input, from any number of threads. It returns its one output as an array, or
/// else a tuple of them.
#[pyclass(frozen, module = "spirula")]
pub(crate) struct Model(Runner);

#[pymethods]
impl Model {
    /// The dtype and the shape of each input, with None for a size that the caller chooses.
    #[getter]
    fn inputs<'py>(&self, py: Python<'py>) -> Result<Vec<(Bound<'py, PyAny>, Bound<'py, PyTuple>)>> {
        let describe = |input: &spirula_program::Input| {
            let dtype = py.import("numpy")?.call_method1("dtype", (dtype(input.element)?.descriptor(),))?;
            Ok((dtype, PyTuple::new(py, &input.shape)?))
        };
        self.0.model().plan().inputs.iter().map(describe).collect()
    }

    #[pyo3(signature = (*inputs))]
    fn __call__<'py>(&self, py: Python<'py>, inputs: &Bound<'py, PyTuple>) -> Result<Bound<'py, PyAny>> {
        let plan = self.0.model().plan();
        plan.check_input_count(inputs.len()).map_err(spirula_vulkan::Error::from)?;
        let numbered = inputs.iter().zip(&plan.inputs).enumerate();
        let inputs = numbered.map(|(number, (given, wanted))| Input::new(&given, number, wanted.element));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let tensors = Vec::from_iter(inputs.iter().map(Input::tensor));

        let outputs = detached(py, || Ok(self.0.call(&tensors)?))?;
        let mut arrays = outputs.into_iter().map(|output| to_array(py, output)).collect::<Result<Vec<_>>>()?;
        match arrays.len() {
            1 => Ok(arrays.remove(0)),
            _ => Ok(PyTuple::new(py, arrays)?.into_any()),
        }
    }
}
