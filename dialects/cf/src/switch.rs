//! `cf.switch`: its cases, syntax and checks. Edge 0 is the default, and edge `n + 1` belongs to case `n`.

use std::fmt::Write;

use spirula::eval::Datum;
use spirula::num::{Int, Sign};
use spirula::text::{Parser, Printer};
use spirula::{Attr, Body, Context, NewOp, OpId, Result, Type, Value, View, ensure};

use crate::SWITCH;

const CASE_VALUES: &str = "case_values";

/// The value of each case of a `cf.switch`, in the order of its edges after the default.
pub fn case_values(body: &Body, op: OpId) -> Vec<Int> {
    let Some(values) = body.attr(op, CASE_VALUES).map(|attr| Datum::from_attr(body.cx(), attr)) else {
        return Vec::new();
    };
    values.lanes(body.edges(op).len().saturating_sub(1)).filter_map(|value| value.as_int().cloned()).collect()
}

/// A `cf.switch` on `flag` with these cases, each as wide as `flag`. It still needs its edges: the default, and then
/// one for each case.
pub fn new_switch(body: &Body, flag: Value, cases: &[Int]) -> NewOp {
    NewOp::new(SWITCH).operands(&[flag]).attr(CASE_VALUES, cases_attr(body.cx(), body.ty(flag), cases))
}

fn cases_attr(cx: &Context, ty: Type, cases: &[Int]) -> Option<Attr> {
    cases.first()?;
    Datum::list(cases.iter().cloned().map(Datum::Int).collect()).to_attr(cx, cx.vector_type(&[cases.len() as i64], ty))
}

pub(crate) fn taken(view: View, op: OpId, flag: &Datum) -> Option<usize> {
    let flag = flag.as_int()?;
    Some(case_values(&view, op).iter().position(|case| case == flag).map_or(0, |index| index + 1))
}

pub(crate) fn verify(view: View, op: OpId) -> Result<()> {
    let (cx, cases, flag) = (view.cx(), view.edges(op).len() - 1, view.ty(view.operand(op, 0)));
    let Some(ty) = view.attr(op, CASE_VALUES).and_then(|attr| attr.ty(cx)) else {
        ensure!(view, op, cases == 0, "has {cases} case destinations, but no '{CASE_VALUES}'");
        return Ok(());
    };
    let element = ty.element(cx);
    ensure!(
        view,
        op,
        element == flag,
        "'flag' type ('{}') should match case value type ('{}')",
        cx.display(flag),
        cx.display(element)
    );
    let count = ty.shape(cx).map_or(0, |shape| shape.iter().fold(1_i64, |count, &size| count.saturating_mul(size)));
    ensure!(
        view,
        op,
        count == cases as i64,
        "number of case values ({count}) should match number of case destinations ({cases})"
    );
    ensure!(view, op, case_values(&view, op).len() == cases, "needs dense integers as its '{CASE_VALUES}'");
    Ok(())
}

pub(crate) fn parse(p: &mut Parser, op: NewOp) -> Result<NewOp> {
    let flag = p.operand()?;
    let ty = p.colon_type()?;
    let width = ty.int_width(p.cx()).ok_or_else(|| p.error("the flag must be an integer"))?;
    let mut op = op.operands(&[p.resolve(flag, ty)?]);
    [",", "[", "default"].into_iter().try_for_each(|token| p.expect(token))?;
    let mut cases = Vec::new();
    loop {
        p.expect(":")?;
        let (target, args) = p.successor()?;
        op = op.edge(target, &args);
        if !p.eat(",") {
            break;
        }
        let value: i128 = p.integer()?;
        cases.push(Int::from_u128(128, value as u128).resize(width, Sign::Signed));
    }
    p.expect("]")?;
    Ok(op.attrs(p.attr_dict()?).attr(CASE_VALUES, cases_attr(p.cx(), ty, &cases)))
}

pub(crate) fn print(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    let (flag, cases) = (view.operand(op, 0), case_values(&view, op));
    let (&default, edges) = view.edges(op).split_first()?;
    let ty = view.ty(flag);
    ty.int_width(view.cx())?;
    if cases.len() != edges.len() || view.attr(op, CASE_VALUES) != cases_attr(view.cx(), ty, &cases) {
        return None;
    }
    p.text(" ").value(flag).text(" : ").ty(ty).text(", [").newline().text("  default: ").successor(&view, default);
    for (case, &edge) in cases.iter().zip(edges) {
        let value = case.to_u64().map(i128::from).or(case.to_i64().map(i128::from))?;
        write!(p.text(",").newline(), "  {value}: ").ok()?;
        p.successor(&view, edge);
    }
    if !edges.is_empty() {
        p.newline();
    }
    p.text("]").attr_dict(view.attrs(op), &[CASE_VALUES]);
    Some(())
}
