//! Where control goes: between blocks, and between an op and its regions.

use crate::eval::Datum;
use crate::{OpDef, OpId, View};

pub(crate) struct Branch(fn(View, OpId, &Datum) -> Option<usize>);

pub(crate) struct RegionBranch(pub Transfers);

impl OpDef {
    /// Makes this a terminator that picks a successor by its first operand. `taken` gives the successor's index for a
    /// constant, or `None` if it cannot tell.
    pub fn branch(self, taken: fn(View, OpId, &Datum) -> Option<usize>) -> Self {
        self.with(Branch(taken))
    }

    /// Makes this an op that passes control and values to its regions and takes them back.
    ///
    /// `transfers(view, op, from, constants)` lists where control may go when it enters `op` (`from` is `None`) or
    /// reaches the end of the region `from`. The operands that go along are those of `op` or of that region's
    /// terminator, and `constants` has what is known of each.
    pub fn region_branch(self, transfers: Transfers) -> Self {
        self.with(RegionBranch(transfers))
    }
}

/// The index of the successor that a [branch](OpDef::branch) takes when its first operand is `selector`.
pub fn taken_successor(view: View, op: OpId, selector: &Datum) -> Option<usize> {
    view.def(op).interface::<Branch>()?.0(view, op, selector)
}

/// One way that control may take inside a [region branch](OpDef::region_branch), with the values that go along.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Transfer {
    pub(crate) region: Option<usize>,
    pub(crate) first_operand: usize,
    pub(crate) first_input: usize,
}

impl Transfer {
    /// Into the region of this index, whose arguments receive the operands.
    pub fn to_region(index: usize) -> Self {
        Self { region: Some(index), first_operand: 0, first_input: 0 }
    }

    /// Out of the op, whose results receive the operands.
    pub fn to_results() -> Self {
        Self { region: None, first_operand: 0, first_input: 0 }
    }

    /// Leaves out the first `operands` operands, such as a loop's bounds, and the first `inputs` receivers, such as its
    /// induction variable.
    pub fn skipping(self, operands: usize, inputs: usize) -> Self {
        Self { first_operand: operands, first_input: inputs, ..self }
    }
}

type Transfers = fn(View, OpId, Option<usize>, &[Option<Datum>]) -> Vec<Transfer>;
