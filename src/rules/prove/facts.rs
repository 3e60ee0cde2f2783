//! Answers the questions that a rule asks about IR values.
//!
//! An input of a skeleton stands for any value, so the true answer is not known. Each possible answer is tried, or a
//! symbolic one is given, and what it promises about the value is noted as a [`Fact`] that the proof may assume.

use std::cell::RefCell;

use super::lanes::Lanes;
use super::numbers::reading;
use crate::eval::Datum;
use crate::num::symbolic::{self, Formula, choose, give_up};
use crate::num::{Int, Sign};
use crate::rules::machine::Machine;
use crate::rules::natives::{Code, Native};
use crate::rules::term::{Sort, Term};
use crate::{Type, Value};

/// The standard natives that only pass values on, or read what the pattern has fixed.
const STRUCTURAL: &[&str] = &["len", "zip", "slice", "parts", "types", "yielded", "reverse", "concat", "is_value"];
const ABOUT_MATCHED_OPS: &[&str] = &["operands", "results", "name", "regions"];

#[derive(Clone)]
pub(super) struct Fact {
    pub value: Value,
    pub claim: Claim,
}

/// Something that holds of each lane of a value that is not poison, or of the value as a whole.
#[derive(Clone)]
pub(super) enum Claim {
    Bits { zeros: Int, ones: Int },
    Range { sign: Sign, least: Int, greatest: Int },
    SignBits(Int),
    SameAs(Value),
    NonNegative,
    NonZero,
    NotPoison,
    Constant,
    Unused,
}

