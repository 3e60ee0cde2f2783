//! Builds, reads and evaluates one affine expression.

use std::ops::{Add, Mul, Neg, Rem, Sub};

use super::AffineExpr::{self, Binary, Constant, Dim, Symbol};
use super::{AffineOp, flatten, normal};

impl AffineOp {
    /// `lhs op rhs`. It is `None` on overflow, for a division by zero, and for a `mod` by a number below one.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv | Self::CeilDiv => {
                let truncated = lhs.checked_div(rhs)?;
                let is_exact = lhs % rhs == 0;
                let is_negative = (lhs < 0) != (rhs < 0);
                Some(match self {
                    Self::FloorDiv if !is_exact && is_negative => truncated - 1,
                    Self::CeilDiv if !is_exact && !is_negative => truncated + 1,
                    _ => truncated,
                })
            }
        }
    }
}

impl AffineExpr {
    /// `lhs op rhs`, in normal form. `+`, `-`, `*` and `%` are short for this.
    pub fn binary(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        normal::binary(op, lhs, rhs)
    }

    /// The quotient, rounded down.
    pub fn floor_div(self, by: impl Into<Self>) -> Self {
        Self::binary(AffineOp::FloorDiv, self, by.into())
    }

    /// The quotient, rounded up.
    pub fn ceil_div(self, by: impl Into<Self>) -> Self {
        Self::binary(AffineOp::CeilDiv, self, by.into())
    }

    /// The position, if this is a dimension alone.
    pub fn as_dim(&self) -> Option<usize> {
        if let Dim(index) = *self { Some(index as usize) } else { None }
    }

    /// The value, if this is a constant alone.
    pub fn as_constant(&self) -> Option<i64> {
        if let Constant(value) = *self { Some(value) } else { None }
    }

    /// This expression and all that are inside it, each before its operands.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let (mut first, mut pending) = (Some(self), Vec::new());
        std::iter::from_fn(move || {
            let expr = first.take().or_else(|| pending.pop())?;
            if let Binary(_, operands) = expr {
                first = Some(&operands[0]);
                pending.push(&operands[1]);
            }
            Some(expr)
        })
    }

    /// Whether the dimension at `index` occurs.
    pub fn uses_dim(&self, index: usize) -> bool {
        self.walk().any(|expr| expr.as_dim() == Some(index))
    }

    /// Whether no dimension occurs.
    pub fn is_symbolic(&self) -> bool {
        normal::is_symbolic(self)
    }

    /// Whether every product, quotient and remainder is by a constant. Any other expression is semi-affine.
    pub(super) fn is_pure_affine(&self) -> bool {
        self.walk().all(|expr| match expr {
            Binary(AffineOp::Mul, operands) => operands.iter().any(|operand| operand.as_constant().is_some()),
            Binary(op, operands) => *op == AffineOp::Add || operands[1].as_constant().is_some(),
            _ => true,
        })
    }

    /// The greatest number that is known to divide the value. It is 0 for the constant 0.
    pub fn known_divisor(&self) -> u64 {
        normal::divisor(self)
    }

    /// Puts `dims[i]` for each `di` and `symbols[i]` for each `si`. Those past the end of their list stay.
    pub fn substitute(&self, dims: &[Self], symbols: &[Self]) -> Self {
        self.replace(&mut |expr| match *expr {
            Dim(index) => dims.get(index as usize).cloned(),
            Symbol(index) => symbols.get(index as usize).cloned(),
            _ => None,
        })
    }

    /// Replaces each outermost part for which `replacement` gives an expression.
    pub fn replace(&self, replacement: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        replacement(self).unwrap_or_else(|| match self {
            Binary(op, operands) => {
                Self::binary(*op, operands[0].replace(replacement), operands[1].replace(replacement))
            }
            _ => self.clone(),
        })
    }

    /// The value at a point. It is `None` where [`AffineOp::apply`] is, and if the point lacks an input that occurs.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self {
            Dim(index) => dims.get(*index as usize).copied(),
            Symbol(index) => symbols.get(*index as usize).copied(),
            Constant(value) => Some(*value),
            Binary(op, operands) => {
                op.apply(operands[0].evaluate(dims, symbols)?, operands[1].evaluate(dims, symbols)?)
            }
        }
    }

    /// The same function as a sum in which each dimension, symbol and quotient occurs once.
    pub fn simplify(&self) -> Self {
        flatten::simplify(self).unwrap_or_else(|| self.clone())
    }

    /// The factor of each of `dims` dimensions and the constant term, if the expression is such a sum and no more.
    ///
    /// ```
    /// use spirula::AffineExpr::Dim;
    ///
    /// assert_eq!((Dim(0) * 2 + Dim(2) - 1).linear_form(3), Some((vec![2, 0, 1], -1)));
    /// assert_eq!((Dim(0) % 2).linear_form(1), None);
    /// ```
    pub fn linear_form(&self, dims: usize) -> Option<(Vec<i64>, i64)> {
        flatten::linear_form(self, dims)
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Constant(value)
    }
}

impl<T: Into<AffineExpr>> Add<T> for AffineExpr {
    type Output = Self;

    fn add(self, rhs: T) -> Self {
        Self::binary(AffineOp::Add, self, rhs.into())
    }
}

impl<T: Into<AffineExpr>> Sub<T> for AffineExpr {
    type Output = Self;

    fn sub(self, rhs: T) -> Self {
        Self::binary(AffineOp::Add, self, normal::negate(rhs.into()))
    }
}

/// One of the factors must be [symbolic](AffineExpr::is_symbolic), or the text of the product cannot be read back.
impl<T: Into<AffineExpr>> Mul<T> for AffineExpr {
    type Output = Self;

    fn mul(self, rhs: T) -> Self {
        Self::binary(AffineOp::Mul, self, rhs.into())
    }
}

/// `mod`, which is never negative.
impl<T: Into<AffineExpr>> Rem<T> for AffineExpr {
    type Output = Self;

    fn rem(self, rhs: T) -> Self {
        Self::binary(AffineOp::Mod, self, rhs.into())
    }
}

impl Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        normal::negate(self)
    }
}
