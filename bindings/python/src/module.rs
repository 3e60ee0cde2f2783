//! `Module`, and the `Scope` through which handles read it.
//!
//! Invariant: passes renumber ops, so each run raises the version, and a scope of an older one reads nothing.
//! No Python code runs while the lock is held.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, PoisonError, RwLock};

use pyo3::prelude::*;
use pyo3::sync::RwLockExt;
use pyo3::types::PyIterator;
use spirula::{Body, OpId, Pass, catch_panic};
use spirula_opt::{Compiler, Format, Tool};

use crate::compiler::parse_json;
use crate::errors::{Failure, Result, detached, detached_warning};
use crate::ir::Op;
use crate::rules::Rules;

struct Shared {
    compiler: Arc<Compiler>,
    state: RwLock<State>,
}

struct State {
    /// `None` once a pass has failed, which leaves it in no defined state.
    ir: Option<spirula::Module>,
    version: u64,
}

fn lost() -> Failure {
    Failure::new("stale", "a pass failed on this module, which cannot be used any more; parse it again")
}

/// One body of one version of a module.
#[derive(Clone)]
pub(crate) struct Scope {
    module: Arc<Shared>,
    version: u64,
    /// The isolated ops around the body, from the `builtin.module` inwards.
    path: Arc<[OpId]>,
}

impl Scope {
    pub(crate) fn compiler(&self) -> &Arc<Compiler> {
        &self.module.compiler
    }

    pub(crate) fn read<T>(&self, py: Python, read: impl FnOnce(&Body) -> T) -> Result<T> {
        let state = self.module.state.read_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let ir = state.ir.as_ref().ok_or_else(lost)?;
        if state.version != self.version {
            return Err(Failure::new("stale", "passes have run since this handle was made; walk the module again"));
        }
        let enter = |body, &op| Body::inner(body, op).expect("a path has only isolated ops");
        Ok(catch_panic(|| read(self.path.iter().fold(ir.op().0.body(), enter)))?)
    }

    /// The body of an isolated op of this one.
    pub(crate) fn inner(&self, op: OpId) -> Self {
        Self { path: self.path.iter().copied().chain([op]).collect(), ..self.clone() }
    }

    /// The op whose body this is.
    pub(crate) fn owner(&self) -> Option<Op> {
        let (&op, outer) = self.path.split_last()?;
        Some(Op(Self { path: outer.into(), ..self.clone() }, op))
    }

    fn key(&self) -> (*const Shared, u64, &[OpId]) {
        (Arc::as_ptr(&self.module), self.version, &self.path)
    }
}

impl PartialEq for Scope {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Hash for Scope {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}

/// The IR that `Compiler.parse` has read. `str(module)` is its MLIR text.
///
/// `run` and `apply` make every `Op`, `Block` and `Value` of it stale. If a pass fails, the module is stale too.
#[pyclass(frozen, module = "spirula")]
pub(crate) struct Module(Arc<Shared>);

impl Module {
    pub(crate) fn new(compiler: Arc<Compiler>, ir: spirula::Module) -> Self {
        Self(Arc::new(Shared { compiler, state: RwLock::new(State { ir: Some(ir), version: 0 }) }))
    }

    fn run_passes(&self, py: Python, passes: Option<&[Pass]>) -> Result<()> {
        detached_warning(py, |warn| {
            let mut state = self.0.state.write().unwrap_or_else(PoisonError::into_inner);
            let mut ir = state.ir.take().ok_or_else(lost)?;
            self.0.compiler.run_passes(passes, &mut ir, warn)?;
            *state = State { ir: Some(ir), version: state.version + 1 };
            Ok(())
        })
    }

    /// Reads the whole module without the GIL.
    fn read<T: Send>(&self, py: Python, read: impl FnOnce(&spirula::Module) -> spirula::Result<T> + Send) -> Result<T> {
        detached(py, || {
            let state = self.0.state.read().unwrap_or_else(PoisonError::into_inner);
            Ok(read(state.ir.as_ref().ok_or_else(lost)?)?)
        })
    }
}

#[pymethods]
impl Module {
    /// The `builtin.module` op, which holds all others.
    #[getter]
    fn op(&self, py: Python) -> Result<Op> {
        let state = self.0.state.read_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let (_, op) = state.ir.as_ref().ok_or_else(lost)?.op();
        Ok(Op(Scope { module: self.0.clone(), version: state.version, path: [].into() }, op))
    }

    /// Iterates over every op, each before those inside it. The first is the `builtin.module`.
    fn walk<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyIterator>> {
        self.op(py)?.walk(py)
    }

    /// Runs the passes that these flags name, such as ["--canonicalize", "--cse"], or else the compiler's own.
    #[pyo3(signature = (passes = None))]
    fn run(&self, py: Python, passes: Option<Vec<String>>) -> Result<()> {
        let build = |flags| detached(py, || Ok(Tool::default().passes_for(&self.0.compiler, flags)?));
        self.run_passes(py, passes.map(build).transpose()?.as_deref())
    }

    /// Applies rules of the same compiler until none matches, as --rules does.
    fn apply(&self, py: Python, rules: &Rules) -> Result<()> {
        self.run_passes(py, Some(rules.passes_for(&self.0.compiler)?))
    }

    /// Writes the module in a format of --emit, such as "spirv". The default is the compiler's.
    #[pyo3(signature = (format = None))]
    fn emit(&self, py: Python, format: Option<&str>) -> Result<Vec<u8>> {
        let format = format.map_or(Ok(self.0.compiler.format()), str::parse)?;
        self.read(py, |ir| self.0.compiler.emit(ir, format))
    }

    /// The report of --emit=layout as dicts and lists.
    fn reflect<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        parse_json(py, self.read(py, |ir| self.0.compiler.emit(ir, Format::Layout))?)
    }

    fn __str__(&self, py: Python) -> Result<String> {
        self.read(py, |ir| Ok(self.0.compiler.print(ir)))
    }
}
