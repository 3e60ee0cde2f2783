//! The natives that `tensor.rules` calls. `linalg.rules` uses them too.

use spirula::eval::{self, Datum};
use spirula::rules::RuleSet;
use spirula::shape::{self, Index, Slice, dropped_dims, reassociation};
use spirula::{Attr, AttrKind, Body, Context, DYNAMIC, OpId, Traits, Type, Value, View};
use spirula_linalg as linalg;
use spirula_tensor as tensor;

use super::is_all;

/// How many entries of a sparse constant are searched for one element.
const MAX_SPARSE_ENTRIES: usize = 1024;

/// How far one rewrite follows a chain of destinations. In a graph region they may form a cycle.
const MAX_DESTINATIONS: usize = 1 << 14;

pub(crate) fn add_natives(rules: &mut RuleSet) {
    rules.native("known_rank", |view: View, ty: Type| Some(ty.shape(view.cx())?.len()));
    rules.native("is_of_rank_zero", |view: View, ty: Type| ty.shape(view.cx()).is_some_and(<[_]>::is_empty));
    rules.native("is_static", |view: View, ty: Type| element_count(view, ty) != DYNAMIC);
    rules.native("is_plain_number", |view: View, ty: Type| Datum::zero(view.cx(), ty).is_some());
    rules.native("is_refinement", |view: View, precise: Type, vague: Type| {
        tensor::is_refinement(view.cx(), precise, vague)
    });
    rules.native("shapes_may_agree", shapes_may_agree);
    rules.native("may_hold_as_many", |view: View, a: Type, b: Type| {
        shape::may_agree(element_count(view, a), element_count(view, b))
    });
    rules.native("adds_no_size", adds_no_size);
    rules.native("static_size", |view: View, ty: Type, dim: usize| {
        ty.shape(view.cx())?.get(dim).copied().filter(|&size| size != DYNAMIC)
    });
    rules.native("size_operand", size_operand);
    rules.native("destination", first_destination);
    rules.native("only_source_dim", only_source_dim);
    rules.native("are_sizes_of", are_sizes_of);
    rules.native("row_major_place", row_major_place);
    rules.native("has_no_effect", |view: View, op: OpId| view.effects(op).contains(Traits::NO_EFFECT));
    rules.native("element_of", element_of);
    rules.native("dense_of", dense_of);
    rules.native("reshaped", reshaped);
    rules.native("resized_splat", resized_splat);
    rules.native("is_same_slice", |view: View, a: OpId, b: OpId| Slice::of(&view, a) == Slice::of(&view, b));
    rules.native("is_empty_slice", |view: View, op: OpId| view.index_list(op, "sizes").contains(&Index::Static(0)));
    rules.native("is_whole_slice", is_whole_slice);
    rules.native("pads_nothing", pads_nothing);
}

/// [`DYNAMIC`] unless the whole shape is static.
fn element_count(view: View, ty: Type) -> i64 {
    let shape = ty.shape(view.cx()).filter(|shape| !shape.contains(&DYNAMIC));
    shape.map_or(DYNAMIC, |shape| shape.iter().copied().fold(1, shape::product))
}

fn shapes_may_agree(view: View, a: Type, b: Type) -> bool {
    a.shape(view.cx()).zip(b.shape(view.cx())).is_none_or(|(a, b)| shape::shapes_may_agree(a, b))
}

/// Whether the types on both ends of two casts say all that the one `between` them does.
fn adds_no_size(view: View, between: Type, from: Type, to: Type) -> bool {
    let [between, from, to] = [between, from, to].map(|ty| ty.shape(view.cx()));
    let ends = match (from, to) {
        (Some(from), Some(to)) => shape::meet(from, to),
        (None, None) => return between.is_none(),
        _ => from.or(to).map(<[_]>::to_vec),
    };
    ends.is_some_and(|ends| between.is_none_or(|between| shape::meet(between, &ends).as_ref() == Some(&ends)))
}

