//! The operations of [`Int`] where an operand is symbolic.

use std::cmp::Ordering;

use super::{Formula, Node, Sort, assume, choose, decide, give_up, settle_below};
use crate::num::{Int, Sign};

impl Int {
    /// An integer about which nothing is known.
    pub(crate) fn variable(width: u32) -> Int {
        Int::from_formula(Formula::variable(Sort::Bits(width)))
    }

    /// The term for this integer, be it symbolic or not.
    pub(crate) fn formula(&self) -> Formula {
        if self.width() == 0 {
            give_up("SMT-LIB has no integers of width 0");
        }
        self.symbol().unwrap_or_else(|| Formula::new(Node::Constant(self.clone()), Sort::Bits(self.width())))
    }

    pub(crate) fn from_formula(bits: Formula) -> Int {
        bits.as_constant().unwrap_or_else(|| Int::symbolic(bits.width(), bits))
    }

    #[cold]
    pub(in crate::num) fn symbolic_eq(&self, other: &Int) -> bool {
        self.width() == other.width() && decide(self.formula().equals(other.formula()))
    }

    /// The condition that this is less than `other`.
    pub(crate) fn is_below(&self, other: &Int, sign: Sign) -> Formula {
        let function = if sign == Sign::Signed { "bvslt" } else { "bvult" };
        Formula::apply(function, &[self.formula(), other.formula()], Sort::Bool)
    }

    #[cold]
    pub(in crate::num) fn symbolic_is_negative(&self) -> bool {
        decide(self.is_below(&Int::zero(self.width()), Sign::Signed))
    }

    #[cold]
    pub(in crate::num) fn symbolic_compare(&self, other: &Int, sign: Sign) -> Ordering {
        // Unlike the other operations, `compare` takes integers of different widths.
        let width = self.width().max(other.width());
        let left = self.resize(width, sign);
        let right = other.resize(width, sign);
        if decide(left.is_below(&right, sign)) {
            Ordering::Less
        } else if left == right {
            Ordering::Equal
        } else {
            Ordering::Greater
        }
    }

    /// The lesser and the greater of two integers of one width.
    #[cold]
    pub(in crate::num) fn symbolic_sorted(&self, other: &Int, sign: Sign) -> [Int; 2] {
        let (a, b) = if self.formula() < other.formula() { (self, other) } else { (other, self) };
        let is_less = a.is_below(b, sign);
        [(a, b), (b, a)].map(|(yes, no)| Int::from_formula(is_less.select(yes.formula(), no.formula())))
    }

    /// Applies a function of SMT-LIB whose operands and result have one width.
    #[cold]
    pub(in crate::num) fn symbolic_binary(&self, function: &'static str, other: &Int) -> Int {
        Int::from_formula(Formula::apply(function, &[self.formula(), other.formula()], Sort::Bits(self.width())))
    }

    /// The checked form of `bvadd`, `bvsub`, `bvmul`, `bvsdiv` or `bvsrem`.
    #[cold]
    pub(in crate::num) fn symbolic_checked(&self, function: &'static str, other: &Int, sign: Sign) -> Option<Int> {
        let width = self.width();
        let exact_width = match function {
            "bvsdiv" | "bvsrem" => return self.symbolic_division(function, other, sign),
            "bvmul" => 2 * width,
            _ => width + 1,
        };
        let exact = self.resize(exact_width, sign).symbolic_binary(function, &other.resize(exact_width, sign));
        exact.checked_resize(width, sign)?;
        Some(self.symbolic_binary(function, other))
    }

    fn symbolic_division(&self, signed_function: &'static str, divisor: &Int, sign: Sign) -> Option<Int> {
        if divisor.is_zero() {
            return None;
        }
        let is_quotient = signed_function == "bvsdiv";
        let function = if is_quotient { "bvudiv" } else { "bvurem" };
        if sign == Sign::Unsigned {
            return Some(self.symbolic_binary(function, divisor));
        }
        if is_quotient && divisor.is_all_ones() && *self == Int::min_value(self.width(), sign) {
            return None;
        }
        // This is how SMT-LIB defines the signed forms. Spelt out, they share their laws with the unsigned ones.
        let [self_is_negative, divisor_is_negative] = [self, divisor].map(Int::sign_condition);
        let magnitude =
            self.negated_if(self_is_negative).symbolic_binary(function, &divisor.negated_if(divisor_is_negative));
        let is_negative = if is_quotient { !self_is_negative.equals(divisor_is_negative) } else { self_is_negative };
        Some(magnitude.negated_if(is_negative))
    }

    fn sign_condition(&self) -> Formula {
        if self.is_symbolic() {
            self.is_below(&Int::zero(self.width()), Sign::Signed)
        } else {
            Formula::truth(self.is_negative())
        }
    }

    fn negated_if(&self, condition: Formula) -> Int {
        Int::from_formula(condition.select(self.wrapping_neg().formula(), self.formula()))
    }

    #[cold]
    pub(in crate::num) fn symbolic_mul_high(&self, other: &Int, sign: Sign) -> Int {
        let width = self.width();
        let product = self.resize(2 * width, sign).wrapping_mul(&other.resize(2 * width, sign));
        product.extract(width, width)
    }

