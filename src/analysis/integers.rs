//! What is known about each integer of a body: its bits, its range, and whether it can be poison.

use super::dataflow::{Facts, Forward, Lattice, solve_forward};
use super::known_bits::{KnownBits, low_bits};
use super::ranges::{Interval, Ranges};
use super::{Analysis, Bits, comparisons};
use crate::eval::{Datum, scalar_constant};
use crate::interfaces::inductions;
use crate::num::{Int, Sign};
use crate::{Attr, Body, OpId, Type, Value, View};

/// The greatest `index` that means the same on a 32-bit and on a 64-bit target.
const MAX_PORTABLE_INDEX: u128 = i32::MAX as u128;

/// How many ops deep [`IntegerFacts::get`] looks behind a value that is newer than the analysis.
const SEARCH_DEPTH: u32 = 4;

/// The most operands that any of [`Bits`] has.
const MAX_OPERANDS: usize = 3;

/// What holds for an integer of 1 to 128 bits on every run and in every lane, unless it is poison.
///
/// An `index` counts as 64 bits wide. Nothing is known about one unless it lies below 2³¹, so that each fact also holds
/// where `index` has 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct IntegerFact {
    pub(super) bits: KnownBits,
    pub(super) ranges: Ranges,
    may_be_poison: bool,
}

impl IntegerFact {
    /// The bits that are always 0.
    pub fn known_zeros(&self) -> Int {
        self.bits.zeros()
    }

    /// The bits that are always 1.
    pub fn known_ones(&self) -> Int {
        self.bits.ones()
    }

    /// The least and the greatest value, when the integer is read with this sign.
    pub fn range(&self, sign: Sign) -> [Int; 2] {
        let Ranges { width, unsigned, signed } = self.ranges;
        let bounds = match sign {
            Sign::Unsigned => [unsigned.min, unsigned.max],
            Sign::Signed => [signed.min as u128, signed.max as u128],
        };
        bounds.map(|bits| Int::from_u128(width, bits & low_bits(width)))
    }

    /// How many of the top bits are always equal to the sign bit, itself included.
    pub fn sign_bits(&self) -> u32 {
        let Interval { min, max } = self.ranges.signed;
        let repeats = |number: i128| if number < 0 { number.leading_ones() } else { number.leading_zeros() };
        repeats(min).min(repeats(max)) - (128 - self.ranges.width)
    }

    /// Whether the integer might be poison, in any lane.
    pub fn may_be_poison(&self) -> bool {
        self.may_be_poison
    }

    fn unknown(body: &Body, value: Value) -> Option<Self> {
        let element = body.ty(value).element(body.cx());
        let bits = KnownBits::unknown(body.cx(), if element == Type::INDEX { Type::I64 } else { element })?;
        Some(Self { bits, ranges: Ranges::full(bits.width), may_be_poison: true })
    }

    /// Lets the bits narrow the ranges and the ranges the bits, and forgets what an `index` cannot keep.
    fn settled(self, body: &Body, value: Value) -> Self {
        let ranges = self.ranges.within(Some(Interval { min: self.bits.ones, max: self.bits.largest() }), None);
        let Interval { min, max } = ranges.unsigned;
        if max > MAX_PORTABLE_INDEX && body.ty(value).element(body.cx()) == Type::INDEX {
            return Self { bits: self.bits.with(0, 0), ranges: Ranges::full(ranges.width), ..self };
        }
        let common = !low_bits(128 - (min ^ max).leading_zeros());
        Self { bits: self.bits.with(self.bits.zeros | !min & common, self.bits.ones | min & common), ranges, ..self }
    }

    /// The fact about an op's one result, given a way to get those about its operands.
    fn of_result(body: &Body, op: OpId, operand: impl Fn(usize) -> Option<Self>) -> Option<Self> {
        let value = body.results(op).next().filter(|_| body.results(op).len() == 1)?;
        let unknown = Self::unknown(body, value)?;
        if let Some(constant) = scalar_constant(body, value) {
            let exact = Self { bits: unknown.bits.exactly(constant.as_int()?), may_be_poison: false, ..unknown };
            return Some(exact.settled(body, value));
        }
        let &effect = body.def(op).interface::<Bits>()?;
        let (mut operands, mut bits, mut ranges) = ([None; MAX_OPERANDS], [None; MAX_OPERANDS], [None; MAX_OPERANDS]);
        let count = Some(body.operands(op).len()).filter(|&count| count <= MAX_OPERANDS)?;
        for index in 0..count {
            if let Some(fact) = operand(index) {
                (operands[index], bits[index], ranges[index]) = (Some(fact), Some(fact.bits), Some(fact.ranges));
            }
        }
        let (operands, bits, ranges) = (&operands[..count], &bits[..count], &ranges[..count]);
        let makes_poison = match (effect, ranges) {
            (Bits::Compare, _) => false,
            // A flag such as `nsw` or `exact` may turn a result into poison.
            _ if body.attrs(op) != Attr::EMPTY_DICT => true,
            (Bits::ShiftLeft | Bits::ShiftRight(_), [_, Some(amount)]) => amount.unsigned.max >= narrowest(body, value),
            (Bits::Divide | Bits::Remainder | Bits::SignedDivide | Bits::SignedRemainder, [_, Some(divisor)]) => {
                divisor.unsigned.min == 0
            }
            _ => false,
        };
        let may_be_poison = makes_poison || operands.iter().any(|fact| fact.is_none_or(|fact| fact.may_be_poison));
        let fact = match (effect, operands) {
            (Bits::Compare, &[Some(a), Some(b)]) if let Some(answer) = comparisons::answer(body, op, [a, b]) => {
                Self { bits: unknown.bits.exactly(&answer), may_be_poison, ..unknown }
            }
            (Bits::Select, &[Some(condition), Some(yes), Some(no)]) if let Some(holds) = condition.bits.value() => {
                Self { may_be_poison, ..if holds == 0 { no } else { yes } }
            }
            _ => Self {
                bits: unknown.bits.after(effect, bits),
                ranges: unknown.ranges.after(effect, ranges),
                may_be_poison,
            },
        };
        Some(fact.settled(body, value))
    }
}

