//! The syntax of branches, merge instructions, selections and loops.

use spirula::num::{Int, Sign};
use spirula::text::{Parser, Printer};
use spirula::{Attr, AttrKind, NewOp, OpId, OpKind, Result, Type, View};

use super::{as_i32, enums, parse_call, parse_more, parse_word, with_dict};
use crate::constant;
use crate::grammar::EnumKind;
use crate::ops::*;

const WEIGHTS: &str = "branch_weights";
const LITERALS: &str = "literals";

fn parse_edge(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    p.successor().map(|(target, args)| op.edge(target, &args))
}

fn print_edges(p: &mut Printer<'_>, view: View<'_>, op: OpId) {
    p.separated(view.edges(op), |p, &edge| _ = p.successor(&view, edge));
}

/// `%condition [1, 2], ^a, ^b`
pub(super) fn parse_conditional(p: &mut Parser<'_>, mut op: NewOp) -> Result<NewOp> {
    let condition = p.operand()?;
    op = op.operands(&[p.resolve(condition, Type::I1)?]);
    if p.at("[") {
        op = op.attr(WEIGHTS, p.cx().array_attr(&p.list("[", "]", parse_word)?));
    }
    for _ in 0..2 {
        p.expect(",")?;
        op = parse_edge(p, op)?;
    }
    with_dict(p, op)
}

pub(super) fn print_conditional(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let condition = view.operand(op, 0);
    if view.ty(condition) != Type::I1 {
        return None;
    }
    p.text(" ").value(condition);
    if let Some(weights) = view.attr(op, WEIGHTS) {
        let weights: Vec<_> =
            weights.as_array(p.cx())?.iter().map(|&weight| as_i32(p.cx(), weight)).collect::<Option<_>>()?;
        p.text(" [").separated(weights, |p, weight| _ = p.integer(weight)).text("]");
    }
    print_edges(p.text(", "), view, op);
    p.attr_dict(view.attrs(op), &[WEIGHTS]);
    Some(())
}

/// `%selector : i32, [default: ^a, 1: ^b]`
pub(super) fn parse_switch(p: &mut Parser<'_>, mut op: NewOp) -> Result<NewOp> {
    let cx = p.cx();
    let selector = p.operand()?;
    let start = p.pos();
    let ty = p.colon_type()?;
    let width = ty.int_width(cx).ok_or_else(|| p.error_at(start, "the selector must be an integer"))?;
    op = op.operands(&[p.resolve(selector, ty)?]);
    [",", "[", "default", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    op = parse_edge(p, op)?;
    let cases = parse_more(p, |p| {
        let start = p.pos();
        let literal = p.integer::<i128>()?;
        let bits = Int::from_u128(128, literal as u128);
        let bits = bits.checked_resize(width, if literal < 0 { Sign::Signed } else { Sign::Unsigned });
        let bits = bits.ok_or_else(|| p.error_at(start, "the literal does not fit the selector"))?;
        p.expect(":")?;
        Ok((cx.attr(AttrKind::Int(bits, ty)), p.successor()?))
    })?;
    p.expect("]")?;
    if !cases.is_empty() {
        let literals: Vec<Attr> = cases.iter().map(|case| case.0).collect();
        op = op.attr(LITERALS, constant::composite(cx, cx.vector_type(&[literals.len() as i64], ty), &literals));
    }
    with_dict(p, cases.iter().fold(op, |op, (_, (target, args))| op.edge(*target, args)))
}

pub(super) fn print_switch(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let cx = p.cx();
    let selector = view.operand(op, 0);
    let literals = view.attr(op, LITERALS);
    let ((&default, cases), ty) = (view.edges(op).split_first()?, view.ty(selector));
    let vector = (!cases.is_empty()).then(|| cx.vector_type(&[cases.len() as i64], ty));
    if literals.map(|literals| literals.ty(cx)) != vector.map(Some) || ty.int_width(cx).is_none() {
        return None;
    }
    p.text(" ").value(selector).text(" : ").ty(ty).text(", [").newline().text("  default: ").successor(&view, default);
    for (index, &edge) in cases.iter().enumerate() {
        let literal = constant::bits(cx, constant::element(cx, literals?, vector?, index)?)?.to_u64()?;
        p.text(",").newline().text("  ").integer(literal).text(": ").successor(&view, edge);
    }
    if !cases.is_empty() {
        p.newline();
    }
    p.text("]").attr_dict(view.attrs(op), &[LITERALS]);
    Some(())
}

/// The attribute that holds the control mask of a construct or a merge instruction.
fn control_of(kind: OpKind) -> Option<(&'static str, EnumKind)> {
    match kind {
        SELECTION | SELECTION_MERGE => Some(("selection_control", EnumKind::SelectionControl)),
        LOOP | LOOP_MERGE => Some(("loop_control", EnumKind::LoopControl)),
        _ => None,
    }
}

/// `control(Unroll)`, which is left out for `None`.
fn parse_control(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let Some((name, kind)) = control_of(p.op_def().kind()) else { return Ok(op) };
    let mask = parse_call(p, "control", |p| enums::parse(p, kind))?;
    Ok(op.attr(name, kind.attr(p.cx(), mask.unwrap_or(0))))
}

/// Gives the name of the attribute that it showed.
fn print_control(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<&'static str> {
    let Some((name, kind)) = control_of(view.kind(op)) else { return Some("") };
    let mask = view.attr(op, name)?;
    if enums::value(p.cx(), kind, mask)? != 0 {
        enums::print_attr(p, kind, mask, [" control(", ")"])?;
    }
    Some(name)
}

/// `^merge, ^continue control(Unroll)`
pub(super) fn parse_labels(p: &mut Parser<'_>, mut op: NewOp) -> Result<NewOp> {
    op = parse_edge(p, op)?;
    if p.op_def().kind() == LOOP_MERGE {
        p.expect(",")?;
        op = parse_edge(p, op)?;
    }
    op = parse_control(p, op)?;
    with_dict(p, op)
}

pub(super) fn print_labels(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    print_edges(p.text(" "), view, op);
    let control = print_control(p, view, op)?;
    p.attr_dict(view.attrs(op), &[control]);
    Some(())
}

/// `control(Flatten) -> i32, f32 attributes {...} { ... }`
pub(super) fn parse_construct(p: &mut Parser<'_>, mut op: NewOp) -> Result<NewOp> {
    op = parse_control(p, op)?;
    if p.eat("->") {
        op = op.results(&p.types()?);
    }
    Ok(op.attrs(p.attr_dict_with_keyword()?).region(p.region(&[])?))
}

pub(super) fn print_construct(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let control = print_control(p, view, op)?;
    if view.results(op).len() > 0 {
        p.text(" -> ").value_types(&view, view.results(op));
    }
    p.attr_dict_with_keyword(view.attrs(op), &[control]).text(" ").region(view, view.regions(op)[0], true);
    Some(())
}
