//! The constants whose elements the interpreter must look up or spread out: `dense_resource` and `sparse`.

use super::machine::Machine;
use super::{Array, Datum, Stop};
use crate::{AttrKind, Type};

impl Machine<'_> {
    /// The elements of an opaque constant that has some. Any other value stays as it is.
    pub(super) fn resolved(&self, value: Datum) -> Result<Datum, Stop> {
        let (Datum::Opaque(attr), cx) = (&value, self.table.cx()) else { return Ok(value) };
        let (ty, elements) = match *attr.kind(cx) {
            AttrKind::DenseResource(ty, key) => {
                let count = Array::count(ty.shape(cx).ok_or(Stop::Unknown)?)?;
                let bytes = self.table.resource(key);
                let elements = bytes.and_then(|bytes| Datum::from_bytes(cx, ty.element(cx), bytes, count));
                (ty, elements)
            }
            AttrKind::Sparse(ty, indices, values) => {
                let sizes = ty.shape(cx).ok_or(Stop::Unknown)?;
                let Some(zero) = Datum::zero(cx, ty) else { return Ok(value) };
                let count = indices.ty(cx).and_then(|ty| ty.shape(cx)?.first().copied()).unwrap_or(0) as usize;
                let (indices, values) = (Datum::from_attr(cx, indices), Datum::from_attr(cx, values));
                let mut array = Array::tensor(sizes, zero)?;
                for entry in 0..count {
                    let coordinate = |dim| indices.lane(entry * sizes.len() + dim).as_int()?.to_i64();
                    let index: Option<Vec<i64>> = (0..sizes.len()).map(coordinate).collect();
                    array.set(&index.ok_or(Stop::Unknown)?, values.lane(entry).clone())?;
                }
                (ty, Some(array.elements()?))
            }
            _ => return Ok(value),
        };
        Ok(elements.map_or(value, |elements| self.at_index_width(ty, elements)))
    }

    pub(super) fn at_index_width(&self, ty: Type, value: Datum) -> Datum {
        match self.state.index_width {
            Some(width) if ty.element(self.table.cx()) == Type::INDEX => value.resize_ints(width),
            _ => value,
        }
    }
}
