//! The error that the casts of all dialects share.

use crate::{OpId, Result, View, ensure};

/// Refuses a cast from its first operand to its result, in MLIR's words, unless their types are compatible.
pub fn check_cast(view: View, op: OpId, are_compatible: bool) -> Result<()> {
    let [from, to] = [view.operand(op, 0), view.result(op, 0)].map(|value| move || view.cx().display(view.ty(value)));
    ensure!(view, op, are_compatible, "operand type '{}' and result type '{}' are cast incompatible", from(), to());
    Ok(())
}
