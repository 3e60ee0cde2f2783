//! Writes the custom syntax of each op. The syntax leaves out what the verifier implies, so an op that the verifier
//! would refuse is left to the generic form.

use spirula::shape::Index;
use spirula::text::Printer;
use spirula::{AffineExpr, Attr, OpId, Value, View};
use spirula_memref::{ATOMIC_KINDS, print_prefetch_hints};

use crate::applied::{Part, layout, parts};
use crate::loops::numbers;
use crate::{Applied, LOAD, STORE, VECTOR_LOAD, basis, dimensions, is_disjoint, verify};

/// The one map of an op that has no operands after those of the map.
fn only_part(view: View<'_>, op: OpId) -> Option<Part<'_>> {
    parts(view.body(), op).filter(|(_, rest)| rest.is_empty())?.0.pop()
}

/// `#map(%d0)[%s0]`
fn applied_attr(p: &mut Printer, attr: Attr, part: &Part) {
    let (dims, symbols) = part.operands.split_at(part.map.dims as usize);
    p.attr(attr).text("(").values(dims).text(")");
    if !symbols.is_empty() {
        p.text("[").values(symbols).text("]");
    }
}

/// `%memref[%i + 1]`
fn place(p: &mut Printer, part: &Part) {
    p.values(part.before).text("[").affine_values(part.map, part.operands).text("]");
}

fn block_args(view: View<'_>, op: OpId) -> Option<&[Value]> {
    Some(view.body().args(view.entry(view.regions(op)[0])?))
}

pub(crate) fn of_map(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    let part = only_part(view, op).filter(|_| view.ty(view.result(op, 0)) == spirula::Type::INDEX)?;
    applied_attr(p.text(" "), view.attr(op, "map")?, &part);
    p.attr_dict(view.attrs(op), &["map"]);
    Some(())
}

fn basis_and_types(p: &mut Printer, view: View, op: OpId) {
    p.text("(").separated(basis(&view, op), |p, size| match size {
        Index::Static(number) => _ = p.integer(number),
        Index::Dynamic(value) => _ = p.value(value),
    });
    p.text(")").attr_dict(view.attrs(op), &["static_basis", "disjoint", "operandSegmentSizes"]);
    p.text(" : ").value_types(&view, view.results(op));
}

pub(crate) fn delinearize(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::delinearize(view, op).ok()?;
    basis_and_types(p.text(" ").value(view.operand(op, 0)).text(" into "), view, op);
    Some(())
}

pub(crate) fn linearize(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::linearize(view, op).ok()?;
    p.text(if is_disjoint(&view, op) { " disjoint [" } else { " [" }).values(view.operand_group(op, "multi_index"));
    basis_and_types(p.text("] by "), view, op);
    Some(())
}

fn bound(p: &mut Printer, attr: Attr, part: &Part, prefix: &str) {
    match (&*part.map.results, part.operands) {
        ([AffineExpr::Constant(number)], []) => _ = p.integer(*number),
        ([AffineExpr::Symbol(0)], [symbol]) => _ = p.value(*symbol),
        ([_], _) => applied_attr(p, attr, part),
        _ => applied_attr(p.text(prefix), attr, part),
    }
}

pub(crate) fn for_loop(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::for_loop(view, op).ok()?;
    let ((bounds, inits), (&index, carried)) = (parts(&view, op)?, block_args(view, op)?.split_first()?);
    bound(
        p.text(" ").argument_without_type(&view, index).text(" = "),
        view.attr(op, "lowerBoundMap")?,
        &bounds[0],
        "max ",
    );
    bound(p.text(" to "), view.attr(op, "upperBoundMap")?, &bounds[1], "min ");
    if let Some(step) = view.int_attr(op, "step").filter(|&step| step != 1) {
        p.text(" step ").integer(step);
    }
    if !inits.is_empty() {
        p.text(" iter_args(")
            .separated(carried.iter().zip(inits), |p, (&name, &init)| _ = p.value(name).text(" = ").value(init));
        p.text(") -> (").value_types(&view, view.results(op)).text(")");
    }
    p.text(" ").region(view, view.regions(op)[0], false);
    p.attr_dict(view.attrs(op), &["lowerBoundMap", "upperBoundMap", "step", "operandSegmentSizes"]);
    Some(())
}

pub(crate) fn branch(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::branch(view, op).ok()?;
    let regions = view.regions(op);
    applied_attr(p.text(" "), view.attr(op, "condition")?, &only_part(view, op)?);
    p.arrow_types(&view.types_of(view.results(op))).text(" ").region(view, regions[0], false);
    if view.entry(regions[1]).is_some() {
        p.text(" else ").region(view, regions[1], false);
    }
    p.attr_dict(view.attrs(op), &["condition"]);
    Some(())
}

fn parallel_bound(p: &mut Printer, bound: &Applied, prefix: &str) {
    if bound.map.results.len() == 1 {
        p.affine_values(&bound.map, &bound.operands);
    } else {
        p.text(prefix).affine_values(&bound.map, &bound.operands).text(")");
    }
}

pub(crate) fn parallel(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::parallel(view, op).ok()?;
    let dimensions = dimensions(&view, op);
    let kinds = numbers(&view, op, "reductions")?.into_iter().map(|kind| ATOMIC_KINDS.keyword(kind));
    let kinds: Vec<&str> = kinds.collect::<Option<_>>()?;
    p.text(" (").values(block_args(view, op)?);
    p.text(") = (").separated(&dimensions, |p, dimension| parallel_bound(p, &dimension.lower, "max("));
    p.text(") to (").separated(&dimensions, |p, dimension| parallel_bound(p, &dimension.upper, "min(")).text(")");
    if dimensions.iter().any(|dimension| dimension.step != 1) {
        p.text(" step (").separated(&dimensions, |p, dimension| _ = p.integer(dimension.step)).text(")");
    }
    if !kinds.is_empty() {
        p.text(" reduce (").separated(kinds, |p, kind| _ = p.string(kind));
        p.text(") -> (").value_types(&view, view.results(op)).text(")");
    }
    let shown = ["reductions", "lowerBoundsMap", "lowerBoundsGroups", "upperBoundsMap", "upperBoundsGroups", "steps"];
    p.text(" ").region(view, view.regions(op)[0], false).attr_dict(view.attrs(op), &shown);
    Some(())
}

pub(crate) fn access(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::access(view, op).ok()?;
    let (kind, memref) = (view.kind(op), view.ty(view.named_operand(op, "memref")));
    let accessed = view.ty(if matches!(kind, LOAD | VECTOR_LOAD) { view.result(op, 0) } else { view.operand(op, 0) });
    let is_element = matches!(kind, LOAD | STORE);
    if is_element && accessed != memref.element(view.cx()) {
        return None;
    }
    place(p.text(" "), &only_part(view, op)?);
    p.attr_dict(view.attrs(op), &["map"]).text(" : ").ty(memref);
    if !is_element {
        p.text(", ").ty(accessed);
    }
    Some(())
}

pub(crate) fn prefetch(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    place(p.text(" "), &only_part(view, op)?);
    print_prefetch_hints(p, view, op, Some("map"))
}

pub(crate) fn dma(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::dma(view, op).ok()?;
    // The syntax has no room for other attributes.
    if view.attrs(op).entries(view.cx()).len() > layout(view.kind(op)).len() {
        return None;
    }
    let (places, counts) = parts(&view, op)?;
    p.text(" ").separated(&places, |p, part| place(p, part)).text(", ").values(counts);
    p.text(" : ").value_types(&view, places.iter().map(|part| part.before[0]));
    Some(())
}
