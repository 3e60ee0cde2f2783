//! Reads the custom syntax of structured ops.

use spirula::text::Parser;
use spirula::{Attr, Context, NewOp, OpKind, RegionId, Result, Type, Value};

use crate::build::{implied_region, region, with_default_maps};
use crate::loops::{Loops, iterators_attr};
use crate::payload::Payload;
use crate::structured::argument_type;
use crate::table::Row;
use crate::{ELEMENTWISE_KIND, IteratorKind};

pub(crate) fn structured(p: &mut Parser, new: NewOp, row: &Row) -> Result<NewOp> {
    let (cx, start) = (p.cx(), p.pos());
    let has_short_form = row.payload == Payload::Written && row.loops != Loops::Given;
    let short_form = if has_short_form && p.eat("{") { Some(short_form(p)?) } else { None };
    let mut attrs = leading_attrs(p, row)?;
    let (inputs, inits) = (group(p, "ins")?, group(p, "outs")?);
    let operands = [&inputs[..], &inits].concat();
    let types = p.rewriter().types_of(&operands);
    if let Some(name) = row.list_name() {
        p.expect(name).and_then(|()| p.expect("="))?;
        let numbers: Vec<i64> = p.list("[", "]", Parser::integer)?;
        attrs = attrs.with(cx, name, cx.int_array_attr(Type::I64, numbers));
    }
    if row.loops != Loops::Given || (p.eat("attrs") && p.expect("=").map(|()| true)?) {
        attrs = merge(cx, attrs, p.attr_dict()?);
    }
    if row.loops == Loops::Reduce && inputs.len() != inits.len() {
        return Err(p.error_at(start, "expected as many inputs as outputs"));
    } else if row.loops != Loops::Reduce && row.result_name().is_some() && inits.len() != 1 {
        return Err(p.error_at(start, "expected one output"));
    }
    attrs = with_default_maps(cx, row, attrs, &types);
    let region = match (row.payload, short_form) {
        (Payload::Written, Some(payload)) => one_op_region(p, row, payload, &operands)?,
        (Payload::Written, None) if row.loops == Loops::Given => p.region(&[])?,
        (Payload::Written, None) => p.list("(", ")", Parser::argument).and_then(|args| p.region(&args))?,
        _ => {
            let built = implied_region(&mut p.rewriter(), row, attrs, &operands);
            built.map_err(|why| p.error_at(start, format_args!("'{}' op {why}", row.name)))?
        }
    };
    let results = match row.result_name() {
        Some(_) => types[inputs.len()..].iter().copied().filter(|&ty| ty.is_tensor(cx)).collect(),
        None => p.arrow_types()?,
    };
    Ok(new.operand_group(&inputs).operand_group(&inits).attrs(attrs).region(region).results(&results))
}

/// Reads what follows the `{` of `{ arith.addf {attributes} }`.
fn short_form(p: &mut Parser) -> Result<(OpKind, Attr)> {
    let payload = (p.op_name()?, p.attr_dict()?);
    p.expect("}").map(|()| payload)
}

/// The op of a reduction takes the init first, and that of a map does not take it.
fn one_op_region(p: &mut Parser, row: &Row, (kind, attrs): (OpKind, Attr), operands: &[Value]) -> Result<RegionId> {
    let &init = operands.last().ok_or_else(|| p.error("expected an output"))?;
    Ok(region(&mut p.rewriter(), operands, |rw, args| {
        let (inputs, last) = args.split_at(args.len() - 1);
        let first = if row.loops == Loops::Reduce { last } else { &[] };
        let ty = argument_type(rw.cx(), rw.ty(init));
        vec![rw.value(NewOp::new(kind).operands(first).operands(inputs).attrs(attrs).result(ty))]
    }))
}

/// The attributes before `ins`.
fn leading_attrs(p: &mut Parser, row: &Row) -> Result<Attr> {
    let (cx, start) = (p.cx(), p.pos());
    let mut attrs = Attr::EMPTY_DICT;
    if row.loops == Loops::Elementwise {
        p.expect("kind").and_then(|()| p.expect("="))?;
        attrs = attrs.with(cx, "kind", p.stripped_attr(ELEMENTWISE_KIND)?);
    }
    if matches!(row.loops, Loops::Elementwise | Loops::Contraction | Loops::Matmul(..)) && p.eat("indexing_maps") {
        p.expect("=")?;
        attrs = attrs.with(cx, "indexing_maps", p.attr()?);
    }
    if row.loops == Loops::Given {
        attrs = p.attr()?;
        let names = attrs.get(cx, "iterator_types").and_then(|attr| attr.as_array(cx));
        let names = names.ok_or_else(|| p.error_at(start, "expected a dictionary with the array 'iterator_types'"))?;
        let kind = |name: &Attr| match name.as_str(cx) {
            Some("parallel") => Ok(IteratorKind::Parallel),
            Some("reduction") => Ok(IteratorKind::Reduction),
            _ => Err(p.error_at(start, format_args!("unexpected iterator_type ({})", cx.display(*name)))),
        };
        let kinds: Vec<IteratorKind> = names.iter().map(kind).collect::<Result<_>>()?;
        attrs = attrs.with(cx, "iterator_types", iterators_attr(cx, &kinds));
    }
    if p.eat("<") {
        attrs = merge(cx, attrs, p.attr_dict()?);
        p.expect(">")?;
    }
    Ok(merge(cx, attrs, p.attr_dict()?))
}

fn merge(cx: &Context, first: Attr, second: Attr) -> Attr {
    if second == Attr::EMPTY_DICT { first } else { cx.dict_attr([first.entries(cx), second.entries(cx)].concat()) }
}

/// `ins(%a, %b : types)`, if it is next.
fn group(p: &mut Parser, keyword: &str) -> Result<Vec<Value>> {
    if !p.eat(keyword) {
        return Ok(Vec::new());
    }
    p.expect("(")?;
    let values = p.typed_operands()?;
    p.expect(")").map(|()| values)
}
