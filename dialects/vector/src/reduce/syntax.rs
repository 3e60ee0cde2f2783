//! The syntax of `vector.contract` and `vector.outerproduct`.

use spirula::text::{Parser, Printer};
use spirula::{Attr, AttrKind, Context, NewOp, OpId, Param, Result, Type, View};

use super::{CombiningKind, ITERATOR, ITERATORS};
use crate::shape::{Shape, vector_type};

/// The attributes that a contraction shows before its operands.
const LEADING: [&str; 3] = ["indexing_maps", "iterator_types", "kind"];

pub(super) fn parse_contract(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (cx, start, leading) = (p.cx(), p.pos(), p.attr()?);
    if !matches!(leading.kind(cx), AttrKind::Dict(_)) {
        return Err(p.error_at(start, "expected a dictionary with indexing_maps and iterator_types"));
    }
    let names = leading.get(cx, "iterator_types").and_then(|names| names.as_array(cx));
    let names = names.ok_or_else(|| p.error_at(start, "expected \"iterator_types\" array attribute"))?;
    let iterator = |&name: &Attr| match name.as_str(cx).and_then(|name| ITERATORS.value(name)) {
        Some(number) => Ok(cx.dialect_attr(ITERATOR, &[Param::Int(number)])),
        None => Err(p.error_at(start, format_args!("unexpected iterator_type ({})", cx.display(name)))),
    };
    let iterators = cx.array_attr(&names.iter().map(iterator).collect::<Result<Vec<_>>>()?);
    let (operands, trailing) = (p.operands()?, p.attr_dict()?);
    p.expect(":")?;
    let mut types = p.types()?;
    p.expect("into")?;
    let result = p.ty()?;
    // MLIR reads any more types, and ignores them.
    types.truncate(2);
    types.push(result);
    let attrs = trailing.entries(cx).iter().fold(leading, |attrs, &(key, value)| attrs.with(cx, cx.str(key), value));
    Ok(op
        .operands(&p.resolve_all(&operands, &types)?)
        .attrs(attrs.with(cx, "iterator_types", iterators))
        .result(result))
}

/// The keyword of each iterator of a contraction.
pub(super) fn iterator_names(view: View, op: OpId) -> Option<Vec<&'static str>> {
    let name = |iterator: &Attr| ITERATORS.keyword(iterator.params(view.cx(), ITERATOR)?.first()?.as_int()?);
    view.attr(op, "iterator_types")?.as_array(view.cx())?.iter().map(name).collect()
}

pub(super) fn print_contract(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let (cx, operands, result) = (view.cx(), view.operands(op), view.ty(view.result(op, 0)));
    if view.ty(operands[2]) != result {
        return None;
    }
    let names: Vec<Attr> = iterator_names(view, op)?.into_iter().map(|name| cx.string_attr(name)).collect();
    let kind = view.attr(op, "kind").unwrap_or_else(|| CombiningKind::Add.attr(cx));
    let values = [view.attr(op, "indexing_maps")?, cx.array_attr(&names), kind];
    p.text(" ").attr(cx.dict_attr(LEADING.map(|key| cx.name(key)).into_iter().zip(values))).text(" ").values(operands);
    p.attr_dict(view.attrs(op), &LEADING).text(" : ").value_types(&view, operands[..2].iter().copied());
    p.text(" into ").ty(result);
    Some(())
}

/// The type of the outer product of a vector and a vector or a scalar.
fn outer_type(cx: &Context, lhs: Type, rhs: Type) -> Option<Type> {
    let lhs = Shape::of(cx, lhs).filter(|lhs| lhs.rank() > 0)?;
    Some(vector_type(cx, lhs.dimensions().take(1).chain(Shape::or_scalar(cx, rhs).dimensions().take(1)), lhs.element))
}

pub(super) fn parse_outer_product(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (start, operands, attrs) = (p.pos(), p.operands()?, p.attr_dict()?);
    let lhs = p.colon_type()?;
    let rhs = p.expect(",").and_then(|()| p.ty())?;
    if operands.len() < 2 {
        return Err(p.error_at(start, "expected at least 2 operands"));
    }
    let result =
        outer_type(p.cx(), lhs, rhs).ok_or_else(|| p.error_at(start, "expected vector type for operand #1"))?;
    let types = &[lhs, rhs, result][..operands.len().min(3)];
    Ok(op.operands(&p.resolve_all(&operands, types)?).attrs(attrs).result(result))
}

pub(super) fn print_outer_product(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let (cx, operands, result) = (view.cx(), view.operands(op), view.ty(view.result(op, 0)));
    let [lhs, rhs] = [0, 1].map(|index| view.ty(operands[index]));
    if outer_type(cx, lhs, rhs)? != result || operands[2..].iter().any(|&acc| view.ty(acc) != result) {
        return None;
    }
    // The kind means nothing without an accumulator, and MLIR then shows none.
    let kind = (operands.len() == 3).then(|| view.attr(op, "kind").unwrap_or_else(|| CombiningKind::Add.attr(cx)));
    p.text(" ").values(operands).attr_dict(view.attrs(op).with(cx, "kind", kind), &[]).text(" : ").types([lhs, rhs]);
    Some(())
}
