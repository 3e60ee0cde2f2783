//! `--input` and `--output`: the arguments and the results of `--run` as `.npy` files.

use std::path::Path;

use spirula::eval::{Array, Datum};
use spirula::shape::shapes_may_agree;
use spirula::{Context, Error, Result, Type};

use super::files;
use crate::npy::{Dtype, Npy};

fn in_file(path: &Path, error: &Error) -> Error {
    Error::new(format_args!("{}: {}", path.display(), error.diagnostics()[0].message))
}

/// The value of type `ty` in a file. A scalar is an array of no dimensions.
pub(super) fn read(cx: &Context, path: &Path, ty: Type) -> Result<Datum> {
    let file =
        std::fs::read(path).map_err(|error| Error::new(format_args!("cannot read {}: {error}", path.display())))?;
    decode(cx, &file, ty).map_err(|error| in_file(path, &error))
}

fn decode(cx: &Context, file: &[u8], ty: Type) -> Result<Datum> {
    let element = ty.element(cx);
    let npy = Npy::read(file, Dtype::named(&cx.display(element))?)?;
    let stated = if element == ty { Some(&[][..]) } else { ty.shape(cx) };
    if stated.is_some_and(|stated| !shapes_may_agree(stated, &npy.shape)) {
        return Err(Error::new(format_args!("the shape {:?} does not fit the type '{}'", npy.shape, cx.display(ty))));
    }
    let elements = Datum::from_bytes(cx, element, &npy.bytes, npy.bytes.len() / npy.dtype.size());
    let elements = elements.ok_or_else(|| Error::new("the elements cannot be read"))?;
    if element == ty { Ok(elements) } else { Array::tensor(&npy.shape, elements).map(Datum::from).map_err(Error::new) }
}

/// Writes each value to its file, once all are known to have a form as one.
pub(super) fn write(cx: &Context, paths: &[impl AsRef<Path>], values: &[Datum], types: &[Type]) -> Result<()> {
    let mut contents = Vec::new();
    for ((path, value), &ty) in paths.iter().zip(values).zip(types) {
        contents.push(encode(cx, value, ty).map_err(|error| in_file(path.as_ref(), &error))?);
    }
    for (path, bytes) in paths.iter().zip(contents) {
        files::replace(path.as_ref(), &bytes).map_err(|failure| Error::new(failure.1.trim_start_matches("error: ")))?;
    }
    Ok(())
}

fn encode(cx: &Context, value: &Datum, ty: Type) -> Result<Vec<u8>> {
    let dtype = Dtype::named(&cx.display(ty.element(cx)))?;
    let array = match value {
        Datum::Array(array) => Ok(Array::clone(array)),
        _ => Array::tensor(ty.shape(cx).unwrap_or_default(), value.clone()),
    };
    let array = array.map_err(|_| Error::new("the result has no elements that can be written"))?;
    let count = Array::count(array.sizes()).map_err(Error::new)?;
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(count.saturating_mul(dtype.size()))
        .map_err(|_| Error::new("the result does not fit in memory"))?;
    for (position, element) in array.elements().map_err(Error::new)?.lanes(count).enumerate() {
        match element {
            Datum::Int(bit) if bit.width() == 1 => bytes.push(bit.is_one().into()),
            Datum::Int(int) => int.write_le_bytes(&mut bytes),
            Datum::Float(float) => float.to_bit_pattern().write_le_bytes(&mut bytes),
            _ => {
                return Err(Error::new(format_args!(
                    "element {position} of the result is poison, or was never written"
                )));
            }
        }
    }
    Npy { dtype, shape: array.sizes().to_vec(), bytes }.write()
}
