//! Finds the ops of a module that each of its entry points needs.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, OpId};

use crate::ops;

/// The function of each entry point, and the module's ops that it needs, in their order.
pub(super) fn of_entry_points(module: &Body) -> Vec<(&str, Vec<OpId>)> {
    let all = super::top_level_ops(module);
    let referenced =
        |op| Vec::from_iter(module.referenced_symbols(op).into_iter().filter_map(|name| module.symbol(name)));
    let is_optional = |op| matches!(module.kind(op), ops::FUNC | ops::GLOBAL_VARIABLE);
    // An execution mode, a name or a decoration comes with its subject. Constants come with every entry point.
    let mut needs: FxHashMap<OpId, Vec<OpId>> = FxHashMap::default();
    let (mut common, mut entry_points) = (Vec::new(), Vec::new());
    for &op in &all {
        let used = referenced(op);
        match used.iter().find(|&&subject| is_optional(subject)) {
            _ if is_optional(op) => {}
            _ if module.kind(op) == ops::ENTRY_POINT => entry_points.push(op),
            Some(&subject) => needs.entry(subject).or_default().push(op),
            None => common.push(op),
        }
        needs.entry(op).or_default().extend(used);
    }

    let position: FxHashMap<OpId, usize> = all.iter().copied().zip(0..).collect();
    let part = |entry_point: OpId| {
        let mut pending = [&common[..], &[entry_point]].concat();
        let mut needed = FxHashSet::from_iter(pending.iter().copied());
        while let Some(op) = pending.pop() {
            pending.extend(needs[&op].iter().filter(|&&used| needed.insert(used)));
        }
        let mut needed = Vec::from_iter(needed);
        needed.sort_unstable_by_key(|op| position[op]);
        let function = needs[&entry_point].iter().find(|&&used| module.kind(used) == ops::FUNC);
        let name =
            function.and_then(|&function| module.symbol_name(function)).expect("an entry point names a function");
        (module.cx().str(name), needed)
    };
    entry_points.into_iter().map(part).collect()
}
