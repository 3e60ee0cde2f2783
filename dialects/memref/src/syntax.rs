//! Reads and writes the ops whose syntax no format can state.

use spirula::text::{Operand, Parser, Printer};
use spirula::{Attr, NewOp, OpId, Result, Type, Value, View};

use crate::verify;

const PREFETCH_HINTS: [&str; 3] = ["isWrite", "localityHint", "isDataCache"];

pub(crate) fn parse_scope(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    Ok(op.results(&p.arrow_types()?).region(p.region(&[])?).attrs(p.attr_dict()?))
}

pub(crate) fn print_scope(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::scope(view, op).ok()?;
    p.text(" ");
    if view.results(op).len() > 0 {
        p.text(" -> (").value_types(&view, view.results(op)).text(")");
    }
    p.text(" ").region(view, view.regions(op)[0], false).attr_dict(view.attrs(op), &[]);
    Some(())
}

pub(crate) fn parse_distinct(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let (operands, attrs) = (p.operands()?, p.attr_dict()?);
    p.expect(":")?;
    let types = p.types()?;
    Ok(op.operands(&p.resolve_all(&operands, &types)?).results(&types).attrs(attrs))
}

pub(crate) fn print_distinct(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::distinct(view, op).ok()?;
    p.text(" ")
        .values(view.operands(op))
        .attr_dict(view.attrs(op), &[])
        .text(" : ")
        .value_types(&view, view.results(op));
    Some(())
}

pub(crate) fn parse_transpose(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let (source, map, attrs, ty) = (p.operand()?, p.affine_map()?, p.attr_dict()?, p.colon_type()?);
    p.expect("to")?;
    Ok(op.operands(&[p.resolve(source, ty)?]).result(p.ty()?).attrs(attrs).attr("permutation", p.cx().map_attr(map)))
}

pub(crate) fn print_transpose(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    let (source, map) = (view.operand(op, 0), view.attr(op, "permutation")?.as_map(view.cx())?);
    p.text(" ").value(source).text(" ").affine_map(map).attr_dict(view.attrs(op), &["permutation"]);
    p.text(" : ").ty(view.ty(source)).text(" to ").ty(view.ty(view.result(op, 0)));
    Some(())
}

fn parse_index(p: &mut Parser) -> Result<Value> {
    let operand = p.operand()?;
    p.resolve(operand, Type::INDEX)
}

/// `%memref[%i, %j]`
fn parse_place<'a>(p: &mut Parser<'a>) -> Result<(Operand<'a>, Vec<Value>)> {
    Ok((p.operand()?, p.list("[", "]", parse_index)?))
}

fn print_place(p: &mut Printer, place: &[Value]) {
    p.value(place[0]).text("[").values(&place[1..]).text("]");
}

/// Reads what follows the indices of a prefetch, as in `, read, locality<3>, data {...} :`.
pub fn parse_prefetch_hints(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let choice = |p: &mut Parser, yes: &str, no: &str| {
        p.expect(",")?;
        match p.eat(yes) {
            true => Ok(Attr::TRUE),
            false if p.eat(no) => Ok(Attr::FALSE),
            false => Err(p.error(format_args!("expected '{yes}' or '{no}'"))),
        }
    };
    let is_write = choice(p, "write", "read")?;
    [",", "locality", "<"].into_iter().try_for_each(|token| p.expect(token))?;
    let locality = p.cx().int_attr(Type::I32, p.integer::<i32>()?.into());
    p.expect(">")?;
    let hints = [is_write, locality, choice(p, "data", "instr")?];
    let op = op.attrs(p.attr_dict()?);
    p.expect(":")?;
    Ok(PREFETCH_HINTS.into_iter().zip(hints).fold(op, |op, (name, value)| op.attr(name, value)))
}

/// Writes what [`parse_prefetch_hints`] reads, and the type after it. The attribute `elided` is left out too.
pub fn print_prefetch_hints(p: &mut Printer, view: View, op: OpId, elided: Option<&str>) -> Option<()> {
    let is_set = |name| view.attr(op, name) == Some(Attr::TRUE);
    p.text(if is_set("isWrite") { ", write" } else { ", read" });
    p.text(", locality<").integer(view.int_attr(op, "localityHint")?);
    p.text(if is_set("isDataCache") { ">, data" } else { ">, instr" });
    p.attr_dict(view.attrs(op), &Vec::from_iter(PREFETCH_HINTS.into_iter().chain(elided)));
    p.text(" : ").ty(view.ty(view.operand(op, 0)));
    Some(())
}

pub(crate) fn parse_prefetch(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let (memref, indices) = parse_place(p)?;
    let (op, ty) = (parse_prefetch_hints(p, op)?, p.ty()?);
    Ok(op.operands(&[p.resolve(memref, ty)?]).operands(&indices))
}

pub(crate) fn print_prefetch(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    print_place(p.text(" "), view.operands(op));
    print_prefetch_hints(p, view, op, None)
}

pub(crate) fn parse_dma_start(p: &mut Parser, mut op: NewOp) -> Result<NewOp> {
    let source = parse_place(p)?;
    p.expect(",")?;
    let mut target = parse_place(p)?;
    p.expect(",")?;
    target.1.push(parse_index(p)?);
    p.expect(",")?;
    let mut tag = parse_place(p)?;
    while p.eat(",") {
        tag.1.push(parse_index(p)?);
    }
    op = op.attrs(p.attr_dict()?);
    for ((memref, after), token) in [source, target, tag].into_iter().zip([":", ",", ","]) {
        p.expect(token)?;
        let ty = p.ty()?;
        op = op.operands(&[p.resolve(memref, ty)?]).operands(&after);
    }
    Ok(op)
}

pub(crate) fn print_dma_start(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    let dma = verify::dma_parts(view, op).ok()?;
    print_place(p.text(" "), dma.source);
    print_place(p.text(", "), dma.target);
    print_place(p.text(", ").value(dma.count).text(", "), dma.tag);
    if !dma.stride.is_empty() {
        p.text(", ").values(dma.stride);
    }
    p.attr_dict(view.attrs(op), &[]).text(" : ").value_types(&view, [dma.source[0], dma.target[0], dma.tag[0]]);
    Some(())
}
