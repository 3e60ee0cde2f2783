//! `spirula._native`, which the Python package exports. `docs/python.md` is the guide.
//!
//! The comments of classes and methods are their docstrings. `python/spirula/_native.pyi` has their types.
//! Invariant: every call into spirula runs inside `catch_panic`, so that a panic is a `spirula.Error`.

mod arrays;
mod attributes;
mod compiler;
mod errors;
mod ir;
mod models;
mod module;
mod rules;

use pyo3::prelude::*;

/// The native part of spirula.
#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        attributes::{Attribute, Type},
        compiler::Compiler,
        ir::{Block, Op, Value},
        models::{Device, Model},
        module::Module,
        rules::Rules,
    };

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    /// Runs spirula-opt on the process's streams, and returns its exit status.
    #[pyfunction]
    fn opt_command(args: Vec<OsString>) -> crate::errors::Result<u8> {
        Ok(spirula::catch_panic(|| spirula_opt::Tool::default().main_with(args))?)
    }

    /// Runs spirula-run on the process's streams, and returns its exit status.
    #[pyfunction]
    fn run_command(args: Vec<OsString>) -> crate::errors::Result<u8> {
        Ok(spirula::catch_panic(|| spirula_run::run_command(args))?)
    }
}

/// Makes an instance of one of the classes in `_records.py`.
fn record<'py>(py: Python<'py>, class: &str, fields: impl pyo3::call::PyCallArgs<'py>) -> PyResult<Bound<'py, PyAny>> {
    py.import("spirula._records")?.call_method1(class, fields)
}
