//! Where `index` is known to have 64 bits: everywhere, as in MLIR's default data layout, unless a dialect objects.

use crate::{Dialect, OpId, View};

struct OpensIndexWidth(fn(View, OpId) -> bool);

/// The setting under which rules are checked for a target whose `index` has fewer than 64 bits.
pub(crate) struct NarrowIndex;

impl Dialect {
    /// Says inside which ops, of any dialect, the target chooses the width of `index`, as in the code for a device.
    pub fn opens_index_width_if(self, opens: fn(View, OpId) -> bool) -> Self {
        self.with(OpensIndexWidth(opens))
    }
}

/// Whether `index` is known to have 64 bits where `op` stands.
pub(crate) fn has_wide_index(view: View, op: OpId) -> bool {
    let hooks = || view.cx().dialects().iter().filter_map(Dialect::interface::<OpensIndexWidth>);
    let is_open = view.ancestors(op).any(|(outer, around)| hooks().any(|hook| hook.0(outer, around)));
    !is_open && view.setting::<NarrowIndex>().is_none()
}
