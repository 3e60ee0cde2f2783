//! States when the result of a rewrite does not refine what it replaced.

use super::freedoms::{Freedoms, freedoms_of};
use super::lanes::Lanes;
use super::meaning::{Run, computing_ops};
use super::regions::same_effects;
use crate::Body;
use crate::num::symbolic::{Formula, give_up};
use crate::rules::fast_math::FastMath;

/// The most freedoms of the matched ops that are combined. Leaving one out only makes a rule harder to prove.
const MAX_FREEDOMS: usize = 4;

pub(super) struct Comparison {
    /// The ways to be wrong, one for each lane of the results. Lanes that are alike give the solver one query.
    pub is_wrong: Vec<Formula>,
    /// That some op has no known result.
    pub is_open: Formula,
}

/// Runs `after` on the inputs of the run `old`, and compares the outputs whose index `is_used` accepts.
pub(super) fn compare(old: &Run, after: &Body, inputs: &[Lanes], is_used: impl Fn(usize) -> bool) -> Comparison {
    let before = old.body;
    if !rounding_flags(before).contains(rounding_flags(after)) {
        give_up("it gives an op a fast-math flag that no matched op has");
    }
    let new = Run::new(after, inputs, old.index_width, Freedoms::AnyZeros);
    let differences_from = |old: &Run| {
        let outputs = old.outputs().into_iter().zip(new.outputs()).enumerate().filter(|(index, _)| is_used(*index));
        let mut lanes = Vec::from_iter(outputs.flat_map(|(_, (old, new))| new.refinements(old)));
        if lanes.is_empty() {
            lanes.push(Formula::truth(true));
        }
        let keeps_effects = same_effects(&old.events, &new.events);
        let is_defined = !old.undefined & !old.unknown;
        let differs =
            |refines: Formula| is_defined & (new.undefined | (new.assumed & !new.unknown & !(refines & keeps_effects)));
        Vec::from_iter(lanes.into_iter().map(differs))
    };

    let ops = computing_ops(before).into_iter();
    let mut freedoms =
        Vec::from_iter(ops.flat_map(|op| freedoms_of(before, op).into_iter().map(move |freedom| (op, freedom))));
    // Those of the root come last, and matter most.
    freedoms.drain(..freedoms.len().saturating_sub(MAX_FREEDOMS));
    let mut is_wrong = differences_from(old);
    for subset in 1..1_usize << freedoms.len() {
        if is_wrong.iter().all(|lane| lane.as_truth() == Some(false)) {
            break;
        }
        let taken = Vec::from_iter((0..freedoms.len()).filter(|bit| subset >> bit & 1 == 1).map(|bit| freedoms[bit]));
        let others = differences_from(&Run::new(before, inputs, old.index_width, Freedoms::These(&taken)));
        // Each lane may take its own freedoms.
        is_wrong = match others.len() == is_wrong.len() {
            true => is_wrong.into_iter().zip(others).map(|(lane, other)| lane & other).collect(),
            false => vec![Formula::any(is_wrong) & Formula::any(others)],
        };
    }
    is_wrong.retain(|lane| lane.as_truth() != Some(false));
    is_wrong.dedup();
    Comparison { is_wrong, is_open: !old.undefined & (old.unknown | new.unknown) }
}

fn rounding_flags(body: &Body) -> FastMath {
    FastMath::from_iter(computing_ops(body).into_iter().map(|op| FastMath::of(body, op))) & FastMath::ROUNDING
}
