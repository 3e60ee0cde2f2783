//! Errors as `spirula.Error`, warnings as `spirula.CompileWarning`, and the wrapper of all work that may take long.

use std::fmt::Display;

use pyo3::prelude::*;
use spirula::{Diagnostic, ErrorKind, Severity, Span, catch_panic};
use spirula_program::Error as ProgramError;
use spirula_vulkan::Error as VulkanError;

use crate::record;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// An exception that is yet to be raised. Making one needs no GIL.
pub(crate) enum Failure {
    Python(PyErr),
    Own { kind: String, text: String, messages: Vec<Message> },
}

/// The fields of a `Diagnostic`.
type Message = (Severity, String, Option<Span>);

impl Failure {
    pub(crate) fn new(kind: &str, message: impl Display) -> Self {
        Self::at(kind, message, None)
    }

    fn at(kind: &str, message: impl Display, span: Option<Span>) -> Self {
        let text = message.to_string();
        Self::Own { kind: kind.into(), messages: vec![(Severity::Error, text.clone(), span)], text }
    }

    /// `text` is the error as it is to be shown.
    pub(crate) fn shown(error: &spirula::Error, text: String) -> Self {
        let message = |found: &Diagnostic| (found.severity, found.message.clone(), found.span.clone());
        Self::Own { kind: error.kind().name(), text, messages: error.diagnostics().iter().map(message).collect() }
    }

    fn into_exception(self, py: Python) -> PyResult<PyErr> {
        let (kind, text, messages) = match self {
            Self::Python(error) => return Ok(error),
            Self::Own { kind, text, messages } => (kind, text, messages),
        };
        let diagnostic = |(severity, message, span): Message| {
            let severity = if severity == Severity::Error { "error" } else { "note" };
            record(py, "Diagnostic", (severity, message, place(py, span)?))
        };
        let diagnostics = messages.into_iter().map(diagnostic).collect::<PyResult<Vec<_>>>()?;
        record(py, "Error", (text, kind, diagnostics)).map(PyErr::from_value)
    }
}

pub(crate) fn place(py: Python, span: Option<Span>) -> PyResult<Option<Bound<PyAny>>> {
    match span {
        Some(Span::Text { file, start, .. }) => record(py, "Place", (file, start.line, start.column)).map(Some),
        Some(Span::Binary { file, word }) => record(py, "Place", (file, py.None(), py.None(), word)).map(Some),
        _ => Ok(None),
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        Python::attach(|py| failure.into_exception(py).unwrap_or_else(|error| error))
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<spirula::Error> for Failure {
    fn from(error: spirula::Error) -> Self {
        Self::shown(&error, error.to_string())
    }
}

impl From<VulkanError> for Failure {
    fn from(error: VulkanError) -> Self {
        let kind = match &error {
            VulkanError::Program(ProgramError::Assertion { place, .. }) => {
                return Self::at("assertion", &error, Span::parse(place));
            }
            VulkanError::Program(ProgramError::Input(_)) => ErrorKind::Usage,
            VulkanError::Program(ProgramError::Version(_)) => ErrorKind::Unsupported,
            VulkanError::Program(_) => ErrorKind::Syntax,
            VulkanError::Limit(_) => ErrorKind::Limit,
            _ => return Self::new("device", error),
        };
        Self::new(&kind.name(), error)
    }
}

/// Does work without the GIL.
pub(crate) fn detached<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| catch_panic(work))?
}

/// Does work without the GIL, and then issues the warnings that it gave.
pub(crate) fn detached_warning<T: Send>(
    py: Python,
    work: impl FnOnce(&mut dyn FnMut(&str)) -> Result<T> + Send,
) -> Result<T> {
    let mut warnings = Vec::new();
    let outcome = detached(py, || work(&mut |warning| warnings.push(warning.trim_end().to_owned())));
    for warning in warnings {
        py.import("warnings")?.call_method1("warn", (record(py, "CompileWarning", (warning,))?,))?;
    }
    outcome
}
