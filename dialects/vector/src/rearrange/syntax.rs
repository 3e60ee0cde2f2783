//! The syntax of the ops whose results follow from the shapes of their operands.

use spirula::text::{Parser, Printer};
use spirula::{Context, NewOp, OpId, Result, Type, View};

use crate::shape::{Shape, vector_type};

/// The most results that `vector.to_elements` is read with.
const MAX_ELEMENTS: i64 = 1 << 20;

/// The type of `count` picks from `source`.
pub(crate) fn shuffled(cx: &Context, source: Type, count: usize) -> Option<Type> {
    let source = Shape::of(cx, source).filter(|_| count > 0)?;
    Some(vector_type(cx, [(count as i64, false)].into_iter().chain(source.dimensions().skip(1)), source.element))
}

pub(crate) fn parse_shuffle(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (operands, start, mask) = (p.operands()?, p.pos(), p.list("[", "]", Parser::integer::<i64>)?);
    let op = op.attrs(p.attr_dict()?);
    p.expect(":")?;
    let types = p.types()?;
    let ty = shuffled(p.cx(), types[0], mask.len());
    let ty = ty.ok_or_else(|| p.error_at(start, "expected vectors, and a mask that is not empty"))?;
    Ok(op.operands(&p.resolve_all(&operands, &types)?).attr("mask", p.cx().int_array_attr(Type::I64, mask)).result(ty))
}

pub(crate) fn print_shuffle(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let (cx, operands) = (view.cx(), view.operands(op));
    let mask = view.attr(op, "mask")?.as_int_array(cx)?;
    if shuffled(cx, view.ty(operands[0]), mask.len())? != view.ty(view.result(op, 0)) {
        return None;
    }
    p.text(" ").values(operands).text(" [").separated(mask, |p, index| _ = p.integer(index)).text("]");
    p.attr_dict(view.attrs(op), &["mask"]).text(" : ").value_types(&view, operands.iter().copied());
    Some(())
}

pub(crate) fn parse_to_elements(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (source, attrs, start, ty) = (p.operand()?, p.attr_dict()?, p.pos(), p.colon_type()?);
    let shape = Shape::of(p.cx(), ty).filter(|shape| shape.lanes() <= MAX_ELEMENTS);
    let shape = shape
        .ok_or_else(|| p.error_at(start, format_args!("expected a vector within the limit of {MAX_ELEMENTS} lanes")))?;
    Ok(op.operands(&[p.resolve(source, ty)?]).attrs(attrs).results(&vec![shape.element; shape.lanes() as usize]))
}

pub(crate) fn print_to_elements(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let (source, mut results) = (view.operand(op, 0), view.results(op));
    let shape = Shape::of(view.cx(), view.ty(source)).filter(|shape| shape.lanes() <= MAX_ELEMENTS)?;
    if shape.lanes() != results.len() as i64 || results.any(|lane| view.ty(lane) != shape.element) {
        return None;
    }
    p.text(" ").value(source).attr_dict(view.attrs(op), &[]).text(" : ").ty(view.ty(source));
    Some(())
}
