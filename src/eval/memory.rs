//! The interpreter's memory: cells that each hold one value, and pointers to them or to their members.

use std::sync::Arc;

/// A cell of the interpreter's memory, or a member at any depth of the composite in one.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Pointer {
    cell: u32,
    /// At each level, the index of the member and how many members there are.
    path: Arc<[(u32, u32)]>,
}

impl Pointer {
    /// A pointer to member `index` of the composite of `count` members that this points to, if it has that member.
    pub fn member(&self, index: u32, count: u32) -> Option<Pointer> {
        (index < count)
            .then(|| Pointer { cell: self.cell, path: self.path.iter().copied().chain([(index, count)]).collect() })
    }
}