/// The fewest bits that a value has on any target.
fn narrowest(body: &Body, value: Value) -> u128 {
    body.ty(value).element(body.cx()).int_width(body.cx()).unwrap_or(32).into()
}

/// A value that is no such integer has `None`.
impl Lattice for Option<IntegerFact> {
    fn join(&self, other: &Self) -> Self {
        let (a, b) = self.zip(*other)?;
        Some(IntegerFact {
            bits: a.bits.with(a.bits.zeros & b.bits.zeros, a.bits.ones & b.bits.ones),
            ranges: a.ranges.hull(b.ranges),
            may_be_poison: a.may_be_poison || b.may_be_poison,
        })
    }
}

/// The analysis behind [`IntegerFacts`]. Give it to [`solve_forward`] with a module to follow calls too.
///
/// It understands constants, ops with the interface [`Bits`], and the induction variables of
/// [counted loops](crate::OpDef::counted_loop).
#[derive(Clone, Copy, Debug)]
pub struct IntegerAnalysis;

impl Forward for IntegerAnalysis {
    type Fact = Option<IntegerFact>;

    const IGNORES_CONTROL: bool = true;

    fn unknown(&self, view: View, value: Value) -> Self::Fact {
        IntegerFact::unknown(&view, value)
    }

    fn transfer(&self, view: View, op: OpId, _: usize, operands: &[&Self::Fact]) -> Option<Self::Fact> {
        IntegerFact::of_result(&view, op, |index| *operands[index]).map(Some)
    }

    fn constant(&self, fact: &Self::Fact) -> Option<Datum> {
        let bits = fact.as_ref()?.bits;
        Some(Int::from_u128(bits.width, bits.value()?).into())
    }

    fn region_argument(&self, view: View, op: OpId, argument: Value, operands: &[&Self::Fact]) -> Option<Self::Fact> {
        let induction = inductions(&view, op).into_iter().find(|induction| induction.variable == argument)?;
        let fact_about = |bound| *operands[view.operands(op).iter().position(|&operand| operand == bound)?];
        let lower = fact_about(induction.lower)?.ranges;
        let upper = fact_about(induction.upper)?.ranges;
        let unknown = IntegerFact::unknown(&view, argument)?;
        let ranges = match induction.sign {
            Sign::Signed => {
                let max = upper.signed.max.saturating_sub(1);
                unknown.ranges.within(None, Some(Interval { min: lower.signed.min, max }))
            }
            Sign::Unsigned => {
                let max = upper.unsigned.max.saturating_sub(1);
                unknown.ranges.within(Some(Interval { min: lower.unsigned.min, max }), None)
            }
        };
        // A loop whose bounds or step are poison has undefined behaviour.
        Some(Some(IntegerFact { ranges, may_be_poison: false, ..unknown }.settled(&view, argument)))
    }
}

/// The [`IntegerFact`]s of one body.
///
/// They stay true while rewrites only put equivalent values in place of others, so one result serves a whole run of
/// rules. An edit that changes what an existing value is, such as moving the bounds of a loop, makes them wrong.
#[derive(Clone, Debug)]
pub struct IntegerFacts(Facts<Option<IntegerFact>>);

impl Analysis for IntegerFacts {
    fn compute(body: &Body) -> Self {
        Self(solve_forward(&IntegerAnalysis, View::new(body)).into_root())
    }
}

impl IntegerFacts {
    /// No analysis at all, to which every value is new.
    pub(super) const NONE: Self = Self(Facts::NONE);

    /// What is known about a value; `None` if it is no integer of 1 to 128 bits, `index`, or vector or tensor of those.
    /// The fact about a value that is newer than the analysis is worked out from the few ops that it comes from.
    pub fn get(&self, body: &Body, value: Value) -> Option<IntegerFact> {
        self.search(body, value, SEARCH_DEPTH)
    }

    fn search(&self, body: &Body, value: Value, depth: u32) -> Option<IntegerFact> {
        if let Some(&fact) = self.0.get(value) {
            return fact;
        }
        let op = body.defining_op(value).filter(|_| depth > 0);
        let operand = |op, index| self.search(body, body.operand(op, index), depth - 1);
        op.and_then(|op| IntegerFact::of_result(body, op, |index| operand(op, index)))
            .or_else(|| IntegerFact::unknown(body, value))
    }
}
