//! Where control goes: between blocks, and between an op and its regions.

use crate::eval::Datum;
use crate::num::Sign;
use crate::{Body, OpDef, OpId, Traits, Value, View};

pub(crate) struct Branch(Box<Taken>);

pub(crate) struct RegionBranch(pub Box<Transfers>);

struct CountedLoop(Box<Inductions>);

type Inductions = dyn Fn(&Body, OpId) -> Vec<Induction> + Send + Sync;

impl OpDef {
    /// Makes this a terminator that picks a successor by its first operand. `taken` gives the successor's index for a
    /// constant, or `None` if it cannot tell.
    pub fn branch(self, taken: impl Fn(View, OpId, &Datum) -> Option<usize> + Send + Sync + 'static) -> Self {
        self.with(Branch(Box::new(taken)))
    }

    /// Makes this an op that passes control and values to its regions and takes them back.
    ///
    /// `transfers(view, op, from, constants)` lists where control may go when it enters `op` (`from` is `None`) or
    /// reaches the end of the region `from`. The operands that go along are those of `op` or of that region's
    /// terminator, and `constants` has what is known of each.
    pub fn region_branch(
        self,
        transfers: impl Fn(View, OpId, Option<usize>, &[Option<Datum>]) -> Vec<Transfer> + Send + Sync + 'static,
    ) -> Self {
        self.with(RegionBranch(Box::new(transfers)))
    }

    /// Makes this a counted loop. `inductions` lists its induction variables.
    pub fn counted_loop(self, inductions: impl Fn(&Body, OpId) -> Vec<Induction> + Send + Sync + 'static) -> Self {
        self.traits(Traits::LOOP).with(CountedLoop(Box::new(inductions)))
    }
}

/// The interface of an op whose operands may stop being valid for it when their definitions move from the top level of a
/// function into a region, as the symbols of an affine map may. Passes then leave those definitions where they are.
#[derive(Clone, Copy, Debug)]
pub struct ScopedOperands;

/// An induction variable of a [counted loop](OpDef::counted_loop). It starts at `lower`, grows by `step`, which is
/// positive, and stays below `upper`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Induction {
    /// The argument of the loop's region.
    pub variable: Value,
    /// The first value.
    pub lower: Value,
    /// The bound, which is never reached.
    pub upper: Value,
    /// What each trip adds.
    pub step: Value,
    /// How the bounds are compared.
    pub sign: Sign,
}

/// The induction variables of an op; none, unless it is a [counted loop](OpDef::counted_loop).
pub fn inductions(body: &Body, op: OpId) -> Vec<Induction> {
    body.def(op).interface::<CountedLoop>().map_or(Vec::new(), |counted| counted.0(body, op))
}

/// The index of the successor that a [branch](OpDef::branch) takes when its first operand is `selector`.
pub fn taken_successor(view: View, op: OpId, selector: &Datum) -> Option<usize> {
    view.def(op).interface::<Branch>()?.0(view, op, selector)
}

/// Where control may go from `sender`, which is a [region branch](OpDef::region_branch) or the terminator of one of its
/// regions, whatever the operands are. `None` if `op` is no region branch, or `sender` leaves it in some other way.
pub fn transfers(view: View, op: OpId, sender: OpId) -> Option<Vec<Transfer>> {
    transfers_given(view, op, sender, &vec![None; view.operands(sender).len()])
}

/// The same, given what is known of each operand of `sender`.
pub(crate) fn transfers_given(
    view: View,
    op: OpId,
    sender: OpId,
    constants: &[Option<Datum>],
) -> Option<Vec<Transfer>> {
    let hook = view.def(op).interface::<RegionBranch>()?;
    let from = if sender == op {
        None
    } else if view.has(sender, Traits::YIELDS) {
        let region = view.block_region(view.parent_block(sender)?)?;
        Some(view.regions(op).iter().position(|&own| own == region)?)
    } else {
        return None;
    };
    Some(hook.0(view, op, from, constants))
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

    /// The index of the region that control enters; `None` if it leaves the op.
    pub fn region(self) -> Option<usize> {
        self.region
    }

    /// Each operand of `sender` that goes along, by its index, with the argument or result of `op` that receives it.
    pub fn values(self, body: &Body, op: OpId, sender: OpId) -> Vec<(usize, Value)> {
        let operands = self.first_operand..body.operands(sender).len();
        match self.region {
            Some(index) => {
                let args = body.entry(body.regions(op)[index]).map_or(&[][..], |entry| body.args(entry));
                operands.zip(args.iter().copied().skip(self.first_input)).collect()
            }
            None => operands.zip(body.results(op).skip(self.first_input)).collect(),
        }
    }
}

type Taken = dyn Fn(View, OpId, &Datum) -> Option<usize> + Send + Sync;
type Transfers = dyn Fn(View, OpId, Option<usize>, &[Option<Datum>]) -> Vec<Transfer> + Send + Sync;
