//! Rebuilds an op with other results, since those of an existing one are fixed.

use crate::{Body, NewOp, OpId, Point, Type};

impl Body {
    /// Builds a copy of `op` in front of it that has results of these types, and moves the blocks of its regions there.
    /// The caller replaces the old results and erases `op`.
    pub fn with_results(&mut self, op: OpId, types: &[Type]) -> OpId {
        let mut new = NewOp::new(self.kind(op)).attrs(self.attrs(op)).operands(self.operands(op)).results(types);
        for index in 0..self.regions(op).len() {
            let region = self.new_region();
            self.move_blocks(self.regions(op)[index], region, None);
            new = new.region(region);
        }
        self.create(Point::Before(op), new.loc(self.loc(op)))
    }
}
