//! What the rules of `gpu` need from Rust.

use spirula::rules::RuleSet;
use spirula::{OpId, Traits, Value, View};
use spirula_gpu as gpu;
use spirula_memref as memref;

pub(crate) fn add_natives(rules: &mut RuleSet) {
    rules
        .native("is_before_barrier", |view: View, op: OpId| {
            view.next_op(op).map(|next| view.kind(next) == gpu::BARRIER)
        })
        .native("is_only_copied_to", is_only_copied_to);
}

/// Whether fresh memory is only freed, besides being the target of this copy.
fn is_only_copied_to(view: View, memory: Value, copy: OpId) -> bool {
    let is_fresh = view.defining_op(memory).is_some_and(|op| view.has(op, Traits::ALLOCATES));
    is_fresh && view.users(memory).all(|user| user == copy || matches!(view.kind(user), gpu::DEALLOC | memref::DEALLOC))
}
