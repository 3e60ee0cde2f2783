//! The operations of [`Float`] where an operand is symbolic.
//!
//! A NaN that arithmetic gives may have any sign and payload, as on real machines. Moves and changes of sign keep them.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::{Formula, MAX_SETTLED_WIDTH, Node, Sort, decide, give_up};
use crate::num::{Float, FloatKind, Int, Rounding, Sign};

/// The function that makes a float of a format without a theory from its bits. The solver sees only those.
pub(crate) const BY_BITS: &str = "by bits";

/// Whether SMT-LIB's theory of floats has this format: one with infinities, NaNs and an implicit leading bit.
pub(crate) fn has_theory(kind: FloatKind) -> bool {
    kind.has_infinity() && kind != FloatKind::F80
}

/// Whether a format has no theory, and so few values that each can be tried.
fn is_tabulated(kind: FloatKind) -> bool {
    !has_theory(kind) && kind.width() <= MAX_SETTLED_WIDTH
}

/// The widths of the exponent and the significand, by which SMT-LIB names a format.
pub(super) fn format_indices(kind: FloatKind) -> [u32; 2] {
    if !has_theory(kind) {
        give_up(format!("SMT-LIB has no floats like {}", kind.name()));
    }
    [kind.width() - kind.precision(), kind.precision()]
}

fn mode(rounding: Rounding) -> Formula {
    let name = match rounding {
        Rounding::NearestEven => "RNE",
        Rounding::NearestAway => "RNA",
        Rounding::Up => "RTP",
        Rounding::Down => "RTN",
        Rounding::TowardZero => "RTZ",
    };
    Formula::apply(name, &[], Sort::Rounding)
}

/// The bits of a float term. Where they follow from its operands, they are not left to the solver's choice of a NaN.
fn encoding(float: Formula, kind: FloatKind) -> Int {
    let sign_bit = Int::min_value(kind.width(), Sign::Signed);
    match float.node() {
        Node::Apply("to_fp" | BY_BITS, _, operands) if operands.len() == 1 => Int::from_formula(operands[0]),
        Node::Apply("fp.neg", _, operands) => encoding(operands[0], kind).xor(&sign_bit),
        Node::Apply("fp.abs", _, operands) => encoding(operands[0], kind).and(&sign_bit.not()),
        _ => Int::from_formula(Formula::new(Node::Encoding(float), Sort::Bits(kind.width()))),
    }
}

impl Formula {
    /// The float that these bits encode.
    pub(in crate::num) fn decoded(self, kind: FloatKind) -> Formula {
        match self.node() {
            Node::Encoding(float) if float.sort() == Sort::Float(kind) => float,
            _ if is_tabulated(kind) => Formula::apply(BY_BITS, &[self], Sort::Float(kind)),
            _ => Formula::apply_indexed("to_fp", &format_indices(kind), &[self], Sort::Float(kind)),
        }
    }

    /// `yes` or `no`, which are floats. If the bits of both are at hand, so are those of the result.
    pub(crate) fn select_float(self, yes: Formula, no: Formula, kind: FloatKind) -> Formula {
        let has_bits = |float: Formula| !matches!(encoding(float, kind).formula().node(), Node::Encoding(_));
        if yes == no || !has_bits(yes) || !has_bits(no) {
            return self.select(yes, no);
        }
        self.select(encoding(yes, kind).formula(), encoding(no, kind).formula()).decoded(kind)
    }
}

impl Float {
    /// The term for this float, be it symbolic or not.
    pub(crate) fn formula(self) -> Formula {
        self.symbol().unwrap_or_else(|| self.to_bit_pattern().formula().decoded(self.kind()))
    }

    /// The same, for a function of SMT-LIB's theory of floats.
    fn operand(self) -> Formula {
        format_indices(self.kind());
        self.formula()
    }

    /// This float, with each value in turn if its format has no theory.
    pub(crate) fn computable(self) -> Float {
        if is_tabulated(self.kind()) { Float::from_bits(self.kind(), self.bits()) } else { self }
    }

    pub(crate) fn from_formula(kind: FloatKind, float: Formula) -> Float {
        if let Node::Apply("to_fp" | BY_BITS, _, operands) = float.node()
            && let [bits] = operands[..]
            && let Some(bits) = bits.as_constant()
        {
            return Float::from_bit_pattern(kind, &bits);
        }
        Float::symbolic(kind, float)
    }

    #[cold]
    pub(in crate::num) fn symbolic_bit_pattern(self) -> Int {
        encoding(self.formula(), self.kind())
    }

    /// The condition that a predicate such as `fp.isNaN` holds.
    pub(crate) fn satisfies(self, predicate: &'static str) -> Formula {
        Formula::apply(predicate, &[self.operand()], Sort::Bool)
    }

