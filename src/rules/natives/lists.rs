//! The standard natives for lists, 1:N conversion, ops' names and the width of `index`. A `def` may take the name of one.

use crate::rules::machine::Machine;
use crate::rules::natives::{Code, Native};
use crate::rules::term::{List, Sort, Term};
use crate::{Attr, OpId, Value, interfaces};

natives! { m;
    "unit"() -> Attr = Some(Attr::UNIT);
    "name"(op: OpName) -> Word = Some(m.cx.name(m.cx.op_def(*op)?.name()));
    "operand_count"(op: Op) -> Number = Some(m.graph.operand_count(*op) as i128);
    "operand"(op: Op, index: Number) -> Value = operand(m, *op, *index);
    "zip"(xs: List, ys: List) -> List = zip(m, *xs, *ys);
    "slice"(xs: List, start: Number, end: Number) -> List = slice(*xs, *start, *end);
    "reverse"(xs: List) -> List = m.list_with(xs.len as usize, |m, index| Some(m.item(xs.range().end - 1 - index)));
    "concat"(lists: List) -> List = concat(m, *lists);
    "contains"(xs: List, x: Any) -> Bool = position(m, *xs, x).map(|found| found.is_some());
    "position"(xs: List, x: Any) -> Number = position(m, *xs, x)?.map(|found| found as i128);
    "all"(conditions: List) -> Bool = truths(m, *conditions).map(|count| count == conditions.len);
    "any"(conditions: List) -> Bool = truths(m, *conditions).map(|count| count > 0);
    "sum"(ns: List) -> Number = ns.range().try_fold(0_i128, |sum, place| sum.checked_add(m.number(&m.item(place))?));
    "product"(ns: List) -> Number = ns.range().try_fold(1_i128, |all, place| all.checked_mul(m.number(&m.item(place))?));
    "is_value"(x: Any) -> Bool = Some(x.is_ir());
    "as_value"(x: Any, t: Type) -> Any = m.value_of(x).or_else(|| m.materialize(x, *t, None));
    "parts"(x: Any) -> List = { let whole = m.list([x.clone()]); m.flatten(whole) };
    "types"(x: Any) -> List = m.types_in(x);
    "convert_all"(t: Type) -> List = m.or_refuse(m.graph.converted_types(*t)).map(|types| m.type_list(&types));
    "has_wide_index"() -> Bool = Some(has_wide_index(m));
}

/// An e-graph has no place for its ops, so nothing is known there.
fn has_wide_index(machine: &Machine) -> bool {
    let root = machine.root().filter(|_| machine.graph.holds_real_ops());
    root.is_some_and(|root| interfaces::has_wide_index(machine.graph.view(), root))
}

/// `operands(op)[index]`, without the cost of listing them all.
fn operand(machine: &mut Machine, op: OpId, index: i128) -> Option<Value> {
    let index = usize::try_from(index).ok().filter(|&index| index < machine.graph.operand_count(op))?;
    machine.look_through(op);
    Some(machine.graph.operand(op, index))
}

/// The pairs of two lists that are equally long.
fn zip(machine: &mut Machine, xs: List, ys: List) -> Option<List> {
    if xs.len != ys.len {
        return None;
    }
    machine.list_with(xs.len as usize, |machine, index| {
        let pair = [xs, ys].map(|list| machine.item(list.start as usize + index));
        Some(Term::List(machine.list(pair)))
    })
}

fn concat(machine: &mut Machine, lists: List) -> Option<List> {
    let mut items = Vec::new();
    for place in lists.range() {
        let list = machine.as_list(&machine.item(place))?;
        machine.spend(list.len as usize)?;
        items.extend_from_slice(machine.scratch.items(list));
    }
    Some(machine.list(items))
}

/// The index of the first item that equals `wanted`. The outer `None` is a refusal.
fn position(machine: &mut Machine, items: List, wanted: &Term) -> Option<Option<usize>> {
    machine.spend(items.len as usize)?;
    Some(items.range().position(|place| machine.same(&machine.item(place), wanted)))
}

/// How many of the conditions hold.
fn truths(machine: &mut Machine, conditions: List) -> Option<u32> {
    conditions.range().map(|place| machine.truth(&machine.item(place)).map(u32::from)).sum()
}

fn slice(items: List, start: i128, end: i128) -> Option<List> {
    let is_inside = 0 <= start && start <= end && end <= items.len.into();
    is_inside.then(|| List { start: items.start + start as u32, len: (end - start) as u32 })
}