/// What one application of a rule has been told so far.
#[derive(Default)]
struct Notes {
    facts: Vec<Fact>,
    /// The answers of yes or no, by the question and the values in it, so that a question gets one answer.
    answers: Vec<(&'static str, [Value; 2], bool)>,
    tries_every_match: bool,
    /// False outside the rule, as when an op runs its meaning. The IR is then the real one, and natives may look at it.
    is_gathering: bool,
}

thread_local!(static NOTES: RefCell<Notes> = RefCell::default());

/// Runs `apply`, and gives the facts that the rule relied on. If `tries_every_match`, each way that the pattern can
/// match gets its own run, as under saturation.
pub(super) fn gather<T>(tries_every_match: bool, apply: impl FnOnce() -> T) -> (T, Vec<Fact>) {
    NOTES.set(Notes { tries_every_match, is_gathering: true, ..Notes::default() });
    let result = apply();
    (result, NOTES.take().facts)
}

/// Whether the machine should drop the match that it has found, and look for another.
#[inline]
pub(crate) fn tries_next_match() -> bool {
    symbolic::is_active() && NOTES.with_borrow(|notes| notes.tries_every_match) && choose(2) == 1
}

pub(super) fn is_gathering() -> bool {
    NOTES.with_borrow(|notes| notes.is_gathering)
}

/// Tries both answers to a question. Only yes promises something, which is `claim`.
fn ask(question: &'static str, values: [Value; 2], claim: Option<Claim>) -> bool {
    let is_same = |entry: &&(&str, [Value; 2], bool)| entry.0 == question && entry.1 == values;
    if let Some(earlier) = NOTES.with_borrow(|notes| notes.answers.iter().find(is_same).map(|entry| entry.2)) {
        return earlier;
    }
    let answer = choose(2) == 0;
    NOTES.with_borrow_mut(|notes| {
        notes.answers.push((question, values, answer));
        notes.facts.extend(claim.filter(|_| answer).map(|claim| Fact { value: values[0], claim }));
    });
    answer
}

/// The claim about `value` that `is_wanted` picks, which is made now if this is the first time.
fn claim(value: Value, is_wanted: impl Fn(&Claim) -> bool, make: impl FnOnce() -> Claim) -> Claim {
    let earlier = NOTES
        .with_borrow(|notes| notes.facts.iter().find(|fact| fact.value == value && is_wanted(&fact.claim)).cloned());
    earlier.map(|fact| fact.claim).unwrap_or_else(|| {
        let claim = make();
        NOTES.with_borrow_mut(|notes| notes.facts.push(Fact { value, claim: claim.clone() }));
        claim
    })
}

/// Recurses as deep as lists nest, which the machine limits.
fn holds_matched_ir(machine: &Machine, term: &Term) -> bool {
    match *term {
        Term::List(items) => machine.scratch.items(items).iter().any(|item| holds_matched_ir(machine, item)),
        _ => matches!(term, Term::Value(_) | Term::Op(_) | Term::Converted(..) | Term::Region(_)),
    }
}

/// The answer to `a == b` if both hold IR values. Two variables of a pattern may be one value.
pub(super) fn are_same_values(machine: &mut Machine, a: &Term, b: &Term) -> Option<bool> {
    if !is_gathering() || !holds_matched_ir(machine, a) || !holds_matched_ir(machine, b) {
        return None;
    }
    let (Some(Term::Value(a)), Some(Term::Value(b))) = (machine.value_of(a), machine.value_of(b)) else {
        give_up("it compares lists of values");
    };
    if a == b || machine.graph.ty(a) != machine.graph.ty(b) {
        return Some(a == b);
    }
    let values = if a.index() < b.index() { [a, b] } else { [b, a] };
    Some(ask("==", values, Some(Claim::SameAs(values[1]))))
}

/// The answer of a native that is given IR values. The outer `None` leaves it to the machine.
pub(super) fn call_native(machine: &mut Machine, native: &Native, arguments: &[Term]) -> Option<Option<Term>> {
    // The width may be unknown where it is 64.
    if is_gathering() && native.name == "has_wide_index" && matches!(native.code, Code::Standard(_)) {
        return (choose(2) == 1).then_some(Some(Term::Bool(false)));
    }
    let reads_type_only =
        |sort: Sort| matches!(sort, Sort::Type | Sort::List(&Sort::Type) | Sort::Optional(&Sort::Type));
    let mut given = arguments.iter().zip(native.params);
    if !is_gathering() || !given.any(|(argument, &sort)| !reads_type_only(sort) && holds_matched_ir(machine, argument))
    {
        return None;
    }
    let is_standard = matches!(native.code, Code::Standard(_));
    if is_standard && STRUCTURAL.contains(&native.name) {
        return None;
    }
    if is_standard && ABOUT_MATCHED_OPS.contains(&native.name) && matches!(arguments, [Term::Op(_)]) {
        return None;
    }
    // A region with a block may have any number of ops.
    if is_standard && let ("op_count", &[Term::Region(region)]) = (native.name, arguments) {
        machine.graph.view().entry(region)?;
        let others = Int::variable(u32::BITS).resize(u32::BITS + 1, Sign::Unsigned);
        return Some(reading(&others.wrapping_add(&Int::new(others.width(), 1)), Sign::Unsigned));
    }
    if let [argument] = arguments
        && let Some(Term::Value(value)) = machine.value_of(argument)
    {
        if is_standard && let Some(answer) = standard_question(machine, native.name, value) {
            return Some(answer);
        }
        if native.result == Sort::Bool {
            return Some(Some(Term::Bool(ask(native.name, [value; 2], None))));
        }
    }
    if native.result != Sort::Bool {
        give_up(format!("`{}` looks at the IR", native.name));
    }
    Some(Some(Term::Bool(choose(2) == 0)))
}

fn standard_question(machine: &mut Machine, name: &'static str, value: Value) -> Option<Option<Term>> {
    let graph = machine.graph;
    let element = graph.ty(value).element(machine.cx);
    let width = element.int_width(machine.cx).filter(|width| (1..=128).contains(width));
    let constant = graph.constant(value);
    let yes_or_no = |claim| Some(Term::Bool(ask(name, [value; 2], Some(claim))));
    Some(match name {
        "is_const" if graph.defining_op(value).is_some() => Some(Term::Bool(constant.is_some())),
        "is_const" => yes_or_no(Claim::Constant),
        // Every other value is an operand of a matched op.
        "is_unused" if machine.root().is_some_and(|root| graph.is_result_of(value, root)) => yes_or_no(Claim::Unused),
        "is_unused" => Some(Term::Bool(graph.is_unused(value))),
        "is_non_negative" if element.float_kind(machine.cx).is_none() => yes_or_no(Claim::NonNegative),
        "is_non_zero" if element.float_kind(machine.cx).is_none() => yes_or_no(Claim::NonZero),
        "is_not_poison" => yes_or_no(Claim::NotPoison),
        "known_zeros" | "known_ones" => width.map(|width| {
            let make = || match constant {
                Some(Datum::Int(int)) => Claim::Bits { zeros: int.not(), ones: int },
                _ => Claim::Bits { zeros: Int::variable(width), ones: Int::variable(width) },
            };
            let Claim::Bits { zeros, ones } = claim(value, |claim| matches!(claim, Claim::Bits { .. }), make) else {
                unreachable!("the claim is of the kind that was asked for")
            };
            Term::Int(if name == "known_zeros" { zeros } else { ones })
        }),
        // The analysis may have no answer, which is tried too.
        "signed_range" | "unsigned_range" | "num_sign_bits" if element == Type::INDEX || width.is_none() => {
            return None;
        }
        "signed_range" | "unsigned_range" | "num_sign_bits" if !ask("has_facts", [value; 2], None) => None,
        "signed_range" => range(machine, value, width?, Sign::Signed),
        "unsigned_range" => range(machine, value, width?, Sign::Unsigned),
        "num_sign_bits" => {
            let make = || Claim::SignBits(Int::variable(u8::BITS));
            let Claim::SignBits(count) = claim(value, |claim| matches!(claim, Claim::SignBits(_)), make) else {
                unreachable!("the claim is of the kind that was asked for")
            };
            reading(&count, Sign::Unsigned)
        }
        _ => return None,
    })
}

fn range(machine: &mut Machine, value: Value, width: u32, sign: Sign) -> Option<Term> {
    let is_wanted = |claim: &Claim| matches!(*claim, Claim::Range { sign: own, .. } if own == sign);
    let make = || Claim::Range { sign, least: Int::variable(width), greatest: Int::variable(width) };
    let Claim::Range { least, greatest, .. } = claim(value, is_wanted, make) else {
        unreachable!("the claim is of the kind that was asked for")
    };
    let bounds = [reading(&least, sign)?, reading(&greatest, sign)?];
    Some(Term::List(machine.list(bounds)))
}

impl Fact {
    /// The condition that the fact is true of a run in which values are as `value_of` says.
    pub(super) fn holds<'v>(&self, value_of: impl Fn(Value) -> &'v Lanes) -> Formula {
        let value = value_of(self.value);
        let in_each_lane = |condition: &dyn Fn(&Int) -> Formula| {
            Formula::all(
                value
                    .scalars()
                    .into_iter()
                    .filter_map(|scalar| Some(scalar.poison | condition(scalar.number.as_int()?))),
            )
        };
        let is_zero = |int: &Int| int.formula().equals(Int::zero(int.width()).formula());
        match &self.claim {
            Claim::Bits { zeros, ones } => {
                in_each_lane(&|int| is_zero(&int.and(zeros)) & is_zero(&int.not().and(ones)))
            }
            Claim::Range { sign, least, greatest } => {
                in_each_lane(&|int| !int.is_below(least, *sign) & !greatest.is_below(int, *sign))
            }
            Claim::SignBits(count) => in_each_lane(&|int| {
                let repeated = count.wrapping_sub(&Int::new(count.width(), 1));
                let restored = int.symbolic_shift_left(&repeated).symbolic_shift_right(&repeated, Sign::Signed);
                let is_a_count = repeated.is_below(&Int::new(count.width(), int.width().into()), Sign::Unsigned);
                is_a_count & restored.formula().equals(int.formula())
            }),
            Claim::NonNegative => in_each_lane(&|int| !int.is_below(&Int::zero(int.width()), Sign::Signed)),
            Claim::NonZero => in_each_lane(&|int| !is_zero(int)),
            Claim::NotPoison => Formula::all(value.scalars().into_iter().map(|scalar| !scalar.poison)),
            Claim::SameAs(other) => value.refines(value_of(*other)) & value_of(*other).refines(value),
            Claim::Constant | Claim::Unused => Formula::truth(true),
        }
    }

    /// The condition that some value other than poison could have this fact.
    pub(super) fn is_consistent(&self) -> Formula {
        match &self.claim {
            Claim::Bits { zeros, ones } => zeros.and(ones).formula().equals(Int::zero(zeros.width()).formula()),
            Claim::Range { sign, least, greatest } => !greatest.is_below(least, *sign),
            _ => Formula::truth(true),
        }
    }
}