    /// The `width` bits from `lowest` up.
    fn extract(&self, lowest: u32, width: u32) -> Int {
        let indices = [lowest + width - 1, lowest];
        Int::from_formula(Formula::apply_indexed("extract", &indices, &[self.formula()], Sort::Bits(width)))
    }

    #[cold]
    pub(in crate::num) fn symbolic_resize(&self, width: u32, sign: Sign) -> Int {
        let extension = if sign == Sign::Signed { "sign_extend" } else { "zero_extend" };
        match width.cmp(&self.width()) {
            _ if width == 0 => Int::zero(0),
            Ordering::Less => self.extract(0, width),
            Ordering::Equal => self.clone(),
            Ordering::Greater => {
                let added = [width - self.width()];
                Int::from_formula(Formula::apply_indexed(extension, &added, &[self.formula()], Sort::Bits(width)))
            }
        }
    }

    /// Shifts left by the unsigned reading of `amount`, which may have any width and any value.
    #[cold]
    pub(crate) fn symbolic_shift_left(&self, amount: &Int) -> Int {
        self.symbolic_shift("bvshl", amount)
    }

    /// The same to the right.
    #[cold]
    pub(crate) fn symbolic_shift_right(&self, amount: &Int, sign: Sign) -> Int {
        self.symbolic_shift(if sign == Sign::Signed { "bvashr" } else { "bvlshr" }, amount)
    }

    fn symbolic_shift(&self, function: &'static str, amount: &Int) -> Int {
        let width = self.width();
        let shifted = self.symbolic_binary(function, &amount.resize(width, Sign::Unsigned));
        if amount.width() <= width {
            return shifted;
        }
        let bound = Int::from_u128(amount.width(), width.into());
        let emptied = self.symbolic_binary(function, &bound.resize(width, Sign::Unsigned));
        Int::from_formula(amount.is_below(&bound, Sign::Unsigned).select(shifted.formula(), emptied.formula()))
    }

    /// Whether the unsigned reading is less than `bound`.
    #[cold]
    pub(in crate::num) fn is_less_than(&self, bound: u32) -> bool {
        if u64::from(bound).unbounded_shr(self.width()) != 0 {
            return true;
        }
        let bound = Int::from_u128(self.width(), bound.into());
        if self.is_symbolic() {
            decide(self.is_below(&bound, Sign::Unsigned))
        } else {
            self.compare(&bound, Sign::Unsigned).is_lt()
        }
    }

    /// The unsigned reading if it is less than `bound`. Each such value gets its own run.
    #[cold]
    pub(in crate::num) fn settled_below(&self, bound: u32) -> Option<u32> {
        if bound == 0 || !self.is_less_than(bound) {
            return None;
        }
        let count = bound.min(1_u32.checked_shl(self.width()).unwrap_or(u32::MAX));
        settle_below(self.formula(), count as usize).to_u64().map(|value| value as u32)
    }

    /// Each power of two gets its own run, which spares the solver a multiplier or a divider.
    #[cold]
    pub(in crate::num) fn symbolic_exact_log2(&self) -> Option<u32> {
        let power = |exponent| Int::new(self.width(), 1).shift_left(exponent).formula();
        if !decide(Formula::any((0..self.width()).map(|exponent| self.formula().equals(power(exponent))))) {
            return None;
        }
        let exponent = choose(self.width() as usize) as u32;
        assume(self.formula().equals(power(exponent)));
        Some(exponent)
    }

    /// The width of a count of bits, which can so hold this integer's width.
    fn count_width(&self) -> u32 {
        self.width().ilog2() + 1
    }

    /// The number of set bits.
    pub(crate) fn symbolic_count_ones(&self) -> Int {
        let bits = (0..self.width()).map(|bit| self.extract(bit, 1).resize(self.count_width(), Sign::Unsigned));
        bits.fold(Int::zero(self.count_width()), |count, bit| count.wrapping_add(&bit))
    }

    pub(crate) fn symbolic_leading_zeros(&self) -> Int {
        self.zeros_before_first_one(|zeros| self.width() - 1 - zeros)
    }

    pub(crate) fn symbolic_trailing_zeros(&self) -> Int {
        self.zeros_before_first_one(|zeros| zeros)
    }

    /// `bit_after` gives the index of the bit that follows so many zeros.
    fn zeros_before_first_one(&self, bit_after: impl Fn(u32) -> u32) -> Int {
        let count = |zeros: u32| Int::from_u128(self.count_width(), zeros.into()).formula();
        let one = Int::new(1, 1).formula();
        let mut found = count(self.width());
        for zeros in (0..self.width()).rev() {
            found = self.extract(bit_after(zeros), 1).formula().equals(one).select(count(zeros), found);
        }
        Int::from_formula(found)
    }

    /// The value of a count of this integer's bits. Each gets its own run.
    #[cold]
    pub(in crate::num) fn settled_count(&self, count: Int) -> u32 {
        let value = settle_below(count.formula(), self.width() as usize + 1);
        value.to_u64().expect("a count of bits is small") as u32
    }
}
