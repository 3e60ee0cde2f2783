//! Explores what one op computes on symbolic operands, and merges the paths of its hook again.

use super::lanes::{Lanes, Scalar};
use crate::eval::{Datum, Stop};
use crate::num::symbolic::{Formula, explore, give_up};

/// The most paths through one op's hook.
const MAX_PATHS: usize = 1200;

/// Up to so many lanes that may be poison, every set of them is tried.
const FEW_LANES: usize = 4;

pub(super) type Hook<'a> = dyn Fn(&[Datum]) -> Result<Vec<Datum>, Stop> + 'a;

pub(super) struct Outcome {
    pub results: Vec<Lanes>,
    /// The conditions under which the op has undefined behaviour, and no known result.
    pub undefined: Formula,
    pub unknown: Formula,
}

/// Runs `hook` for each set of lanes that may be poison. The error says why it has no formula.
pub(super) fn explore_all(hook: &Hook, operands: &[Lanes], result_count: usize) -> Result<Outcome, String> {
    let paths = explore(MAX_PATHS, || hook(&Vec::from_iter(operands.iter().map(Lanes::decided))))?;
    let stops = |is_wanted: fn(Stop) -> bool| {
        let stopping = paths.iter().filter(|path| matches!(path.outcome, Err(stop) if is_wanted(stop)));
        Formula::any(stopping.map(|path| path.condition))
    };
    let result = |index: usize| {
        let cases = paths.iter().filter_map(|path| Some((path.condition, path.outcome.as_ref().ok()?.get(index))));
        let cases =
            cases.map(|(condition, datum)| (condition, datum.unwrap_or_else(|| give_up("a result is missing"))));
        Lanes::merge(&Vec::from_iter(cases))
    };
    Ok(Outcome {
        results: (0..result_count).map(result).collect(),
        undefined: stops(|stop| stop != Stop::Unknown),
        unknown: stops(|stop| stop == Stop::Unknown),
    })
}

/// The same for an op that [spreads poison](crate::eval::SpreadsPoison): once with no lane poison, and once for each.
pub(super) fn explore_lane_by_lane(hook: &Hook, operands: &[Lanes], result_count: usize) -> Result<Outcome, String> {
    let spreads = |operand: &Lanes| operand.length().is_some() || operands.len() > FEW_LANES;
    let lanes = operands.iter().filter(|operand| spreads(operand)).flat_map(Lanes::scalars);
    let conditions = Vec::from_iter(lanes.map(|lane| lane.poison).filter(|poison| poison.as_truth().is_none()));
    if conditions.len() <= FEW_LANES {
        return explore_all(hook, operands, result_count);
    }
    let run_with = |poisoned: Option<Formula>| {
        let settle = |operand: &Lanes| {
            Lanes::zip(&[operand], &mut |scalars| {
                let Scalar { poison, number } = scalars[0].clone();
                let is_open = spreads(operand) && poison.as_truth().is_none();
                Scalar { poison: if is_open { Formula::truth(poisoned == Some(poison)) } else { poison }, number }
            })
        };
        explore_all(hook, &Vec::from_iter(operands.iter().map(settle)), result_count)
    };
    let mut outcome = run_with(None)?;
    for condition in conditions {
        let other = run_with(Some(condition))?;
        if (other.undefined, other.unknown) != (outcome.undefined, outcome.unknown) {
            return explore_all(hook, operands, result_count);
        }
        for (result, other) in outcome.results.iter_mut().zip(&other.results) {
            *result = Lanes::zip(&[result, other], &mut |scalars| {
                let [own, other] = [scalars[0], scalars[1]];
                let poison =
                    if other.poison == own.poison { own.poison } else { own.poison | (condition & other.poison) };
                Scalar { poison, number: own.number.clone() }
            });
        }
    }
    Ok(outcome)
}
