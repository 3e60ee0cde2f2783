//! The natives that read and make the attributes of constant tensors.

use spirula::eval::{self, Datum};
use spirula::rules::RuleSet;
use spirula::{Attr, AttrKind, Context, DYNAMIC, Type, Value, View, shape};
use spirula_tensor as tensor;

/// How many entries of a sparse constant are searched for one element.
const MAX_SPARSE_ENTRIES: usize = 1024;

pub(crate) fn add_natives(rules: &mut RuleSet) {
    rules
        .native("element_of", element_of)
        .native("dense_of", dense_of)
        .native("reshaped", reshaped)
        .native("resized_splat", resized_splat);
}

/// [`DYNAMIC`] unless the whole shape is static.
fn element_count(view: View, ty: Type) -> i64 {
    let shape = ty.shape(view.cx()).filter(|shape| !shape.contains(&DYNAMIC));
    shape.map_or(DYNAMIC, |shape| shape.iter().copied().fold(1, shape::product))
}

/// One number of a dense or sparse attribute.
fn element_of(view: View, elements: Attr, place: usize) -> Option<Attr> {
    let (cx, ty) = (view.cx(), elements.ty(view.cx())?);
    let number = match *elements.kind(cx) {
        AttrKind::Sparse(_, coordinates, values) => {
            let (shape, count) = (ty.shape(cx)?, *coordinates.ty(cx)?.shape(cx)?.first()? as usize);
            let place_of = |entry: usize| {
                shape.iter().enumerate().try_fold(0_i64, |place, (dim, &size)| {
                    let index = dense_element(cx, coordinates, entry * shape.len() + dim)?.as_int()?.to_i64()?;
                    place.checked_mul(size)?.checked_add(index)
                })
            };
            let places = (0..count.min(MAX_SPARSE_ENTRIES)).map(place_of).collect::<Option<Vec<i64>>>()?;
            match places.iter().position(|&listed| listed == place as i64) {
                Some(entry) => dense_element(cx, values, entry)?,
                None => Datum::zero(cx, ty).filter(|_| count <= MAX_SPARSE_ENTRIES)?,
            }
        }
        _ => dense_element(cx, elements, place)?,
    };
    spirula_arith::constant_op(cx, &number, ty.element(cx))?.1.get(cx, "value")
}

/// Reads no other element.
fn dense_element(cx: &Context, dense: Attr, place: usize) -> Option<Datum> {
    let AttrKind::Dense(ty, bytes) = dense.kind(cx) else { return None };
    let element = ty.element(cx);
    let size = element.bit_width(cx).or((element == Type::INDEX).then_some(64))?.div_ceil(8).max(1) as usize;
    let bytes = if bytes.len() == size { bytes } else { bytes.chunks(size).nth(place)? };
    Datum::from_scalar_attr(cx, cx.attr(AttrKind::Dense(tensor::tensor_type(cx, &[], element), bytes.into())))
}

/// Poison among the elements becomes zero.
fn dense_of(view: View, values: Vec<Value>, ty: Type) -> Option<Attr> {
    let zero = Datum::zero(view.cx(), ty).filter(|_| !values.is_empty())?;
    let number =
        |&value: &Value| eval::constant(&view, value).map(|own| if own == Datum::Poison { zero.clone() } else { own });
    Datum::list(values.iter().map(number).collect::<Option<_>>()?).to_attr(view.cx(), ty)
}

/// The elements of a dense attribute, in a static shape that holds as many.
fn reshaped(view: View, dense: Attr, to: Type) -> Option<Attr> {
    let AttrKind::Dense(from, bytes) = dense.kind(view.cx()) else { return None };
    let count = element_count(view, to);
    (count != DYNAMIC && count == element_count(view, *from))
        .then(|| view.cx().attr(AttrKind::Dense(to, bytes.clone())))
}

fn resized_splat(view: View, splat: Attr, to: Type) -> Option<Attr> {
    Datum::from_scalar_attr(view.cx(), splat).filter(|_| element_count(view, to) != DYNAMIC)?.to_attr(view.cx(), to)
}
