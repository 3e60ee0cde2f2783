//! The operations of [`Float`] where an operand is symbolic.
//!
//! A NaN that arithmetic gives may have any sign and payload, as on real machines. Moves and changes of sign keep them.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::{Formula, Node, Sort, decide, give_up};
use crate::num::{Float, FloatKind, Int, Rounding, Sign};

/// Whether SMT-LIB's theory of floats has this format: one with infinities, NaNs and an implicit leading bit.
fn has_theory(kind: FloatKind) -> bool {
    kind.has_infinity() && kind != FloatKind::F80
}

/// The widths of the exponent and the significand, by which SMT-LIB names a format.
fn format_indices(kind: FloatKind) -> [u32; 2] {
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
        Node::Apply("to_fp", _, operands) if operands.len() == 1 => Int::from_formula(operands[0]),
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

    pub(crate) fn from_formula(kind: FloatKind, float: Formula) -> Float {
        if let Node::Apply("to_fp", _, operands) = float.node()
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
        Formula::apply(predicate, &[self.formula()], Sort::Bool)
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
        Float::symbolic(self.kind(), Formula::apply(function, &[self.formula()], Sort::Float(self.kind())))
    }

    /// Applies a function of SMT-LIB that rounds.
    #[cold]
    pub(in crate::num) fn symbolic_rounded(function: &'static str, operands: &[Float], rounding: Rounding) -> Float {
        let kind = operands[0].kind();
        assert!(operands.iter().all(|other| other.kind() == kind), "the operands of a float operation have one format");
        let mut terms: SmallVec<[Formula; 4]> = operands.iter().map(|operand| operand.formula()).collect();
        if matches!(function, "fp.add" | "fp.mul" | "fp.fma") {
            terms[..2].sort_unstable();
        }
        terms.insert(0, mode(rounding));
        Float::symbolic(kind, Formula::apply(function, &terms, Sort::Float(kind)))
    }

    fn relation(self, function: &'static str, other: Float) -> Formula {
        Formula::apply(function, &[self.formula(), other.formula()], Sort::Bool)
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
    pub(in crate::num) fn symbolic_convert(self, kind: FloatKind, rounding: Rounding) -> Float {
        let operands = [mode(rounding), self.formula()];
        Float::symbolic(kind, Formula::apply_indexed("to_fp", &format_indices(kind), &operands, Sort::Float(kind)))
    }

    #[cold]
    pub(in crate::num) fn symbolic_from_int(kind: FloatKind, value: &Int, sign: Sign, rounding: Rounding) -> Float {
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
        let whole = Float::symbolic_rounded("fp.roundToIntegral", &[self], rounding);
        let is_within = number(least).relation("fp.leq", whole) & whole.relation("fp.lt", number(end));
        if !decide(is_within & !self.satisfies("fp.isInfinite")) {
            return None;
        }
        let wide = width + 2;
        let value = Formula::apply_indexed("fp.to_sbv", &[wide], &[mode(rounding), self.formula()], Sort::Bits(wide));
        Some(Int::from_formula(value).resize(width, sign))
    }
}
