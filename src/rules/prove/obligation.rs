//! Applies a rule to one typing of its skeleton, with symbolic constants, and states what must be shown of each outcome.

use rustc_hash::FxHashMap;

use super::comparison::{Comparison, compare};
use super::declared;
use super::facts::{self, Claim, Fact};
use super::freedoms::Freedoms;
use super::lanes::{Lanes, Scalar};
use super::meaning::{Run, computing_ops, is_lanewise, lane_count};
use super::skeleton::{Origin, Skeleton, Source, Typing};
use super::survey::Obstacle;
use crate::drivers::{Explain, Failure};
use crate::eval::{self, Datum};
use crate::num::symbolic::{self, Formula, Formulas, Sort, explore, give_up};
use crate::num::{Float, FloatKind, Int};
use crate::rules::Checker;
use crate::rules::check::Instance;
use crate::rules::program::Rule;
use crate::{Body, Context, Pattern, Type, Value};

/// The most ways that a rule's guards and result may go on one instance.
const MAX_PATHS: usize = 2000;

const BATCH_SIZE: usize = 16;

/// With more lanes than this, asking about each is cheaper than a batch, since most give the same query.
const MAX_BATCHED_LANES: usize = 2;

/// A typed skeleton, and the width of `index` on the target.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub checker: &'a Checker,
    pub rule: &'a Rule,
    pub pattern: &'a Pattern,
    pub skeleton: &'a Skeleton,
    pub typing: &'a Typing,
    pub index_width: u32,
    pub tries_every_match: bool,
}

/// One way that the rule applies. Its conditions are on the variables of its inputs, constants and facts.
pub(super) struct Obligation {
    /// That it applies this way. If this cannot hold, the others prove nothing.
    pub applies: Formula,
    /// That it applies, and the result does not refine what was matched: one condition for each lane.
    pub is_wrong: Vec<Formula>,
    /// That it applies, and some op has no known result.
    pub is_open: Formula,
    /// For each value of the skeleton that no op gives: its lanes, or one that stands for all.
    pub variables: Vec<Vec<Variable>>,
    /// The facts that the rule relied on, with the index of each one's value in the skeleton.
    pub facts: Vec<(usize, Hint)>,
}

/// Obligations that the solver is first asked about together, since most of a small query's cost is that of asking.
pub(super) struct Batch {
    pub obligations: Vec<Obligation>,
    /// That one of them is wrong or open.
    pub fails: Formula,
}

impl Batch {
    /// Whether asking about the whole may spare queries.
    pub(super) fn is_a_shortcut(&self) -> bool {
        let is_one_query = matches!(&self.obligations[..], [only] if only.is_wrong == [self.fails]);
        !is_one_query && self.obligations.iter().all(|obligation| obligation.is_wrong.len() <= MAX_BATCHED_LANES)
    }
}

/// The variables of one scalar.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub bits: Formula,
    pub poison: Formula,
    pub width: u32,
    pub format: Option<FloatKind>,
}

/// What a counterexample needs to make a fact true.
pub(super) enum Hint {
    Bits { zeros: Formula, ones: Formula },
    Unused,
    Other,
}

impl Variable {
    fn new(cx: &Context, ty: Type, index_width: u32, poison: Formula) -> Self {
        let element = ty.element(cx);
        let width = if element == Type::INDEX { Some(index_width) } else { element.bit_width(cx) };
        let Some(width) = width.filter(|&width| width > 0) else {
            give_up(format!("values of type {} are not numbers", cx.display(ty)));
        };
        Self { bits: Formula::variable(Sort::Bits(width)), poison, width, format: element.float_kind(cx) }
    }

    /// The variables and the value of an input with so many lanes, or with its parts if its type has any.
    pub(super) fn input(cx: &Context, ty: Type, count: usize, index_width: u32) -> (Vec<Self>, Lanes) {
        let types = declared::parts(cx, ty).unwrap_or_else(|| vec![ty; count]);
        let variable = |ty| Self::new(cx, ty, index_width, Formula::variable(Sort::Bool));
        let variables = Vec::from_iter(types.into_iter().map(variable));
        let mut lanes = Vec::from_iter(variables.iter().map(|lane| Lanes::Scalar(lane.scalar())));
        (variables, if lanes.len() == 1 { lanes.remove(0) } else { Lanes::List(lanes) })
    }

    pub(super) fn number(self, bits: Int) -> Datum {
        match self.format {
            Some(kind) => Float::from_bit_pattern(kind, &bits).into(),
            None => bits.into(),
        }
    }

    fn scalar(self) -> Scalar {
        Scalar { poison: self.poison, number: self.number(Int::from_formula(self.bits)) }
    }
}

