//! The syntax and the checks of the ops that the host queues: waits, allocations, copies and fills.

use spirula::text::{Parser, Printer};
use spirula::{Attr, AttrKind, DYNAMIC, NewOp, OpId, Result, Type, TypeKind, Value, View, ensure, shape};

use crate::TOKEN;

const DEPENDENCIES: &str = "asyncDependencies";

/// What `async [%a, %b]` says: the type of the op's token, if it has one, and the tokens that it waits for.
pub(crate) fn parse_async(p: &mut Parser<'_>) -> Result<(Option<Type>, Vec<Value>)> {
    let token = p.cx().dialect_type(TOKEN, &[]);
    let is_async = p.eat("async");
    Ok((is_async.then_some(token), optional_list(p, "[", "]", token)?))
}

fn optional_list(p: &mut Parser<'_>, open: &str, close: &str, ty: Type) -> Result<Vec<Value>> {
    if !p.at(open) {
        return Ok(Vec::new());
    }
    p.list(open, close, |p| p.operand().and_then(|operand| p.resolve(operand, ty)))
}

/// Prints a space and what [`parse_async`] reads. The op's token follows `others` results.
pub(crate) fn print_async(p: &mut Printer<'_>, view: View<'_>, op: OpId, others: usize) {
    let is_async = view.results(op).len() > others;
    let dependencies = view.body().operand_group(op, DEPENDENCIES);
    p.text(if is_async { " async" } else { " " });
    if !dependencies.is_empty() {
        p.text(if is_async { " [" } else { "[" }).values(dependencies).text("]");
    }
}

fn parse_start(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (token, dependencies) = parse_async(p)?;
    Ok(op.results(token.as_slice()).operands(&dependencies))
}

pub(crate) fn parse_wait(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    Ok(parse_start(p, op)?.attrs(p.attr_dict()?))
}

pub(crate) fn print_wait(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    print_async(p, view, op, 0);
    p.attr_dict(view.attrs(op), &[]);
    Some(())
}

pub(crate) fn parse_alloc(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (token, dependencies) = parse_async(p)?;
    let op = op.operand_group(&dependencies).attr("hostShared", p.eat("host_shared").then_some(Attr::UNIT));
    let sizes = p.list("(", ")", |p| p.operand().and_then(|size| p.resolve(size, Type::INDEX)))?;
    let op = op.operand_group(&sizes).operand_group(&optional_list(p, "[", "]", Type::INDEX)?);
    Ok(op.attrs(p.attr_dict()?).result(p.colon_type()?).results(token.as_slice()))
}

pub(crate) fn print_alloc(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let group = |name| view.body().operand_group(op, name);
    print_async(p, view, op, 1);
    if view.attr(op, "hostShared").is_some() {
        p.text(" host_shared");
    }
    p.text(" (").values(group("dynamicSizes")).text(")");
    if !group("symbolOperands").is_empty() {
        p.text("[").values(group("symbolOperands")).text("]");
    }
    p.attr_dict(view.attrs(op), &["hostShared", "operandSegmentSizes"]).text(" : ").ty(view.ty(view.result(op, 0)));
    Some(())
}

pub(crate) fn verify_alloc(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let TypeKind::MemRef { shape: Some(shape), layout, .. } = view.ty(view.result(op, 0)).kind(cx) else {
        return Ok(());
    };
    let dynamic = shape.iter().filter(|&&size| size == DYNAMIC).count();
    let has_sizes = view.operand_group(op, "dynamicSizes").len() == dynamic;
    ensure!(view, op, has_sizes, "dimension operand count does not equal memref dynamic dimension count");
    let symbols = match layout.map(|layout| layout.kind(cx)) {
        Some(AttrKind::AffineMap(map)) => map.symbols as usize,
        Some(AttrKind::Strided(strides, offset)) => strides.iter().chain([offset]).filter(|&&n| n == DYNAMIC).count(),
        _ => 0,
    };
    let has_symbols = view.operand_group(op, "symbolOperands").len() == symbols;
    ensure!(view, op, has_symbols, "symbol operand count does not equal memref symbol count");
    Ok(())
}

pub(crate) fn parse_dealloc(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let op = parse_start(p, op)?;
    let (memref, attrs, ty) = (p.operand()?, p.attr_dict()?, p.colon_type()?);
    Ok(op.operands(&[p.resolve(memref, ty)?]).attrs(attrs))
}

pub(crate) fn print_dealloc(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let memref = view.named_operand(op, "memref");
    print_async(p, view, op, 0);
    p.text(" ").value(memref).attr_dict(view.attrs(op), &[]).text(" : ").ty(view.ty(memref));
    Some(())
}

/// Reads `gpu.memcpy` or `gpu.memset`.
pub(crate) fn parse_transfer(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let op = parse_start(p, op)?;
    let start = p.pos();
    let operands = p.typed_operands()?;
    if operands.len() != 2 {
        return Err(p.error_at(start, "expected two operands"));
    }
    Ok(op.operands(&operands).attrs(p.attr_dict()?))
}

pub(crate) fn print_transfer(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    print_async(p, view, op, 0);
    p.text(" ").typed_values(&view, view.body().operands(op).last_chunk::<2>()?).attr_dict(view.attrs(op), &[]);
    Some(())
}

pub(crate) fn verify_memcpy(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let [to, from] = ["dst", "src"].map(|name| view.ty(view.named_operand(op, name)));
    ensure!(view, op, to.element(cx) == from.element(cx), "arguments have incompatible element type");
    let [to, from] = [to, from].map(|ty| ty.shape(cx).unwrap_or_default());
    let agree = to.len() == from.len() && to.iter().zip(from).all(|(&a, &b)| shape::may_agree(a, b));
    ensure!(view, op, agree, "arguments have incompatible shape");
    Ok(())
}

pub(crate) fn verify_memset(view: View, op: OpId) -> Result<()> {
    let [to, value] = ["dst", "value"].map(|name| view.ty(view.named_operand(op, name)).element(view.cx()));
    ensure!(view, op, to == value, "failed to verify that all of {{dst, value}} have same element type");
    Ok(())
}
