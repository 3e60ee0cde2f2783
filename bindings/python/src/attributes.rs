//! `Type` and `Attribute`. They belong to a compiler and not to a module, so they never go stale.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyInt, PyTuple};
use spirula::{Attr, AttrKind, Context, DYNAMIC, Param, Signedness, TypeKind, catch_panic};
use spirula_opt::Compiler;
use spirula_opt::npy::Dtype;

use crate::errors::Result;

/// An id, with the compiler in which it has a meaning.
pub(crate) struct Interned<T> {
    compiler: Arc<Compiler>,
    id: T,
}

impl<T: Copy + Into<Param>> Interned<T> {
    pub(crate) fn new(compiler: &Arc<Compiler>, id: T) -> Self {
        Self { compiler: compiler.clone(), id }
    }

    pub(crate) fn text(&self) -> Result<String> {
        Ok(catch_panic(|| self.cx().display(self.id))?)
    }

    fn cx(&self) -> &Context {
        self.compiler.cx()
    }

    fn ty(&self, ty: spirula::Type) -> Type {
        Type(Interned::new(&self.compiler, ty))
    }
}

impl<T: PartialEq> PartialEq for Interned<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.compiler, &other.compiler) && self.id == other.id
    }
}

impl<T: Hash> Hash for Interned<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

/// A type. `str(type)` is its MLIR text. Only types of one compiler can be equal.
#[pyclass(frozen, eq, hash, module = "spirula")]
#[derive(PartialEq, Hash)]
pub(crate) struct Type(pub(crate) Interned<spirula::Type>);

#[pymethods]
impl Type {
    /// The sizes of a vector, or of a ranked tensor or memref, with None for a dynamic one. Other types have None.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let sizes = |shape: &[i64]| PyTuple::new(py, shape.iter().map(|&size| (size != DYNAMIC).then_some(size)));
        self.0.id.shape(self.0.cx()).map(sizes).transpose()
    }

    /// The type of the elements of a vector, tensor or memref. Any other type is its own element.
    #[getter]
    fn element(&self) -> Type {
        self.0.ty(self.0.id.element(self.0.cx()))
    }

    fn __str__(&self) -> Result<String> {
        self.0.text()
    }

    fn __repr__(&self) -> Result<String> {
        Ok(format!("<Type {}>", self.0.text()?))
    }
}

/// An attribute. `str(attribute)` is its MLIR text. Only attributes of one compiler can be equal.
#[pyclass(frozen, eq, hash, module = "spirula")]
#[derive(PartialEq, Hash)]
pub(crate) struct Attribute(pub(crate) Interned<Attr>);

#[pymethods]
impl Attribute {
    /// The type of a number or of dense elements. Attributes without one have None.
    #[getter]
    fn r#type(&self) -> Option<Type> {
        self.0.id.ty(self.0.cx()).map(|ty| self.0.ty(ty))
    }

    /// The attribute as a plain object, or None if only its text can say it.
    ///
    /// Numbers, strings, arrays and dictionaries are Python's, and signless integers are read as signed. A symbol is
    /// its name, a type is a `Type`, a unit is True, and `dense<...>` is a numpy array that cannot be written.
    #[getter]
    fn value<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(catch_panic(|| self.plain(py, self.0.id))??)
    }

    fn __str__(&self) -> Result<String> {
        self.0.text()
    }

    fn __repr__(&self) -> Result<String> {
        Ok(format!("<Attribute {}>", self.0.text()?))
    }
}

impl Attribute {
    /// An item of an array or of a dictionary, which stays an `Attribute` if it has no plain form.
    fn item<'py>(&self, py: Python<'py>, attr: Attr) -> PyResult<Bound<'py, PyAny>> {
        let plain = self.plain(py, attr)?;
        if plain.is_none() { Self(Interned::new(&self.0.compiler, attr)).into_bound_py_any(py) } else { Ok(plain) }
    }

    /// This recurses no deeper than the parser lets attributes nest.
    fn plain<'py>(&self, py: Python<'py>, attr: Attr) -> PyResult<Bound<'py, PyAny>> {
        let cx = self.0.cx();
        let dtype = |element: spirula::Type| Dtype::named(&cx.display(element)).ok().map(Dtype::descriptor);
        let elements =
            |bytes: &[u8], dtype| py.import("numpy")?.call_method1("frombuffer", (PyBytes::new(py, bytes), dtype));
        match attr.kind(cx) {
            AttrKind::Unit => true.into_bound_py_any(py),
            AttrKind::Int(int, spirula::Type::I1) => (!int.is_zero()).into_bound_py_any(py),
            AttrKind::Int(int, ty) => {
                // Python limits the length of decimal numbers only.
                let bits = py.get_type::<PyInt>().call1((format!("0{int:X}"), 16))?;
                let is_negative = int.is_negative() && !matches!(ty.kind(cx), TypeKind::Int(_, Signedness::Unsigned));
                if is_negative { bits.sub(PyInt::new(py, 1).lshift(int.width())?) } else { Ok(bits) }
            }
            AttrKind::Float(float, _) => float.to_f64().into_bound_py_any(py),
            AttrKind::String(text) => cx.str(*text).into_bound_py_any(py),
            AttrKind::Bytes(bytes) => bytes.as_ref().into_bound_py_any(py),
            AttrKind::Symbol(name, nested) if nested.is_empty() => cx.str(*name).into_bound_py_any(py),
            AttrKind::Type(ty) => self.0.ty(*ty).into_bound_py_any(py),
            AttrKind::Array(items) => {
                items.iter().map(|&item| self.item(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
            }
            AttrKind::Dict(entries) => {
                let dict = PyDict::new(py);
                entries.iter().try_for_each(|&(name, item)| dict.set_item(cx.str(name), self.item(py, item)?))?;
                Ok(dict.into_any())
            }
            AttrKind::DenseArray(element, bytes) if let Some(dtype) = dtype(*element) => {
                elements(bytes, dtype)?.call_method0("tolist")
            }
            AttrKind::Dense(ty, bytes) if let Some((dtype, shape)) = dtype(ty.element(cx)).zip(ty.shape(cx)) => {
                let held = elements(bytes, dtype)?;
                // Equal elements are held once.
                match held.len()? {
                    1 => {
                        py.import("numpy")?.call_method1("broadcast_to", (held.call_method1("reshape", ((),))?, shape))
                    }
                    _ => held.call_method1("reshape", (shape,)),
                }
            }
            _ => Ok(py.None().into_bound(py)),
        }
    }
}
