//! The standard natives that find the ops around a value or an op. A `def` may take the name of one.

use super::{Native, NativeFn};
use crate::{OpId, Value, View};

pub(super) fn definition() -> Native {
    (|view: View, value: Value| view.defining_op(value)).into_native("definition")
}

/// Those that can lead to an op which does not run before the matched one.
pub(super) fn natives() -> impl Iterator<Item = Native> {
    [
        (|view: View, value: Value| Vec::from_iter(view.users(value))).into_native("users"),
        (|view: View, op: OpId| view.parent_op(op)).into_native("parent"),
    ]
    .into_iter()
}