    #[cold]
    pub(in crate::num) fn symbolic_test(self, predicate: &'static str) -> bool {
        decide(self.satisfies(predicate))
    }

    #[cold]
    pub(in crate::num) fn symbolic_is_finite(self) -> bool {
        !decide(self.satisfies("fp.isNaN") | self.satisfies("fp.isInfinite"))
    }

    /// Applies `fp.neg` or `fp.abs`.
    #[cold]
    pub(in crate::num) fn symbolic_sign(self, function: &'static str) -> Float {
        Float::symbolic(self.kind(), Formula::apply(function, &[self.operand()], Sort::Float(self.kind())))
    }

    /// Applies a function of SMT-LIB that rounds.
    #[cold]
    pub(in crate::num) fn symbolic_rounded(function: &'static str, operands: &[Float], rounding: Rounding) -> Float {
        let kind = operands[0].kind();
        assert!(operands.iter().all(|other| other.kind() == kind), "the operands of a float operation have one format");
        let mut terms: SmallVec<[Formula; 4]> = operands.iter().map(|float| float.operand()).collect();
        if matches!(function, "fp.add" | "fp.mul" | "fp.fma") {
            terms[..2].sort_unstable();
        }
        terms.insert(0, mode(rounding));
        Float::symbolic(kind, Formula::apply(function, &terms, Sort::Float(kind)))
    }

    fn relation(self, function: &'static str, other: Float) -> Formula {
        Formula::apply(function, &[self.operand(), other.operand()], Sort::Bool)
    }

    #[cold]
    pub(in crate::num) fn symbolic_compare(self, other: Float) -> Option<Ordering> {
        if decide(self.relation("fp.lt", other)) {
            Some(Ordering::Less)
        } else if decide(other.relation("fp.lt", self)) {
            Some(Ordering::Greater)
        } else {
            decide(self.relation("fp.eq", other)).then_some(Ordering::Equal)
        }
    }

    /// A NaN with its quiet bit set, and any other float as it is.
    #[cold]
    pub(in crate::num) fn symbolic_quieted(self) -> Float {
        let kind = self.kind();
        let quiet_bit = Int::new(kind.width(), 1).shift_left(kind.precision() - 2);
        if self.is_nan() { Float::from_bit_pattern(kind, &self.to_bit_pattern().or(&quiet_bit)) } else { self }
    }

    #[cold]
    pub(in crate::num) fn symbolic_convert(self, kind: FloatKind, rounding: Rounding) -> Option<Float> {
        let operands = [mode(rounding), self.operand()];
        if is_tabulated(kind) {
            return self.convert_by_table(kind, rounding);
        }
        let converted = Formula::apply_indexed("to_fp", &format_indices(kind), &operands, Sort::Float(kind));
        Some(Float::symbolic(kind, converted))
    }

    #[cold]
    pub(in crate::num) fn symbolic_from_int(kind: FloatKind, value: &Int, sign: Sign, rounding: Rounding) -> Float {
        // An extension changes no number, and would hide that two conversions are the same.
        let narrower = match value.formula().node() {
            Node::Apply("zero_extend", _, operands) => Some((operands[0], Sign::Unsigned)),
            Node::Apply("sign_extend", _, operands) if sign == Sign::Signed => Some((operands[0], sign)),
            _ => None,
        };
        if let Some((narrower, sign)) = narrower {
            return Float::symbolic_from_int(kind, &Int::from_formula(narrower), sign, rounding);
        }
        // With room for a sign, the signed conversion serves both readings.
        let operands = [mode(rounding), value.resize(value.width() + 2, sign).formula()];
        Float::symbolic(kind, Formula::apply_indexed("to_fp", &format_indices(kind), &operands, Sort::Float(kind)))
    }

    #[cold]
    pub(in crate::num) fn symbolic_to_int(self, width: u32, sign: Sign, rounding: Rounding) -> Option<Int> {
        if !(1..=1000).contains(&width) {
            give_up(format!("a float is converted to an integer of {width} bits"));
        }
        // A bound that the format cannot hold becomes an infinity, which every finite number is within.
        let number = |value: f64| Float::from_f64(self.kind(), value);
        let count = 2_f64.powi(width as i32);
        let (least, end) = if sign == Sign::Signed { (-count / 2.0, count / 2.0) } else { (0.0, count) };
        let whole = self.symbolic_round_to_integral(rounding);
        let is_within = number(least).relation("fp.leq", whole) & whole.relation("fp.lt", number(end));
        decide(is_within & !self.satisfies("fp.isInfinite")).then(|| whole.low_bits_of_whole(width))
    }
}
