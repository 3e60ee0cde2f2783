//! Writes the custom syntax of each op. The syntax leaves out what the verifier implies, so an op that the verifier
//! would refuse is left to the generic form.

use spirula::shape::Index;
use spirula::text::Printer;
use spirula::{OpId, Type, Value, View};

use crate::control::region_args;
use crate::forall::STATIC_BOUNDS;
use crate::{Forall, case_values, verify};

fn result_types(view: View, op: OpId) -> Vec<Type> {
    view.results(op).map(|result| view.ty(result)).collect()
}

/// `(%name = %value, ...)`
fn assignments(p: &mut Printer, names: &[Value], values: &[Value]) {
    let pairs = names.iter().zip(values);
    p.text("(").separated(pairs, |p, (&name, &value)| _ = p.value(name).text(" = ").value(value)).text(")");
}

/// ` -> (types)`, with parentheses also round one type.
fn listed_results(p: &mut Printer, view: View, op: OpId) {
    if view.results(op).len() > 0 {
        p.text(" -> (").value_types(&view, view.results(op)).text(")");
    }
}

pub(crate) fn for_loop(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::for_loop(view, op).ok()?;
    let (&[lower, upper, step], inits) = view.operands(op).split_first_chunk()?;
    let (region, ty) = (view.regions(op)[0], view.ty(lower));
    let (&index, carried) =
        region_args(&view, region).split_first().filter(|_| view.ty(upper) == ty && view.ty(step) == ty)?;
    p.text(if view.attr(op, "unsignedCmp").is_some() { " unsigned " } else { " " });
    p.value(index).text(" = ").value(lower).text(" to ").value(upper).text(" step ").value(step);
    if !inits.is_empty() {
        assignments(p.text(" iter_args"), carried, inits);
        listed_results(p, view, op);
    }
    if ty != Type::INDEX {
        p.text("  : ").ty(ty);
    }
    p.text(" ").region(view, region, false).attr_dict(view.attrs(op), &["unsignedCmp"]);
    Some(())
}

pub(crate) fn branch(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::branch(view, op).ok().filter(|()| view.ty(view.operand(op, 0)) == Type::I1)?;
    let regions = view.regions(op);
    listed_results(p.text(" ").value(view.operand(op, 0)), view, op);
    p.text(" ").region(view, regions[0], false);
    if view.entry(regions[1]).is_some() {
        p.text(" else ").region(view, regions[1], false);
    }
    p.attr_dict(view.attrs(op), &[]);
    Some(())
}

pub(crate) fn while_loop(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    let (inits, regions) = (view.operands(op), view.regions(op));
    let (carried, inputs) = (region_args(&view, regions[0]), Vec::from_iter(inits.iter().map(|&init| view.ty(init))));
    if carried.iter().map(|&arg| view.ty(arg)).ne(inputs.iter().copied()) {
        return None;
    }
    if !inits.is_empty() {
        assignments(p.text(" "), carried, inits);
    }
    p.text(" : ").function_type(&inputs, &result_types(view, op)).text(" ").region(view, regions[0], false);
    p.text(" do ").region(view, regions[1], true).attr_dict_with_keyword(view.attrs(op), &[]);
    Some(())
}

pub(crate) fn switch(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::switch(view, op).ok().filter(|()| view.ty(view.operand(op, 0)) == Type::INDEX)?;
    let (&default, regions) = view.regions(op).split_first()?;
    p.text(" ").value(view.operand(op, 0)).attr_dict(view.attrs(op), &["cases"]);
    if view.results(op).len() > 0 {
        p.text(" -> ").value_types(&view, view.results(op));
    }
    p.text(" ");
    for (case, &region) in case_values(&view, op).into_iter().zip(regions) {
        p.newline().text("case ").integer(case).text(" ").region_with_terminator(view, region, false);
    }
    p.newline().text("default ").region(view, default, false);
    Some(())
}

pub(crate) fn execute_region(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    p.arrow_types(&result_types(view, op)).text(if view.attr(op, "no_inline").is_some() { " no_inline " } else { " " });
    p.region(view, view.regions(op)[0], true).attr_dict(view.attrs(op), &["no_inline"]);
    Some(())
}

pub(crate) fn parallel(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    let (region, inits) = (view.regions(op)[0], view.operand_group(op, "initVals"));
    let indices = region_args(&view, region);
    verify::parallel(view, op).ok().filter(|()| indices.iter().all(|&index| view.ty(index) == Type::INDEX))?;
    p.text(" (").values(indices);
    for (text, group) in [(") = (", "lowerBound"), (") to (", "upperBound"), (") step (", "step")] {
        p.text(text).values(view.operand_group(op, group));
    }
    if !inits.is_empty() {
        p.text(") init (").values(inits);
    }
    p.text(")").arrow_types(&result_types(view, op)).text(" ").region_with_terminator(view, region, false);
    p.attr_dict(view.attrs(op), &["operandSegmentSizes"]);
    Some(())
}

pub(crate) fn reduce(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    let (operands, regions) = (view.operands(op), view.regions(op));
    if operands.is_empty() != regions.is_empty() {
        return None;
    }
    if !operands.is_empty() {
        p.text("(").typed_values(&view, operands).text(")");
    }
    p.text(" ").separated(regions, |p, &region| _ = p.region(view, region, true)).attr_dict(view.attrs(op), &[]);
    Some(())
}

fn index_list(p: &mut Printer, list: &[Index]) {
    let write = |p: &mut Printer, index: &Index| match *index {
        Index::Static(number) => _ = p.integer(number),
        Index::Dynamic(value) => _ = p.value(value),
    };
    p.text("(").separated(list, |p, index| write(p, index)).text(")");
}

pub(crate) fn forall(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    verify::forall(view, op).ok()?;
    let (forall, region) = (Forall::of(&view, op), view.regions(op)[0]);
    let (indices, shared) = region_args(&view, region).split_at(forall.upper.len());
    p.text(" (").values(indices).text(")");
    if forall.is_normalized(&view) {
        index_list(p.text(" in "), &forall.upper);
    } else {
        index_list(p.text(" = "), &forall.lower);
        index_list(p.text(" to "), &forall.upper);
        index_list(p.text(" step "), &forall.step);
    }
    if shared.is_empty() {
        p.text(" ").region(view, region, false);
    } else {
        assignments(p.text(" shared_outs"), shared, &forall.outputs);
        listed_results(p, view, op);
        p.text(" ").region_with_terminator(view, region, false);
    }
    p.attr_dict(view.attrs(op), &[&STATIC_BOUNDS[..], &["operandSegmentSizes"]].concat());
    Some(())
}