impl Problem<'_> {
    /// The obligations, and the formulas that they refer to. There are none if the rule does not apply.
    pub(super) fn obligations(&self) -> Result<(Vec<Batch>, Formulas), Obstacle> {
        let (obligations, formulas) = symbolic::session(|| {
            let mut obligations = Vec::new();
            for path in explore(MAX_PATHS, || self.apply())? {
                let Some(mut obligation) = path.outcome else { continue };
                for condition in
                    obligation.is_wrong.iter_mut().chain([&mut obligation.applies, &mut obligation.is_open])
                {
                    *condition = path.condition & *condition;
                }
                obligations.push(obligation);
            }
            let mut batches = Vec::new();
            while !obligations.is_empty() {
                let obligations = Vec::from_iter(obligations.drain(..obligations.len().min(BATCH_SIZE)));
                let fails =
                    Formula::any(obligations.iter().flat_map(|one| one.is_wrong.iter().copied().chain([one.is_open])));
                batches.push(Batch { obligations, fails });
            }
            Ok::<_, Obstacle>(batches)
        });
        Ok((obligations?, formulas))
    }

    /// One run of the rule.
    fn apply(&self) -> Option<Obligation> {
        let cx = &self.checker.rule_set().cx;
        let (sources, mut variables) = self.constants();
        let (before, values) = self.skeleton.build(cx, self.typing, &sources, &[])?;
        // Typing does not ask the verifier about ops with regions.
        if self.skeleton.ops.iter().any(|op| !op.regions.is_empty()) && !self.is_valid(&before) {
            return None;
        }
        let mut after = before.clone();
        let rewrite = || self.checker.apply(self.pattern, &mut after, self.index_width, Explain::No);
        let (outcome, facts) = facts::gather(self.tries_every_match, rewrite);
        match outcome {
            Ok(()) => {}
            Err(Failure::Refused(_)) => return None,
            Err(Failure::Fatal(error)) => give_up(error.diagnostics()[0].message.clone()),
        }
        let is_valid = self.is_valid(&after);
        if !is_valid && (before.may_be_ill_typed() || !self.is_valid(&before)) {
            return None;
        }

        // If no op mixes lanes, then what holds for one lane holds for all.
        let treats_lanes_alike = |body: &Body| computing_ops(body).into_iter().all(|op| is_lanewise(body, op));
        let needs_all_lanes = is_valid && !(treats_lanes_alike(&before.body) && treats_lanes_alike(&after.body));
        let mut inputs = Vec::new();
        for (index, &ty) in self.typing.types.iter().enumerate() {
            if self.skeleton.values[index].origin == Origin::Input {
                let count = if needs_all_lanes { lane_count(&before.body, ty) } else { 1 };
                let (lanes, input) = Variable::input(cx, ty, count, self.index_width);
                variables[index] = lanes;
                inputs.push(input);
            }
        }

        let old = Run::new(&before.body, &inputs, self.index_width, Freedoms::These(&[]));
        let assumed = Formula::all(facts.iter().map(|fact| fact.holds(|value| old.value(value))));
        let is_used = |index| {
            let result = before.body.result(before.root, index);
            !facts.iter().any(|fact| fact.value == result && matches!(fact.claim, Claim::Unused))
        };
        let Comparison { is_wrong, is_open } = match is_valid {
            true => compare(&old, &after.body, &inputs, is_used),
            false => Comparison { is_wrong: vec![Formula::truth(true)], is_open: Formula::truth(false) },
        };
        Some(Obligation {
            applies: assumed & Formula::all(facts.iter().map(Fact::is_consistent)),
            is_wrong: is_wrong.into_iter().map(|lane| assumed & lane).collect(),
            is_open: assumed & is_open,
            variables,
            facts: facts.iter().filter_map(|fact| hint(fact, &values)).collect(),
        })
    }

    /// A source for each value of the skeleton, and the variables of those that are constants.
    fn constants(&self) -> (Vec<Source>, Vec<Vec<Variable>>) {
        let cx = &self.checker.rule_set().cx;
        // A rule sees an `index` constant at the width of the attribute, whatever the target keeps of it.
        let index_width = self.checker.index_width(self.rule);
        let mut shared = FxHashMap::default();
        let mut sources = vec![Source::Argument; self.skeleton.values.len()];
        let mut variables = vec![Vec::new(); self.skeleton.values.len()];
        for (index, &ty) in self.typing.types.iter().enumerate() {
            if let Origin::Constant(register) = self.skeleton.values[index].origin {
                let new = Variable::new(cx, ty, index_width, Formula::truth(false));
                let variable = *shared.entry((register, new.width, new.format)).or_insert(new);
                sources[index] = Source::Constant(variable.scalar().number);
                variables[index].push(variable);
            }
        }
        (sources, variables)
    }

    fn is_valid(&self, instance: &Instance) -> bool {
        let mut concrete = instance.clone();
        eval::replace_placeholders(&mut concrete.body);
        self.checker.is_valid(&mut concrete)
    }
}

fn hint(fact: &Fact, values: &[Value]) -> Option<(usize, Hint)> {
    let index = values.iter().position(|&value| value == fact.value)?;
    let hint = match &fact.claim {
        Claim::Bits { zeros, ones } => Hint::Bits { zeros: zeros.formula(), ones: ones.formula() },
        Claim::Unused => Hint::Unused,
        _ => Hint::Other,
    };
    Some((index, hint))
}
