//! Where control goes: between blocks, and between an op and its regions.

use crate::eval::Datum;
use crate::{OpId, View};

/// A terminator that picks one of its successors by its first operand.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    taken: fn(View, OpId, &Datum) -> Option<usize>,
}

impl Branch {
    /// `taken` gives the index of the successor for a constant first operand, or `None` if it cannot tell.
    pub fn new(taken: fn(View, OpId, &Datum) -> Option<usize>) -> Self {
        Self { taken }
    }

    /// The index of the successor that `op` takes when its first operand is `selector`.
    pub fn taken_by(view: View, op: OpId, selector: &Datum) -> Option<usize> {
        (view.def(op).interface::<Self>()?.taken)(view, op, selector)
    }
}

/// One way that control may take inside a [`RegionBranch`] op, with the values that go along.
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

/// An op that passes control and values to its regions and takes them back.
#[derive(Clone, Copy, Debug)]
pub struct RegionBranch {
    pub(crate) transfers: Transfers,
}

impl RegionBranch {
    /// `transfers(view, op, from, constants)` lists where control may go when it enters `op` (`from` is `None`) or
    /// reaches the end of the region `from`. The operands that go along are those of `op` or of that region's
    /// terminator, and `constants` has what is known of each.
    pub fn new(transfers: Transfers) -> Self {
        Self { transfers }
    }
}

/// An op that runs its regions any number of times, so that what does not vary in them may move in front of it.
///
/// On an op with [`Traits::LABELS`](crate::Traits::LABELS), it says that of the loop which the op's block heads.
#[derive(Clone, Copy, Debug)]
pub struct Loop;
