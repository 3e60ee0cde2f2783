//! What the expressions of a dialect file can call besides the standard natives.
//!
//! The names that start with `__` are for the bindings that `link` generates.

use crate::ops::{Bindings, TypeRule, share_out};
use crate::rules::RuleSet;
use crate::{Name, OpId, RegionId, Type, Value, View};

/// The defs that every dialect file starts with. They turn a value into the parts that its type holds, and back.
pub(super) const PRELUDE: &str = "
    def pack(items) = builtin.unrealized_conversion_cast(items...);
    def unpack(whole) =
        if let [] = held(whole) then []
        else [item for item in builtin.unrealized_conversion_cast(whole) : held(whole)];
";

pub(super) fn add_to(rules: &mut RuleSet) {
    rules.native("held", held);
    rules.native("__values", values);
    rules.native("__regions", regions);
    rules.native("__variable", variable);
}

fn held(view: View, ty: Type) -> Result<Vec<Type>, String> {
    ty.held(view.cx()).ok_or_else(|| format!("'{}' does not say what it holds", view.cx().display(ty)))
}

/// The operands or results that the op's signature calls `name`.
fn values(view: View, op: OpId, name: Name) -> Option<Vec<Value>> {
    let cx = view.cx();
    let name = view.cx().str(name);
    let signature = view.def(op).compiled(cx);
    let Some(group) = signature.results.iter().position(|group| *group.name == *name) else {
        return Some(view.operand_group(op, name).to_vec());
    };
    let ranges = signature.result_ranges(view.results(op).len())?;
    Some(ranges[group].clone().map(|index| view.result(op, index)).collect())
}

fn regions(view: View, op: OpId, name: Name) -> Result<Vec<RegionId>, String> {
    let slots = &view.def(op).compiled(view.cx()).regions;
    let index = slots.iter().position(|slot| *slot.name == *view.cx().str(name));
    let ranges = share_out(slots.iter().map(|slot| slot.arity), view.regions(op).len());
    match index.zip(ranges) {
        Some((index, ranges)) => Ok(view.regions(op)[ranges[index].clone()].to_vec()),
        None => Err("the region is out of reach: the op is isolated, or is not built yet".into()),
    }
}

/// The type that the op gives the variable `name` of its signature.
fn variable(view: View, op: OpId, name: Name) -> Option<Type> {
    let cx = view.cx();
    let signature = view.def(op).compiled(cx);
    let mut bindings = Bindings::default();
    for group in signature.groups() {
        if let TypeRule::Var(var) = group.rule {
            let first = values(view, op, cx.name(&group.name)).and_then(|values| values.first().copied());
            bindings[var] = bindings[var].or(first.map(|value| view.ty(value)));
        }
    }
    signature.complete(cx, &mut bindings, view.attrs(op).entries(cx));
    bindings[signature.vars.iter().position(|var| *var.name == *cx.str(name))?]
}
