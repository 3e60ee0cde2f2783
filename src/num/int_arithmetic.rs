//! Arithmetic, bitwise operations and shifts on [`Int`].
//!
//! Each operation is stated once on exact values, in `i128` up to 64 bits and in big integers above, and the result
//! is then wrapped or checked. It also names the function of SMT-LIB that stands for it in proofs.

use num_bigint::BigInt;

use super::{Int, Sign};

impl Int {
    /// The sum, wrapped.
    pub fn wrapping_add(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, "bvadd", i64::wrapping_add, |a, b| a + b)
    }

    /// The difference, wrapped.
    pub fn wrapping_sub(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, "bvsub", i64::wrapping_sub, |a, b| a - b)
    }

    /// The product, wrapped.
    pub fn wrapping_mul(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, "bvmul", i64::wrapping_mul, |a, b| a * b)
    }

    /// The negation, wrapped.
    pub fn wrapping_neg(&self) -> Int {
        Int::zero(self.width()).wrapping_sub(self)
    }

    /// The magnitude of the signed reading. The least value gives itself.
    pub fn wrapping_abs(&self) -> Int {
        if self.is_negative() { self.wrapping_neg() } else { self.clone() }
    }

    /// This to the power of the unsigned reading of `exponent`, wrapped. The widths may differ.
    pub fn wrapping_pow(&self, exponent: &Int) -> Int {
        let exponent = exponent.to_big(Sign::Unsigned);
        (0..exponent.bits()).rev().fold(Int::new(self.width(), 1), |power, bit| {
            let square = power.wrapping_mul(&power);
            if exponent.bit(bit) { square.wrapping_mul(self) } else { square }
        })
    }

    /// The sum, or `None` on overflow.
    pub fn checked_add(&self, rhs: &Int, sign: Sign) -> Option<Int> {
        self.checked(rhs, sign, "bvadd", i128::checked_add, |a, b| Some(a + b))
    }

    /// The difference, or `None` on overflow.
    pub fn checked_sub(&self, rhs: &Int, sign: Sign) -> Option<Int> {
        self.checked(rhs, sign, "bvsub", i128::checked_sub, |a, b| Some(a - b))
    }

    /// The product, or `None` on overflow.
    pub fn checked_mul(&self, rhs: &Int, sign: Sign) -> Option<Int> {
        self.checked(rhs, sign, "bvmul", i128::checked_mul, |a, b| Some(a * b))
    }

    /// The upper half of the product at twice the width.
    pub fn mul_high(&self, rhs: &Int, sign: Sign) -> Int {
        let width = self.width();
        match (self.narrow(sign), rhs.narrow(sign)) {
            (Some(a), Some(b)) => Int::new(width, (a.wrapping_mul(b) >> width) as i64),
            _ if self.is_symbolic() || rhs.is_symbolic() => self.symbolic_mul_high(rhs, sign),
            _ => Int::from_big(width, (&*self.to_big(sign) * &*rhs.to_big(sign)) >> width),
        }
    }

    /// The quotient rounded toward zero, or `None` on division by zero or overflow.
    pub fn checked_div(&self, rhs: &Int, sign: Sign) -> Option<Int> {
        self.checked(rhs, sign, "bvsdiv", i128::checked_div, BigInt::checked_div)
    }

    /// The quotient rounded down, or `None` on division by zero or overflow.
    pub fn checked_div_floor(&self, rhs: &Int, sign: Sign) -> Option<Int> {
        let quotient = self.checked_div(rhs, sign)?;
        let rounded_up = self.signs_differ(rhs, sign) && !self.checked_rem(rhs, sign)?.is_zero();
        Some(quotient.wrapping_sub(&Int::new(self.width(), rounded_up.into())))
    }

    /// The quotient rounded up, or `None` on division by zero or overflow.
    pub fn checked_div_ceil(&self, rhs: &Int, sign: Sign) -> Option<Int> {
        let quotient = self.checked_div(rhs, sign)?;
        let rounded_down = !self.signs_differ(rhs, sign) && !self.checked_rem(rhs, sign)?.is_zero();
        Some(quotient.wrapping_add(&Int::new(self.width(), rounded_down.into())))
    }

    /// The remainder with the sign of the dividend, or `None` on division by zero. The least value by -1 gives zero.
    pub fn checked_rem(&self, rhs: &Int, sign: Sign) -> Option<Int> {
        self.checked(rhs, sign, "bvsrem", i128::checked_rem, |a, b| (!rhs.is_zero()).then(|| a % b))
    }

    /// The lesser of the signed or unsigned readings.
    pub fn min(&self, rhs: &Int, sign: Sign) -> Int {
        if self.is_symbolic() && self.width() == rhs.width() {
            return self.symbolic_sorted(rhs, sign)[0].clone();
        }
        if self.compare(rhs, sign).is_le() { self } else { rhs }.clone()
    }

    /// The greater of the signed or unsigned readings.
    pub fn max(&self, rhs: &Int, sign: Sign) -> Int {
        if self.is_symbolic() && self.width() == rhs.width() {
            return self.symbolic_sorted(rhs, sign)[1].clone();
        }
        if self.compare(rhs, sign).is_ge() { self } else { rhs }.clone()
    }

    /// Bitwise and.
    pub fn and(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, "bvand", |a, b| a & b, |a, b| a & b)
    }

    /// Bitwise or.
    pub fn or(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, "bvor", |a, b| a | b, |a, b| a | b)
    }

    /// Bitwise exclusive or.
    pub fn xor(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, "bvxor", |a, b| a ^ b, |a, b| a ^ b)
    }

    /// Every bit inverted.
    pub fn not(&self) -> Int {
        self.xor(&Int::new(self.width(), -1))
    }

    /// Shifts left. An amount of the width or more gives zero.
    pub fn shift_left(&self, amount: u32) -> Int {
        let amount = amount.min(self.width());
        match self.narrow(Sign::Signed) {
            Some(value) => Int::new(self.width(), (value << amount) as i64),
            None if self.is_symbolic() && amount == 0 => self.clone(),
            None if self.is_symbolic() => self.symbolic_shift_left(&Int::new(self.width(), amount.into())),
            None => Int::from_big(self.width(), &*self.to_big(Sign::Signed) << amount),
        }
    }

    /// Shifts right, filling with the top bit (signed) or with zeros (unsigned). Any amount is allowed.
    pub fn shift_right(&self, amount: u32, sign: Sign) -> Int {
        let amount = amount.min(self.width());
        match self.narrow(sign) {
            Some(value) => Int::new(self.width(), (value >> amount) as i64),
            None if self.is_symbolic() && amount == 0 => self.clone(),
            None if self.is_symbolic() => self.symbolic_shift_right(&Int::new(self.width(), amount.into()), sign),
            None => Int::from_big(self.width(), &*self.to_big(sign) >> amount),
        }
    }

    /// Shifts left by the unsigned reading of `amount`, or gives `None` if that is the width or more. The widths may
    /// differ.
    #[inline]
    pub fn checked_shl(&self, amount: &Int) -> Option<Int> {
        if amount.is_symbolic() {
            return amount.is_less_than(self.width()).then(|| self.symbolic_shift_left(amount));
        }
        Some(self.shift_left(amount.to_shift_amount(self.width())?))
    }

    /// The same to the right, filling with the top bit (signed) or with zeros (unsigned).
    #[inline]
    pub fn checked_shr(&self, amount: &Int, sign: Sign) -> Option<Int> {
        if amount.is_symbolic() {
            return amount.is_less_than(self.width()).then(|| self.symbolic_shift_right(amount, sign));
        }
        Some(self.shift_right(amount.to_shift_amount(self.width())?, sign))
    }

    /// The unsigned reading, if it is less than `width` and so a valid amount by which to shift that many bits.
    pub fn to_shift_amount(&self, width: u32) -> Option<u32> {
        if self.is_symbolic() {
            return self.settled_below(width);
        }
        self.to_u64().filter(|&amount| amount < width.into()).map(|amount| amount as u32)
    }

    fn signs_differ(&self, rhs: &Int, sign: Sign) -> bool {
        sign == Sign::Signed && self.is_negative() != rhs.is_negative()
    }

    #[inline]
    fn wrapping(
        &self,
        rhs: &Int,
        function: &'static str,
        narrow: fn(i64, i64) -> i64,
        wide: fn(&BigInt, &BigInt) -> BigInt,
    ) -> Int {
        match (self.narrow(Sign::Signed), rhs.narrow(Sign::Signed)) {
            (Some(a), Some(b)) => Int::new(self.common_width(rhs), narrow(a as i64, b as i64)),
            _ => self.wrapping_wide(rhs, function, wide),
        }
    }

    /// Apart, so that the usual case saves no registers.
    #[cold]
    #[inline(never)]
    fn wrapping_wide(&self, rhs: &Int, function: &'static str, wide: fn(&BigInt, &BigInt) -> BigInt) -> Int {
        let width = self.common_width(rhs);
        if self.is_symbolic() || rhs.is_symbolic() {
            return self.symbolic_binary(function, rhs);
        }
        Int::from_big(width, wide(&self.to_big(Sign::Signed), &rhs.to_big(Sign::Signed)))
    }

    #[inline]
    fn checked(
        &self,
        rhs: &Int,
        sign: Sign,
        function: &'static str,
        narrow: fn(i128, i128) -> Option<i128>,
        wide: impl FnOnce(&BigInt, &BigInt) -> Option<BigInt>,
    ) -> Option<Int> {
        let width = self.common_width(rhs);
        match (self.narrow(sign), rhs.narrow(sign)) {
            (Some(a), Some(b)) => {
                let exact = narrow(a, b)?;
                Some(Int::new(width, exact as i64)).filter(|wrapped| wrapped.narrow(sign) == Some(exact))
            }
            _ if self.is_symbolic() || rhs.is_symbolic() => self.symbolic_checked(function, rhs, sign),
            _ => Int::checked_from_big(width, wide(&self.to_big(sign), &rhs.to_big(sign))?, sign),
        }
    }

    #[inline]
    fn common_width(&self, rhs: &Int) -> u32 {
        assert_eq!(self.width(), rhs.width(), "the operands of an integer operation have one width");
        self.width()
    }
}
