//! Finds the ops of a module that each of its entry points needs.

use spirula::{Body, OpId};

use super::reach::reached;
use crate::{keys, ops};

/// The function of each entry point, and the module's ops that it needs, in their order.
pub(super) fn of_entry_points(module: &Body) -> Vec<(&str, Vec<OpId>)> {
    let all = super::top_level_ops(module);
    let referenced =
        |op| Vec::from_iter(module.referenced_symbols(op).into_iter().filter_map(|name| module.symbol(name)));
    let is_optional = |op| matches!(module.kind(op), ops::FUNC | ops::GLOBAL_VARIABLE);
    // An execution mode, a name or a decoration comes with its subject. Constants come with every entry point.
    let (mut needs, mut common, mut entry_points) = (Vec::new(), Vec::new(), Vec::new());
    for &op in &all {
        let used = referenced(op);
        match used.iter().find(|&&subject| is_optional(subject)) {
            _ if is_optional(op) => {}
            _ if module.kind(op) == ops::ENTRY_POINT => entry_points.push(op),
            Some(&subject) => needs.push((subject, op)),
            None => common.push(op),
        }
        needs.extend(used.into_iter().map(|used| (op, used)));
    }

    let starts = Vec::from_iter(entry_points.iter().map(|&op| [&common[..], &[op]].concat()));
    let parts = reached(module, &needs, &Vec::from_iter(starts.iter().map(Vec::as_slice)), &all);
    let name = |op| module.symbol_attr(op, keys::FN).expect("an entry point names a function");
    entry_points.into_iter().map(|op| module.cx().str(name(op))).zip(parts).collect()
}
