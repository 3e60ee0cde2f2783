//! The patterns of `memref` that are Rust, and the natives of `memref.rules`.

mod allocations;
mod reshapes;
mod views;

use spirula::eval::Datum;
use spirula::rules::RuleSet;
use spirula::shape::Index;
use spirula::{Attr, AttrKind, Body, DYNAMIC, Match, NewOp, OpId, Pattern, Rewriter, Type, TypeKind, Value, View};
use spirula_memref::{self as memref, strides};

use crate::values::defined_by;

const NOTHING_NEW: &str = "nothing more is known than it states";

pub(crate) fn patterns() -> Vec<Pattern> {
    allocations::patterns().into_iter().chain(views::patterns()).chain(reshapes::patterns()).collect()
}

pub(crate) fn add_natives(rules: &mut RuleSet) {
    rules
        .native("can_cast", |view: View, from: Type, to: Type| memref::can_cast(view.cx(), from, to))
        .native("can_stand_for", |view: View, source: Value, cast: Value| can_stand_for(&view, source, cast))
        .native("before_casts", before_casts)
        .native("has_shape_of", |view: View, a: Value, b: Value| {
            shape(&view, a).is_some() && shape(&view, a) == shape(&view, b)
        })
        .native("is_plain_line", |view: View, bytes: Value| is_plain(&view, bytes) && shape(&view, bytes).is_some())
        .native("is_empty_memref", |view: View, value: Value| {
            shape(&view, value).is_some_and(|shape| shape.contains(&0))
        })
        .native("memref_rank", |view: View, value: Value| shape(&view, value).map(<[_]>::len))
        .native("stated_size", |view: View, value: Value, axis: usize| {
            let stated = shape(&view, value)?.get(axis).copied().filter(|&size| size != DYNAMIC);
            stated.or_else(|| memref::given_size(&view, value, axis)?.as_static())
        })
        .native("given_size", |view: View, value: Value, axis: usize| {
            memref::given_size(&view, value, axis)?.as_value()
        })
        .native("constant_element", constant_element)
        .native("frees_nothing_early", allocations::frees_nothing_early);
}

fn shape(body: &Body, value: Value) -> Option<&[i64]> {
    body.ty(value).shape(body.cx())
}

/// Whether a memref has the identity layout.
fn is_plain(body: &Body, value: Value) -> bool {
    matches!(body.ty(value).kind(body.cx()), TypeKind::MemRef { layout: None, .. })
}

/// Whether an op that accesses a cast memref, or asks for its size, may take the source of the cast.
fn can_stand_for(body: &Body, source: Value, cast: Value) -> bool {
    shape(body, source).is_some_and(|sizes| !sizes.is_empty() || shape(body, cast).is_some())
}

fn before_casts(view: View, values: Vec<Value>) -> Option<Vec<Value>> {
    let source = |value| Some(view.operand(defined_by(&view, value, memref::CAST)?, 0));
    let uncast = |&value: &Value| source(value).filter(|&source| can_stand_for(&view, source, value)).unwrap_or(value);
    Some(values.iter().map(uncast).collect()).filter(|sources| *sources != values)
}

/// The source of a cast that only forgets sizes, strides or the offset. Any other value is given back.
fn before_forgetful_cast(body: &Body, value: Value) -> Value {
    let numbers = |value| {
        let (strides, offset) = strides(body.cx(), body.ty(value))?;
        Some([shape(body, value)?, &strides, &[offset]].concat())
    };
    let only_forgets = |&source: &Value| {
        let pairs = numbers(source).zip(numbers(value));
        pairs.is_some_and(|(known, stated)| {
            known.iter().zip(stated).all(|(&known, stated)| stated == known || stated == DYNAMIC)
        })
    };
    defined_by(body, value, memref::CAST).map(|cast| body.operand(cast, 0)).filter(only_forgets).unwrap_or(value)
}

/// The same indices, of which the constants that are at least `least` are static.
fn folded(body: &Body, indices: &[Index], least: i64) -> Vec<Index> {
    let fold = |&index: &Index| Some(index.folded(body)).filter(|folded| folded.or_dynamic() >= least).unwrap_or(index);
    indices.iter().map(fold).collect()
}

/// Checks that a memref of type `ty` can take the place of the op's result.
fn check_castable(rw: &Rewriter, op: OpId, ty: Type) -> Match {
    let wanted = rw.ty(rw.result(op, 0));
    if ty == wanted || memref::can_cast(rw.cx(), ty, wanted) {
        Ok(())
    } else {
        Err("the types contradict each other".into())
    }
}

/// Replaces an op by a memref, with a cast if that has another type.
fn replace_with_cast(rw: &mut Rewriter, op: OpId, memref: Value) -> Match {
    check_castable(rw, op, rw.ty(memref))?;
    let ty = rw.ty(rw.result(op, 0));
    let cast = memref::build::cast(rw, memref, ty);
    rw.replace(op, &[cast]);
    Ok(())
}

/// Replaces an op by a new one whose result has the type `ty`.
fn rebuild(rw: &mut Rewriter, op: OpId, new: NewOp, ty: Type) -> Match {
    check_castable(rw, op, ty)?;
    let memref = rw.value(new.result(ty));
    replace_with_cast(rw, op, memref)
}

/// What a `memref.load` or an `affine.load` reads from a constant global that is a splat, or at constant indices.
fn constant_element(view: View, load: OpId) -> Option<Attr> {
    let (cx, memref) = (view.cx(), view.operand(load, 0));
    let (table, global) = view.lookup(view.symbol_attr(view.defining_op(memref)?, "name")?)?;
    let content = table.attr(global, "constant").and(table.attr(global, "initial_value"))?;
    let AttrKind::Dense(ty, bytes) = content.kind(cx) else { return None };
    let element_at_indices = || {
        let operands = view.operands(load)[1..].iter().map(|&index| Index::Dynamic(index).folded(&view).as_static());
        let operands: Vec<i64> = operands.collect::<Option<_>>()?;
        let map = view.attr(load, "map").filter(|_| view.kind(load) != memref::LOAD).and_then(|map| map.as_map(cx));
        let indices = map.map_or(Some(operands.clone()), |map| map.evaluate(&operands))?;
        let sizes = shape(&view, memref)?;
        let step = |place: i64, (&index, &size): (&i64, &i64)| (0..size).contains(&index).then(|| place * size + index);
        let place = indices.iter().zip(sizes).try_fold(0, step)? as usize;
        let width = bytes.len() / sizes.iter().product::<i64>() as usize;
        Datum::from_scalar_attr(cx, cx.attr(AttrKind::Dense(*ty, bytes.get(place * width..)?.get(..width)?.into())))
    };
    let element =
        Datum::from_scalar_attr(cx, content).or_else(|| is_plain(&view, memref).then(element_at_indices)?)?;
    spirula_arith::constant_op(cx, &element, view.ty(view.result(load, 0)))?.1.get(cx, "value")
}
