//! `Compiler`.

use std::sync::Arc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::PyString;
use spirula_opt::{Format, Tool};

use crate::errors::{Failure, Result, detached, detached_warning};
use crate::module::Module;
use crate::rules::Rules;

/// Text or bytes, which can be read without the GIL. Only a `bytearray` is copied for that.
pub(crate) enum Data {
    Text(PyBackedStr),
    Bytes(PyBackedBytes),
}

impl FromPyObject<'_, '_> for Data {
    type Error = PyErr;

    fn extract(given: Borrowed<PyAny>) -> PyResult<Self> {
        if given.is_instance_of::<PyString>() {
            return given.extract().map(Self::Text);
        }
        match given.extract() {
            Ok(bytes) => Ok(Self::Bytes(bytes)),
            Err(_) => Err(PyTypeError::new_err(format!("expected str or bytes, not {}", given.get_type().name()?))),
        }
    }
}

impl Data {
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }

    /// An error with the lines of this input, which is called `name`.
    pub(crate) fn blame(&self, name: &str, error: spirula::Error) -> Failure {
        Failure::shown(&error, error.render_with(name, self.bytes()))
    }
}

pub(crate) fn parse_json<'py>(py: Python<'py>, json: Vec<u8>) -> Result<Bound<'py, PyAny>> {
    Ok(py.import("json")?.call_method1("loads", (json,))?)
}

/// Dialects, passes and an output format, set up once for any number of inputs and threads.
///
/// `flags` are those of spirula-opt, such as ["-O", "--emit=spirv"]. Each of `dialects` is the text of a dialect file.
#[pyclass(frozen, module = "spirula")]
pub(crate) struct Compiler(Arc<spirula_opt::Compiler>);

#[pymethods]
impl Compiler {
    #[new]
    #[pyo3(signature = (flags = Vec::new(), *, dialects = Vec::new()))]
    fn new(py: Python, flags: Vec<String>, dialects: Vec<String>) -> Result<Self> {
        let files =
            Vec::from_iter(dialects.iter().enumerate().map(|(index, text)| (format!("<dialect {index}>"), text)));
        let source_line = |file: &str, line| files.iter().find(|(name, _)| name == file)?.1.lines().nth(line);
        detached(py, || {
            let tool = files.iter().fold(Tool::default(), |tool, (name, text)| tool.dialect_text(name, text));
            let compiler = tool.compiler(flags).map_err(|error| Failure::shown(&error, error.render(source_line)))?;
            Ok(Self(Arc::new(compiler)))
        })
    }

    /// Reads MLIR text, SPIR-V or SPIR-V assembly, runs the passes, and returns what --emit chose: by default MLIR text.
    ///
    /// `name` is the file that errors name. If it ends in ".cl", the input is OpenCL C.
    #[pyo3(signature = (data, *, name = "<input>"))]
    fn compile(&self, py: Python, data: Data, name: &str) -> Result<Vec<u8>> {
        self.compile_to(py, self.0.format(), &data, name)
    }

    /// Like `compile`, but returns the report of --emit=layout as dicts and lists.
    #[pyo3(signature = (data, *, name = "<input>"))]
    fn reflect<'py>(&self, py: Python<'py>, data: Data, name: &str) -> Result<Bound<'py, PyAny>> {
        parse_json(py, self.compile_to(py, Format::Layout, &data, name)?)
    }

    /// Reads an input as `compile` does, and runs no pass. `verify=False` is for input that a pass is to repair.
    #[pyo3(signature = (data, *, name = "<input>", verify = true))]
    fn parse(&self, py: Python, data: Data, name: &str, verify: bool) -> Result<Module> {
        detached_warning(py, |warn| {
            let blame = |error| data.blame(name, error);
            let ir = self.0.read_warning(name, data.bytes(), warn).map_err(blame)?;
            if verify {
                ir.verify().map_err(blame)?;
            }
            Ok(Module::new(self.0.clone(), ir))
        })
    }

    /// Loads the text of a file of rules. `name` is the file that errors and reports name.
    #[pyo3(signature = (text, *, name = "<rules>"))]
    fn load_rules(&self, py: Python, text: &str, name: &str) -> Result<Rules> {
        let blame = |error: spirula::Error| Failure::shown(&error, error.render_with(name, text.as_bytes()));
        detached(py, || Ok(Rules::new(self.0.clone(), self.0.load_rules(name, text).map_err(blame)?)))
    }

    /// The rules that stand in the declarations of this compiler's dialects.
    fn dialect_rules(&self, py: Python) -> Result<Rules> {
        detached(py, || Ok(Rules::new(self.0.clone(), self.0.dialect_rules())))
    }
}

impl Compiler {
    fn compile_to(&self, py: Python, format: Format, data: &Data, name: &str) -> Result<Vec<u8>> {
        detached_warning(py, |warn| {
            self.0.compile_to(format, name, data.bytes(), warn).map_err(|error| data.blame(name, error))
        })
    }
}
