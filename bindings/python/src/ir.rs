//! `Op`, `Block` and `Value`: handles that read a module until it changes.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyIterator, PyList};
use spirula::{BlockId, Body, OpId, RegionId, Span};

use crate::attributes::{Attribute, Interned, Type};
use crate::errors::{Result, place};
use crate::module::Scope;

/// Gives each id its scope.
fn handles<Id, T>(scope: &Scope, ids: impl IntoIterator<Item = Id>, handle: fn(Scope, Id) -> T) -> Vec<T> {
    ids.into_iter().map(|id| handle(scope.clone(), id)).collect()
}

fn blocks(scope: &Scope, body: &Body, region: RegionId) -> Vec<Block> {
    handles(scope, body.blocks(region), Block)
}

/// An operation of a `Module`.
#[pyclass(frozen, eq, hash, module = "spirula")]
#[derive(PartialEq, Hash)]
pub(crate) struct Op(pub(crate) Scope, pub(crate) OpId);

#[pymethods]
impl Op {
    /// The name with its dialect, such as "arith.addi".
    #[getter]
    fn name(&self, py: Python) -> Result<String> {
        self.0.read(py, |body| body.def(self.1).name().into())
    }

    /// The operands. What a branch passes to a block is in `successors`.
    #[getter]
    fn operands(&self, py: Python) -> Result<Vec<Value>> {
        self.0.read(py, |body| handles(&self.0, body.operands(self.1).iter().copied(), Value))
    }

    /// The results.
    #[getter]
    fn results(&self, py: Python) -> Result<Vec<Value>> {
        self.0.read(py, |body| handles(&self.0, body.results(self.1), Value))
    }

    /// The attributes by name. One that has its default value is left out.
    #[getter]
    fn attributes<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let compiler = self.0.compiler();
        let entries = self.0.read(py, |body| body.attrs(self.1).entries(compiler.cx()))?;
        let entry = |&(name, attr)| (compiler.cx().str(name), Attribute(Interned::new(compiler, attr)));
        Ok(entries.iter().map(entry).into_py_dict(py)?)
    }

    /// The blocks of each region.
    #[getter]
    fn regions(&self, py: Python) -> Result<Vec<Vec<Block>>> {
        self.0.read(py, |body| match body.inner(self.1) {
            Some(inner) => vec![blocks(&self.0.inner(self.1), inner, inner.root())],
            None => body.regions(self.1).iter().map(|&region| blocks(&self.0, body, region)).collect(),
        })
    }

    /// Each block that this op branches to, with the values that it passes.
    #[getter]
    fn successors(&self, py: Python) -> Result<Vec<(Block, Vec<Value>)>> {
        self.0.read(py, |body| {
            let passed = |edge| handles(&self.0, body.edge_args(edge).iter().copied(), Value);
            body.edges(self.1).iter().map(|&edge| (Block(self.0.clone(), body.target(edge)), passed(edge))).collect()
        })
    }

    /// The op in whose region this one is, or None for the outermost.
    #[getter]
    fn parent(&self, py: Python) -> Result<Option<Op>> {
        self.0.read(py, |body| body.parent_op(self.1).map(|op| Op(self.0.clone(), op)).or_else(|| self.0.owner()))
    }

    /// Where in the input this op came from, if that is known.
    #[getter]
    fn place<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyAny>>> {
        Ok(place(py, self.0.read(py, |body| Span::of(body.cx(), body.loc(self.1)))?)?)
    }

    /// Iterates over this op and every op inside it, each before those that it holds.
    pub(crate) fn walk<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyIterator>> {
        let ops = self.0.read(py, |body| {
            let mut ops = Vec::new();
            let mut open = vec![(self.0.clone(), body, Vec::from_iter(body.walk_op(self.1)).into_iter())];
            while let Some((scope, body, rest)) = open.last_mut() {
                let Some(op) = rest.next() else {
                    open.pop();
                    continue;
                };
                ops.push(Op(scope.clone(), op));
                if let Some(inner) = body.inner(op) {
                    let scope = scope.inner(op);
                    open.push((scope, inner, Vec::from_iter(inner.walk()).into_iter()));
                }
            }
            ops
        })?;
        Ok(PyList::new(py, ops)?.try_iter()?)
    }

    fn __repr__(&self, py: Python) -> String {
        self.name(py).map_or("<stale Op>".into(), |name| format!("<Op {name}>"))
    }
}

/// A block of a region.
#[pyclass(frozen, eq, hash, module = "spirula")]
#[derive(PartialEq, Hash)]
pub(crate) struct Block(Scope, BlockId);

#[pymethods]
impl Block {
    /// The arguments.
    #[getter]
    fn arguments(&self, py: Python) -> Result<Vec<Value>> {
        self.0.read(py, |body| handles(&self.0, body.args(self.1).iter().copied(), Value))
    }

    /// The ops that are directly in it, in order.
    #[getter]
    fn ops(&self, py: Python) -> Result<Vec<Op>> {
        self.0.read(py, |body| handles(&self.0, body.ops(self.1), Op))
    }
}

#[derive(IntoPyObject)]
enum Owner {
    Op(Op),
    Block(Block),
}

/// A result of an op, or an argument of a block.
#[pyclass(frozen, eq, hash, module = "spirula")]
#[derive(PartialEq, Hash)]
pub(crate) struct Value(Scope, spirula::Value);

#[pymethods]
impl Value {
    /// The type.
    #[getter]
    fn r#type(&self, py: Python) -> Result<Type> {
        self.0.read(py, |body| Type(Interned::new(self.0.compiler(), body.ty(self.1))))
    }

    /// The `Op` whose result this is, or the `Block` whose argument it is.
    #[getter]
    fn owner(&self, py: Python) -> Result<Owner> {
        self.0.read(py, |body| match body.as_arg(self.1) {
            Some((block, _)) => Owner::Block(Block(self.0.clone(), block)),
            None => Owner::Op(Op(self.0.clone(), body.defining_op(self.1).expect("what is no argument is a result"))),
        })
    }

    /// The op of each of its uses, in no particular order.
    #[getter]
    fn users(&self, py: Python) -> Result<Vec<Op>> {
        self.0.read(py, |body| handles(&self.0, body.users(self.1), Op))
    }

    fn __repr__(&self, py: Python) -> String {
        self.r#type(py).and_then(|ty| ty.0.text()).map_or("<stale Value>".into(), |ty| format!("<Value {ty}>"))
    }
}
