//! `--remove-dead-values`: removes the ops, block arguments, loop-carried values, and parameters and results of private
//! functions that nothing with an effect depends on. O(ops × α).
//!
//! `slots` finds the values that can go only together, `liveness` finds those that must stay, and this file edits.

mod liveness;
mod slots;

use self::liveness::Liveness;
use self::slots::Slots;
use crate::ops::OPERAND_SEGMENTS;
use crate::{Attr, Context, OpId, Result, Rewriter, Type, Value};

/// Works on a body, the functions in it, and then all that is isolated in those.
pub(super) fn remove_dead_values(rw: &mut Rewriter) -> Result<()> {
    let slots = Slots::new(rw.view());
    let liveness = Liveness::new(rw, slots);
    let functions = liveness.functions();
    for (number, &function) in functions.iter().enumerate() {
        let unit = number + 1;
        shrink_signature(rw, function, &liveness.live_parameters(rw, unit), &liveness.live_results(unit));
        rw.enter(function, |inner| {
            sweep(inner, &liveness, unit);
            inner.enter_all(&inner.isolated_ops(), remove_dead_values)
        })?;
    }
    sweep(rw, &liveness, 0);
    let mut is_done = vec![false; rw.op_bound()];
    functions.iter().for_each(|function| is_done[function.index()] = true);
    let others = Vec::from_iter(rw.isolated_ops().into_iter().filter(|op| !is_done[op.index()]));
    rw.enter_all(&others, remove_dead_values).map(drop)
}

fn kept<T: Copy>(items: &[T], is_live: &[bool]) -> Vec<T> {
    items.iter().zip(is_live).filter(|pair| *pair.1).map(|pair| *pair.0).collect()
}

/// `attrs` without the entries for dead values in `key`, which is an array of a function's or a call's.
fn without_dead_entries(cx: &Context, attrs: Attr, key: &str, is_live: &[bool]) -> Attr {
    let Some(entries) = attrs.get(cx, key).and_then(|array| array.as_array(cx)) else { return attrs };
    let entries = kept(entries, is_live);
    let says_something = entries.iter().any(|&entry| entry != Attr::EMPTY_DICT);
    attrs.with(cx, key, says_something.then(|| cx.array_attr(&entries)))
}

fn shrink_signature(rw: &mut Rewriter, function: OpId, parameters: &[bool], results: &[bool]) {
    let cx = rw.cx();
    let Some((inputs, outputs)) = rw.type_attr(function, "function_type").and_then(|ty| ty.as_function(cx)) else {
        return;
    };
    if parameters.contains(&false) || results.contains(&false) {
        let ty = cx.function_type(&kept(inputs, parameters), &kept(outputs, results));
        let attrs = rw.attrs(function).with(cx, "function_type", cx.type_attr(ty));
        let attrs = without_dead_entries(cx, attrs, "arg_attrs", parameters);
        rw.set_attrs(function, without_dead_entries(cx, attrs, "res_attrs", results));
    }
}

fn sweep(rw: &mut Rewriter, liveness: &Liveness, unit: usize) {
    let (live, dead): (Vec<OpId>, Vec<OpId>) = rw.walk().partition(|&op| liveness.keeps_op(unit, op));
    for &op in &live {
        let is_live = Vec::from_iter((0..rw.operands(op).len()).map(|index| liveness.keeps_operand(unit, op, index)));
        if is_live.contains(&false) {
            drop_operands(rw, op, &is_live);
        }
    }
    for op in dead {
        if !rw.is_erased(op) {
            rw.erase(op);
        }
    }
    for (block, _) in Vec::from_iter(rw.placed_blocks()) {
        let is_live = Vec::from_iter(rw.args(block).iter().map(|&argument| liveness.keeps_value(unit, argument)));
        rw.retain_args(block, |index| is_live[index]);
    }
    for op in live {
        let is_live = Vec::from_iter(rw.results(op).map(|result| liveness.keeps_value(unit, result)));
        if is_live.contains(&false) {
            drop_results(rw, op, &is_live);
        }
    }
}

fn drop_operands(rw: &mut Rewriter, op: OpId, is_live: &[bool]) {
    let cx = rw.cx();
    let mut attrs = without_dead_entries(cx, rw.attrs(op), "arg_attrs", is_live);
    if attrs.get(cx, OPERAND_SEGMENTS).is_some()
        && let Some(groups) = rw.def(op).compiled(cx).operand_ranges(cx, attrs, is_live.len())
    {
        let sizes = groups.into_iter().map(|group| is_live[group].iter().filter(|&&is_live| is_live).count() as i64);
        attrs = attrs.with(cx, OPERAND_SEGMENTS, cx.int_array_attr(Type::I32, sizes));
    }
    let operands = kept(rw.operands(op), is_live);
    rw.set_operands(op, &operands);
    rw.set_attrs(op, attrs);
}

fn drop_results(rw: &mut Rewriter, op: OpId, is_live: &[bool]) {
    let attrs = without_dead_entries(rw.cx(), rw.attrs(op), "res_attrs", is_live);
    let old = kept(&Vec::<Value>::from_iter(rw.results(op)), is_live);
    let types = rw.types_of(&old);
    let new = rw.with_results(op, &types);
    rw.set_attrs(new, attrs);
    for (old, new) in old.into_iter().zip(rw.results(new)) {
        rw.replace_uses(old, new);
    }
    rw.erase(op);
}
