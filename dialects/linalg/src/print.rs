//! Writes the custom syntax of structured ops.

use spirula::text::Printer;
use spirula::{Attr, BlockId, Body, OpId, Traits, Value, View};

use crate::loops::{Loops, iterators_of_attr};
use crate::payload::{Payload, Recipe};
use crate::structured::{argument_type, inputs_and_inits};
use crate::table::Row;
use crate::{IteratorKind, Structured, YIELD};

const SEGMENTS: &str = "operandSegmentSizes";

pub(crate) fn structured(p: &mut Printer, view: View, op: OpId, row: &Row) -> Option<()> {
    let cx = view.cx();
    let block = view.entry(view.regions(op)[0]).filter(|&block| view.next_block(block).is_none())?;
    if row.payload != Payload::Written {
        let types = view.operands(op).iter().map(|&operand| argument_type(cx, view.ty(operand))).collect();
        Recipe::new(cx, row.payload, view.attrs(op), types).ok().filter(|recipe| recipe.matches(&view, block))?;
    }
    match row.loops {
        // With no operands before it, the region would be read as a dictionary.
        Loops::Given if view.operands(op).is_empty() => None,
        Loops::Given => generic(p, view, op),
        _ if row.result_name().is_some() => without_results(p, view, op, row, block),
        _ => named(p, view, op, row),
    }
}

fn operands(p: &mut Printer, body: &Body, op: OpId) {
    let (inputs, inits) = inputs_and_inits(body, op);
    for (keyword, values) in [(" ins(", inputs), (" outs(", inits)] {
        if !values.is_empty() {
            p.text(keyword).typed_values(body, values).text(")");
        }
    }
}

fn generic(p: &mut Printer, view: View, op: OpId) -> Option<()> {
    const LEADING: [&str; 4] = ["doc", "indexing_maps", "iterator_types", "library_call"];
    let (cx, attrs) = (view.cx(), view.attrs(op));
    let iterators = iterators_of_attr(cx, view.attr(op, "iterator_types")?)?;
    let present = LEADING.iter().filter_map(|&name| Some((name, view.attr(op, name)?)));
    p.text(" {").separated(present, |p, (name, attr)| {
        p.text(name).text(" = ");
        if name != "iterator_types" {
            p.attr(attr);
            return;
        }
        let keyword = |kind| if kind == IteratorKind::Parallel { "parallel" } else { "reduction" };
        p.text("[").separated(&iterators, |p, &kind| _ = p.string(keyword(kind))).text("]");
    });
    operands(p.text("}"), &view, op);
    let is_shown = |name| LEADING.contains(&name) || name == SEGMENTS;
    if !attrs.entries(cx).iter().all(|entry| is_shown(cx.str(entry.0))) {
        p.text(" attrs = ").attr_dict(attrs, &[&LEADING[..], &[SEGMENTS]].concat());
    }
    p.text(" ").region_with_terminator(view, view.regions(op)[0], true).arrow_types(&view.types_of(view.results(op)));
    Some(())
}

fn named(p: &mut Printer, view: View, op: OpId, row: &Row) -> Option<()> {
    let mut elided = vec![SEGMENTS];
    let mut maps = view.attr(op, "indexing_maps");
    if row.loops == Loops::Elementwise {
        p.text(" kind=").attr(view.attr(op, "kind")?);
        elided.push("kind");
        let structured = Structured::of(&view, op)?;
        let is_default = structured.maps.len() == view.operands(op).len()
            && structured.maps.iter().all(|map| map.is_identity() && map.dims as usize == structured.iterators.len());
        maps = maps.filter(|_| !is_default);
    }
    if matches!(row.loops, Loops::Elementwise | Loops::Contraction | Loops::Matmul(..)) {
        elided.push("indexing_maps");
        if let Some(maps) = maps {
            p.text(" indexing_maps = ").attr(maps);
        }
    }
    operands(p.attr_dict(view.attrs(op), &elided), &view, op);
    p.arrow_types(&view.types_of(view.results(op)));
    Some(())
}

/// The syntax of map, reduce, transpose and broadcast, whose results follow from their inits.
fn without_results(p: &mut Printer, view: View, op: OpId, row: &Row, block: BlockId) -> Option<()> {
    let (cx, (inputs, inits)) = (view.cx(), inputs_and_inits(&view, op));
    let implied = inits.iter().map(|&init| view.ty(init)).filter(|&ty| ty.is_tensor(cx));
    let is_uneven = row.loops == Loops::Reduce && inputs.len() != inits.len();
    if is_uneven || !implied.eq(view.results(op).map(|result| view.ty(result))) {
        return None;
    }
    let is_written = row.payload == Payload::Written;
    let only_op = only_op(&view, op, row, block).filter(|_| is_written);
    if let Some(inner) = only_op {
        let attrs = view.attrs_with_defaults(inner);
        let has_flags = view.attr(inner, "fastmath").is_some();
        let elided: &[&str] = if has_flags { &[] } else { &["fastmath"] };
        p.text(" { ").text(view.def(inner).name()).attr_dict(attrs, elided).text(" }");
    }
    operands(p, &view, op);
    if let Some(name) = row.list_name() {
        let numbers = view.attr(op, name)?.as_int_array(cx)?;
        p.text(" ").text(name).text(" = [").separated(numbers, |p, number| _ = p.integer(number)).text("] ");
    }
    p.attr_dict(view.attrs(op), row.list_name().as_slice());
    if is_written && only_op.is_none() {
        p.indented(|p| {
            p.newline().text("(").separated(view.args(block), |p, &arg| _ = p.argument(&view, arg)).text(") ");
            p.region_with_terminator(view, view.regions(op)[0], false);
        });
    }
    Some(())
}

/// The op that the short form `{ arith.addf }` can stand for.
fn only_op(body: &Body, op: OpId, row: &Row, block: BlockId) -> Option<OpId> {
    let cx = body.cx();
    let inner = body.first_op(block)?;
    let end = body.next_op(inner).filter(|&end| body.kind(end) == YIELD && body.attrs(end) == Attr::EMPTY_DICT)?;
    let (&init, inputs) = body.args(block).split_last()?;
    let first = (row.loops == Loops::Reduce).then_some(init);
    let wanted: Vec<Value> = first.into_iter().chain(inputs.iter().copied()).collect();
    let arguments = body.operands(op).iter().map(|&operand| argument_type(cx, body.ty(operand)));
    let has_properties = body.has(inner, Traits::UNREGISTERED) && body.attrs(inner) != Attr::EMPTY_DICT;
    let is_plain = body.regions(inner).is_empty() && body.results(inner).len() == 1 && !has_properties;
    let fits = is_plain
        && !wanted.is_empty()
        && body.operands(inner) == wanted
        && body.operands(end) == [body.result(inner, 0)]
        && body.ty(body.result(inner, 0)) == body.ty(init)
        && arguments.eq(body.types_of(body.args(block)));
    fits.then_some(inner)
}