/// The operand that the op which gives `value` has for a dynamic size.
fn size_operand(view: View, value: Value, dim: usize) -> Option<Value> {
    let (op, shape) = (view.defining_op(value)?, view.ty(value).shape(view.cx())?);
    let sizes = match view.kind(op) {
        tensor::EMPTY | tensor::GENERATE => Index::merge(shape.iter().copied(), view.operands(op)),
        tensor::SPLAT => Index::merge(shape.iter().copied(), &view.operands(op)[1..]),
        tensor::EXPAND_SHAPE => view.index_list(op, "output_shape"),
        tensor::EXTRACT_SLICE => {
            let slice = Slice::of(&view, op);
            let dropped = dropped_dims(&slice.shape(), shape)?;
            slice
                .sizes
                .into_iter()
                .zip(dropped)
                .filter_map(|(size, is_dropped)| (!is_dropped).then_some(size))
                .collect()
        }
        _ => return None,
    };
    sizes.get(dim)?.as_value()
}

/// Follows a chain of destinations in one step, since many ops along it may ask for its size.
fn first_destination(view: View, value: Value) -> Option<Value> {
    std::iter::successors(destination(&view, value), |&value| destination(&view, value)).take(MAX_DESTINATIONS).last()
}

/// The tensor that a result starts from, if its op is in destination-passing style.
fn destination(body: &Body, value: Value) -> Option<Value> {
    let (op, index) = body.as_result(value)?;
    let operands = body.operands(op);
    match body.kind(op) {
        tensor::INSERT | tensor::INSERT_SLICE | linalg::PACK | linalg::UNPACK | linalg::SOFTMAX => Some(operands[1]),
        linalg::WINOGRAD_FILTER_TRANSFORM | linalg::WINOGRAD_INPUT_TRANSFORM | linalg::WINOGRAD_OUTPUT_TRANSFORM => {
            Some(operands[1])
        }
        kind if linalg::STRUCTURED.contains(&kind) => Some(operands[operands.len() - body.results(op).len() + index]),
        _ => None,
    }
}

/// The dimension that a collapsed one is, if all others of its group have the size one.
fn only_source_dim(view: View, collapse: OpId, dim: usize) -> Option<usize> {
    let shape = view.ty(view.operand(collapse, 0)).shape(view.cx())?;
    let mut others = reassociation(&view, collapse).get(dim)?.clone().filter(|&dim| shape[dim] != 1);
    others.next().filter(|_| others.next().is_none())
}

fn constant_index(body: &Body, value: Value) -> Option<i64> {
    Index::from(value).folded(body).as_static()
}

fn are_sizes_of(view: View, sizes: Vec<Value>, source: Value) -> Option<bool> {
    let shape = view.ty(source).shape(view.cx())?;
    let is_size = |(dim, (&size, &known)): (usize, (&Value, &i64))| {
        let asks = view.defining_op(size).filter(|&op| view.kind(op) == tensor::DIM && view.operand(op, 0) == source);
        constant_index(&view, size) == Some(known)
            || asks.is_some_and(|op| constant_index(&view, view.operand(op, 1)) == Some(dim as i64))
    };
    Some(sizes.len() == shape.len() && sizes.iter().zip(shape).enumerate().all(is_size))
}

/// The place of the element at constant indices, if those are in bounds.
fn row_major_place(view: View, ty: Type, indices: Vec<Value>) -> Option<i64> {
    ty.shape(view.cx())?.iter().zip(indices).try_fold(0_i64, |place, (&size, index)| {
        let index = constant_index(&view, index).filter(|index| (0..size).contains(index))?;
        place.checked_mul(size)?.checked_add(index)
    })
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

fn is_whole_slice(view: View, op: OpId, ty: Type) -> bool {
    let slice = Slice::of(&view, op);
    element_count(view, ty) != DYNAMIC
        && ty.shape(view.cx()) == Some(&slice.shape())
        && is_all(&slice.offsets, 0)
        && is_all(&slice.strides, 1)
}

/// A dimension whose static size stays has no padding, unless one end is negative to make up for the other.
fn pads_nothing(view: View, pad: OpId) -> Option<bool> {
    let [source, result] = [view.operand(pad, 0), view.result(pad, 0)].map(|value| view.ty(value).shape(view.cx()));
    let amounts = view.index_list(pad, "low").into_iter().zip(view.index_list(pad, "high"));
    Some(amounts.zip(source?.iter().zip(result?)).all(|((low, high), (&before, &after))| {
        let ends = [low, high].map(|amount| amount.folded(&view).as_static());
        let keeps_size = before == after && before != DYNAMIC && ends.iter().all(|end| end.unwrap_or(0) == 0);
        keeps_size || ends == [Some(0); 2]
    }))
}
