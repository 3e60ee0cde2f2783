//! Looks for a counterexample to a rule whose pattern has too many shapes to list, as with any number of operands.
//!
//! The checker's generator draws the ops, types, attributes and constants, and the solver searches all inputs of each such
//! instance. This can refute a rule, and never proves one.

use super::comparison::compare;
use super::freedoms::Freedoms;
use super::hooks::explore_all;
use super::lanes::{Lanes, Scalar};
use super::meaning::{Run, lane_count};
use super::obligation::Variable;
use crate::drivers::Explain;
use crate::eval::{Datum, run_block};
use crate::num::symbolic::{self, Formula, Formulas, explore, give_up};
use crate::rules::Checker;
use crate::rules::check::Instance;
use crate::{Body, Pattern, View};

/// How many ops one path through an instance with regions may run.
const MAX_STEPS: u64 = 50;

/// The ways in which a rule may be wrong on one instance.
#[derive(Default)]
pub(super) struct Suspicions {
    pub is_wrong: Vec<Formula>,
    /// The lanes of each input.
    pub variables: Vec<Vec<Variable>>,
}

/// There are none if the rule does not apply, or if an op has no formula.
pub(super) fn suspicions(
    checker: &Checker,
    pattern: &Pattern,
    before: &Instance,
    index_width: u32,
) -> (Suspicions, Formulas) {
    let body = &before.body;
    // The rule is applied outside the session, so that its natives see the IR as it is.
    let mut after = before.clone();
    let applies = checker.apply(pattern, &mut after, index_width, Explain::No).is_ok();
    let is_valid = checker.is_valid(&mut after);
    let run = || {
        if !applies {
            return Suspicions::default();
        }
        if !is_valid {
            return Suspicions { is_wrong: vec![Formula::truth(true)], variables: Vec::new() };
        }
        let types = body.types_of(body.parameters());
        let input = |&ty| Variable::input(body.cx(), ty, lane_count(body, ty), index_width);
        let (variables, inputs): (Vec<_>, Vec<_>) = types.iter().map(input).unzip();
        if [body, &after.body].iter().any(|body| body.walk().any(|op| !body.regions(op).is_empty())) {
            return Suspicions {
                is_wrong: compare_in_interpreter([body, &after.body], &inputs, index_width),
                variables,
            };
        }
        let old = Run::new(body, &inputs, index_width, Freedoms::These(&[]));
        Suspicions { is_wrong: compare(&old, &after.body, &inputs, |_| true).is_wrong, variables }
    };
    symbolic::session(|| explore(1, run).ok().and_then(|mut paths| Some(paths.pop()?.outcome)).unwrap_or_default())
}

/// The ways in which the second body differs from the first. Only the interpreter knows how each op runs its regions, so
/// its paths are explored. To keep them few, no input is poison.
fn compare_in_interpreter(bodies: [&Body; 2], inputs: &[Lanes], index_width: u32) -> Vec<Formula> {
    let without_poison =
        |input| Lanes::zip(&[input], &mut |scalars| Scalar { poison: Formula::truth(false), ..scalars[0].clone() });
    let inputs = Vec::from_iter(inputs.iter().map(without_poison));
    let [old, new] = bodies.map(|body| {
        let end = body.entry(body.root()).and_then(|entry| body.last_op(entry));
        let end = end.unwrap_or_else(|| give_up("it leaves no op"));
        let hook = |inputs: &[Datum]| run_block(View::new(body), inputs.to_vec(), end, Some(index_width), MAX_STEPS);
        explore_all(&hook, &inputs, body.operands(end).len()).unwrap_or_else(|why| give_up(why))
    });
    let is_defined = !old.undefined & !old.unknown & !new.unknown;
    let lanes = new.results.iter().zip(&old.results).flat_map(|(new, old)| new.refinements(old));
    lanes.map(|refines| !refines).chain([new.undefined]).map(|differs| is_defined & differs).collect()
}
