//! The patterns of `tensor` that rework lists of offsets and sizes.
//!
//! Many of them make types more static. They then cast the result back, and that cast sinks into its users.

mod natives;
mod pads;
mod reshapes;
mod sizes;
mod slices;

pub(crate) use natives::add_natives;
use spirula::shape::Index;
use spirula::{AffineExpr, AffineMap, Body, Match, OpId, OpKind, Pattern, Point, Refusal, Rewriter, Type, Value};
use spirula_tensor::{self as tensor, build};

pub(crate) const NOTHING_NEW: &str = "nothing more is known of its sizes";
pub(crate) const CONTRADICTION: &str = "what is known of its sizes contradicts itself";

pub(crate) fn patterns() -> Vec<Pattern> {
    vec![
        Pattern::new("static_empty", tensor::EMPTY, sizes::static_result),
        Pattern::new("static_generate", tensor::GENERATE, sizes::static_result),
        Pattern::new("static_concat", tensor::CONCAT, sizes::static_concat),
        Pattern::new("cast_of_empty", tensor::CAST, sizes::cast_of_empty),
        Pattern::new("static_extract_slice", tensor::EXTRACT_SLICE, slices::static_extract),
        Pattern::new("static_insert_slice", tensor::INSERT_SLICE, slices::static_insert),
        Pattern::new("static_parallel_insert_slice", tensor::PARALLEL_INSERT_SLICE, slices::static_insert),
        Pattern::new("cast_of_slice", tensor::CAST, slices::cast_of_extract),
        Pattern::new("static_pad", tensor::PAD, pads::static_pad),
        Pattern::new("pad_of_pad", tensor::PAD, pads::pad_of_pad),
        Pattern::new("pad_of_slice_of_pad", tensor::PAD, pads::pad_of_slice_of_pad),
        Pattern::new("cast_of_pad", tensor::CAST, pads::cast_of_pad),
        Pattern::new("collapse_of_reshape", tensor::COLLAPSE_SHAPE, reshapes::collapse_of_reshape),
        Pattern::new("collapse_of_cast", tensor::COLLAPSE_SHAPE, reshapes::collapse_of_cast),
        Pattern::new("expand_of_reshape", tensor::EXPAND_SHAPE, reshapes::expand_of_reshape),
        Pattern::new("expand_of_cast", tensor::EXPAND_SHAPE, reshapes::expand_of_cast),
    ]
}

/// The shape of a ranked tensor.
pub(crate) fn shape_of<'a>(rw: &Rewriter<'a>, value: Value) -> &'a [i64] {
    rw.ty(value).shape(rw.cx()).unwrap_or_default()
}

/// The op that gives `value`, if it is of this kind.
pub(crate) fn producer(body: &Body, value: Value, kind: OpKind) -> Result<OpId, Refusal> {
    Ok(body.defining_op(value).filter(|&op| body.kind(op) == kind).ok_or("another kind of op gives its operand")?)
}

/// The tensor before a cast that only forgets sizes, or else `value` itself.
pub(crate) fn uncast(body: &Body, value: Value) -> Value {
    let source = producer(body, value, tensor::CAST).ok().map(|cast| body.operand(cast, 0));
    source.filter(|&source| tensor::is_refinement(body.cx(), body.ty(source), body.ty(value))).unwrap_or(value)
}

/// The type that a cast gives, if that is its operand's with more static sizes.
pub(crate) fn refining_cast(body: &Body, cast: OpId) -> Result<Type, Refusal> {
    let (from, to) = (body.ty(body.operand(cast, 0)), body.ty(body.result(cast, 0)));
    if from != to && tensor::is_refinement(body.cx(), to, from) { Ok(to) } else { Err(NOTHING_NEW.into()) }
}

/// Casts a tensor to the same type with another shape.
pub(crate) fn cast_to_shape(rw: &mut Rewriter, value: Value, shape: &[i64]) -> Value {
    build::cast(rw, value, tensor::with_shape(rw.cx(), rw.ty(value), shape))
}

/// Replaces an op of one result by `value`, which is cast to the type of that result.
pub(crate) fn replace_with_cast(rw: &mut Rewriter, op: OpId, value: Value) -> Match {
    let ty = rw.ty(rw.result(op, 0));
    let value = build::cast(rw, value, ty);
    rw.replace(op, &[value]);
    Ok(())
}

/// Gives a result another shape, while its users see the old type through a cast.
pub(crate) fn refine_result(rw: &mut Rewriter, op: OpId, index: usize, shape: &[i64]) {
    let result = rw.result(op, index);
    let (old, new) = (rw.ty(result), tensor::with_shape(rw.cx(), rw.ty(result), shape));
    if old != new {
        let cast = rw.at(Point::After(op)).emit(tensor::CAST, &[result], old);
        rw.replace_uses_if(result, cast, |body, at| body.defining_op(cast) != Some(body.user(at)));
        rw.set_type(result, new);
    }
}

/// The sum of indices, for which an `affine.apply` is built only if it must be.
pub(crate) fn sum(rw: &mut Rewriter, terms: &[Index]) -> Index {
    let total = (0..terms.len() as u32).map(AffineExpr::Symbol).fold(AffineExpr::Constant(0), |sum, term| sum + term);
    spirula_affine::build::apply(rw, &AffineMap::new(0, terms.len(), [total]), terms)
}

/// The list with its constants static, but for negative ones, which no size may be.
pub(crate) fn folded_sizes(body: &Body, sizes: &[Index]) -> Vec<Index> {
    let fold = |&size: &Index| Some(size.folded(body)).filter(|new| new.as_static() >= Some(0)).unwrap_or(size);
    sizes.iter().map(fold).collect()
}

/// Makes static those of `sizes` that `shape` knows.
pub(crate) fn take_static<'a>(sizes: impl IntoIterator<Item = &'a mut Index>, shape: &[i64]) -> Match {
    for (size, &known) in sizes.into_iter().zip(shape).filter(|&(_, &known)| known != spirula::DYNAMIC) {
        if size.as_static().is_some_and(|size| size != known) {
            return Err(CONTRADICTION.into());
        }
        *size = Index::Static(known);
    }
    Ok(())
}

/// Whether each index of a list is this number.
pub(crate) fn is_all(list: &[Index], number: i64) -> bool {
    list.iter().all(|&index| index == Index::Static(number))
}
