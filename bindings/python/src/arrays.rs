//! Numpy arrays as tensors and back, through the buffer protocol, so that neither way copies.

#![expect(unsafe_code, reason = "the buffer protocol hands out raw memory")]

use std::ffi::c_int;

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use spirula_opt::npy::Dtype;
use spirula_run::{Element, Tensor};

use crate::errors::{Failure, Result};

pub(crate) fn dtype(element: Element) -> Result<Dtype> {
    Ok(Dtype::named(&element.to_string())?)
}

/// The memory of an array in row-major order, which stays where it is while this lives.
pub(crate) struct Input {
    element: Element,
    shape: Vec<u64>,
    buffer: PyBuffer<u8>,
}

impl Input {
    /// Takes the input with this number. It is copied only if it has another order of elements or of bytes.
    pub(crate) fn new(given: &Bound<PyAny>, number: usize, element: Element) -> Result<Self> {
        let numpy = given.py().import("numpy")?;
        let array = numpy.call_method1("asarray", (given,))?;
        let held = array.getattr("dtype")?;
        let kind: String = held.getattr("kind")?.extract()?;
        if !dtype(element)?.accepts(&kind, held.getattr("itemsize")?.extract()?) {
            return Err(Failure::new("usage", format!("input {number} holds {held}, but the model takes {element}")));
        }
        let shape = array.getattr("shape")?.extract()?;
        let ordered = numpy.call_method1("ascontiguousarray", (array, held.call_method1("newbyteorder", ("<",))?))?;
        let buffer = PyBuffer::get(&ordered.call_method1("reshape", (-1,))?.call_method1("view", ("u1",))?)?;
        if !buffer.is_c_contiguous() {
            return Err(Failure::new("internal", "numpy gave an array with gaps"));
        }
        Ok(Self { element, shape, buffer })
    }

    pub(crate) fn tensor(&self) -> Tensor<'_> {
        let bytes = match self.buffer.len_bytes() {
            0 => &[],
            // SAFETY: the buffer has so many bytes in a row, and lives as long as `self`. As for numpy's own functions,
            // the caller must keep other threads from writing them; they are only copied, never looked at.
            length => unsafe { std::slice::from_raw_parts(self.buffer.buf_ptr().cast::<u8>(), length) },
        };
        Tensor { element: self.element, shape: self.shape.clone(), bytes: bytes.into() }
    }
}

/// The memory of an output, which its array keeps alive. Rust never reads it again.
#[pyclass(module = "spirula._native")]
struct OutputMemory(Vec<u8>);

#[pymethods]
impl OutputMemory {
    unsafe fn __getbuffer__(owner: Bound<Self>, view: *mut pyo3::ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        let mut memory = owner.try_borrow_mut()?;
        let (start, length) = (memory.0.as_mut_ptr().cast(), memory.0.len() as isize);
        // SAFETY: Python gives a view to fill, which then holds the owner. The vector is never resized.
        match unsafe { pyo3::ffi::PyBuffer_FillInfo(view, owner.as_ptr(), start, length, 0, flags) } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(owner.py())),
        }
    }
}

pub(crate) fn to_array<'py>(py: Python<'py>, tensor: Tensor) -> Result<Bound<'py, PyAny>> {
    let arguments = (tensor.shape, dtype(tensor.element)?.descriptor(), OutputMemory(tensor.bytes.into_owned()));
    Ok(py.import("numpy")?.call_method1("ndarray", arguments)?)
}
