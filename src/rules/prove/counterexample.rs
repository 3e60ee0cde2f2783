//! Turns a model of the solver's into IR and inputs, and has the checker confirm them by running both sides.

use super::meaning::lane_count;
use super::obligation::{Hint, Obligation, Problem, Variable};
use super::skeleton::{Origin, Source};
use super::solver::Model;
use crate::eval::Datum;
use crate::num::symbolic::Formula;
use crate::num::{Int, Sign};
use crate::rules::Checker;
use crate::rules::check::Instance;
use crate::{Body, Type};

/// What is tried in the bits that a conversion has to spare.
const NOISES: [u128; 4] = [0, u128::MAX, u128::MAX / 3, 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835];

/// How an input is spelt if the rule asked something about it. The solver only assumed the answer, and the IR must earn it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    Argument,
    Masked,
    Constant,
    /// A constant in which no bit is the same in all lanes.
    MixedConstant,
}

/// What is wrong with the rule on the model's numbers, in the checker's words, if the checker agrees.
pub(super) fn confirm(problem: &Problem, rule_index: usize, obligation: &Obligation, model: &Model) -> Option<String> {
    let cx = &problem.checker.rule_set().cx;
    let unused =
        Vec::from_iter(obligation.facts.iter().filter(|fact| matches!(fact.1, Hint::Unused)).map(|fact| fact.0));
    let spellings = [Spelling::Argument, Spelling::Masked, Spelling::Constant, Spelling::MixedConstant];
    spellings.into_iter().find_map(|spelling| {
        let (sources, inputs) = spell(problem, obligation, model, spelling);
        let (mut instance, _) = problem.skeleton.build(cx, problem.typing, &sources, &unused)?;
        if !problem.checker.is_valid(&mut instance) {
            return None;
        }
        replay(problem.checker, rule_index, &instance, &inputs, problem.index_width)
    })
}

/// What is wrong with a rule on this instance and these inputs, if anything.
pub(super) fn replay(
    checker: &Checker,
    rule_index: usize,
    instance: &Instance,
    inputs: &[Datum],
    index_width: u32,
) -> Option<String> {
    let noises = if checker.rule_set().rules[rule_index].options.converts { &NOISES[..] } else { &NOISES[..1] };
    noises.iter().find_map(|&noise| checker.refute(rule_index, instance, inputs, noise, index_width))
}

/// The value that the model gives to these lanes.
pub(super) fn datum_in(model: &Model, lanes: &[Variable]) -> Datum {
    Datum::list(lanes.iter().map(|&lane| value_in(model, lane)).collect())
}

/// A source for each value of the skeleton, and an input for each source that takes one.
fn spell(problem: &Problem, obligation: &Obligation, model: &Model, spelling: Spelling) -> (Vec<Source>, Vec<Datum>) {
    let mut sources = Vec::new();
    let mut inputs = Vec::new();
    for (index, lanes) in obligation.variables.iter().enumerate() {
        let datum = datum_in(model, lanes);
        let hints = || obligation.facts.iter().filter(|fact| fact.0 == index).map(|fact| &fact.1);
        let known_bits = hints().find_map(|hint| match *hint {
            Hint::Bits { zeros, ones } => Some((zeros, ones)),
            _ => None,
        });
        let origin = problem.skeleton.values[index].origin;
        let source = match (origin, spelling) {
            (Origin::Constant(_), _) => Source::Constant(datum.clone()),
            (Origin::Input, Spelling::Masked) if let Some((zeros, ones)) = known_bits => {
                let width = lanes[0].width;
                Source::Masked { zeros: bits_in(model, zeros, width), ones: bits_in(model, ones, width) }
            }
            (Origin::Input, Spelling::Constant) if hints().next().is_some() => Source::Constant(datum.clone()),
            (Origin::Input, Spelling::MixedConstant) if hints().next().is_some() => {
                Source::Constant(mixed(problem, &datum, problem.typing.types[index]))
            }
            _ => Source::Argument,
        };
        if origin == Origin::Input && !matches!(source, Source::Constant(_)) {
            inputs.push(datum);
        }
        sources.push(source);
    }
    (sources, inputs)
}

/// A variable that the query does not mention may be anything, and is taken as zero.
fn bits_in(model: &Model, variable: Formula, width: u32) -> Int {
    model.get(&variable).map_or_else(|| Int::zero(width), |bits| bits.resize(width, Sign::Unsigned))
}

fn value_in(model: &Model, variable: Variable) -> Datum {
    if bits_in(model, variable.poison, 1).is_one() {
        return Datum::Poison;
    }
    variable.number(bits_in(model, variable.bits, variable.width))
}

/// An integer splat with the bits of each lane but the first inverted. Poison counts as zero.
fn mixed(problem: &Problem, splat: &Datum, ty: Type) -> Datum {
    let cx = &problem.checker.rule_set().cx;
    let zero = Datum::zero(cx, ty);
    let Some(first) = splat.as_int().or(zero.as_ref().and_then(Datum::as_int)) else { return splat.clone() };
    let lane = |index| Datum::Int(if index == 0 { first.clone() } else { first.not() });
    Datum::list((0..lane_count(&Body::new(cx), ty)).map(lane).collect())
}
