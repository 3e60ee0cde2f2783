//! Bounds on integer terms, which decide what a division, a clamp or a comparison simplifies to.

use spirula::Type;
use spirula_arith as arith;

use super::{Node, Term, Terms};

/// The least and the greatest value. The ends of `i64` also stand for no bound.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Range {
    pub(crate) low: i64,
    pub(crate) high: i64,
}

impl Range {
    const ANY: Self = Self { low: i64::MIN, high: i64::MAX };

    fn of(value: i64) -> Self {
        Self { low: value, high: value }
    }

    fn add(self, other: Self) -> Self {
        let low =
            if self.low == i64::MIN || other.low == i64::MIN { i64::MIN } else { self.low.saturating_add(other.low) };
        let high = if self.high == i64::MAX || other.high == i64::MAX {
            i64::MAX
        } else {
            self.high.saturating_add(other.high)
        };
        Self { low, high }
    }

    fn mul(self, other: Self) -> Self {
        // Negating the upper end, which stands for no bound, must give the lower end.
        let times = |a: i64, b: i64| a.saturating_mul(b).max(-i64::MAX);
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| times(a, b)));
        let (low, high) = corners.as_flattened().iter().fold((i64::MAX, i64::MIN), |(l, h), &c| (l.min(c), h.max(c)));
        Self { low: if low == -i64::MAX { i64::MIN } else { low }, high }
    }

    pub(crate) fn fits_32_bits(self) -> bool {
        self.low >= i32::MIN.into() && self.high <= i32::MAX.into()
    }
}

impl Terms {
    fn whole_range(&self, ty: Type) -> Range {
        match ty.int_width(&self.cx) {
            Some(1) => Range { low: 0, high: 1 },
            Some(width @ 2..64) => Range { low: -1 << (width - 1), high: (1 << (width - 1)) - 1 },
            _ => Range::ANY,
        }
    }

    pub(super) fn range_of(&self, node: &Node, ty: Type) -> Range {
        let whole = self.whole_range(ty);
        match *node {
            Node::Constant(value) => match value.as_int(&self.cx) {
                Some(value) if ty == Type::I1 => Range::of(value & 1),
                Some(value) => Range::of(value),
                None => whole,
            },
            Node::Var(var) => match self.vars[var.0 as usize].extent {
                Some(extent) => Range { low: 0, high: self.range(extent).high.clamp(1, i32::MAX.into()) - 1 },
                None => whole,
            },
            Node::Dim { .. } => Range { low: 0, high: i32::MAX.into() },
            Node::Sum(constant, ref parts) => {
                let parts = parts.iter().map(|&(part, factor)| self.range(part).mul(Range::of(factor)));
                parts.fold(Range::of(constant), Range::add)
            }
            Node::Product(ref factors) => {
                factors.iter().map(|&factor| self.range(factor)).fold(Range::of(1), Range::mul)
            }
            Node::Div(a, b) => {
                let (a, b) = (self.range(a), self.range(b));
                let high = if a.high == i64::MAX { i64::MAX } else { a.high.max(0) / b.low.max(1) };
                Range { low: a.low.max(0) / b.high.max(1), high }
            }
            Node::Rem(a, b) => Range { low: 0, high: self.range(a).high.min(self.range(b).high.max(1) - 1).max(0) },
            Node::Op { kind, ref operands, .. } if ty != Type::I1 => {
                let exact = self.range_of_op(kind, operands);
                // A result that may have wrapped can be anything.
                exact.filter(|exact| whole.low < exact.low && exact.high < whole.high).unwrap_or_else(|| {
                    let cannot_wrap = [arith::MINSI, arith::MAXSI, arith::SELECT].contains(&kind);
                    exact.filter(|_| cannot_wrap).unwrap_or(whole)
                })
            }
            _ => whole,
        }
    }

    fn range_of_op(&self, kind: spirula::OpKind, operands: &[Term]) -> Option<Range> {
        let operand = |index: usize| self.range(operands[index]);
        let is_signed = |index: usize| self.ty(operands[index]) != Type::I1;
        Some(match kind {
            arith::ADDI => operand(0).add(operand(1)),
            arith::SUBI => operand(0).add(operand(1).mul(Range::of(-1))),
            arith::MULI => operand(0).mul(operand(1)),
            arith::MINSI => {
                Range { low: operand(0).low.min(operand(1).low), high: operand(0).high.min(operand(1).high) }
            }
            arith::MAXSI => {
                Range { low: operand(0).low.max(operand(1).low), high: operand(0).high.max(operand(1).high) }
            }
            arith::SELECT => {
                Range { low: operand(1).low.min(operand(2).low), high: operand(1).high.max(operand(2).high) }
            }
            arith::DIVSI | arith::FLOORDIVSI if operand(0).low >= 0 && operand(1).low >= 0 => {
                Range { low: 0, high: operand(0).high }
            }
            arith::INDEX_CAST | arith::EXTSI | arith::TRUNCI if is_signed(0) => operand(0),
            arith::INDEX_CASTUI | arith::EXTUI if operand(0).low >= 0 => operand(0),
            _ => return None,
        })
    }

    /// Whether the index `term` is sure to be less than `limit`, also where that is a dynamic size.
    pub(crate) fn is_below(&self, term: Term, limit: Term) -> bool {
        if self.range(term).high < self.range(limit).low {
            return true;
        }
        self.as_int(limit).is_none()
            && self.greatest(term).is_some_and(|bound| self.range(self.sub(limit, bound)).low > 0)
    }

    /// A size that an index does not exceed.
    pub(crate) fn greatest(&self, term: Term) -> Option<Term> {
        let one_less = |limit: Term| self.is_size(limit).then(|| self.offset(limit, -1));
        match *self.node(term) {
            _ if self.is_size(term) => Some(term),
            Node::Var(var) => one_less(self.vars[var.0 as usize].extent?),
            Node::Rem(_, divisor) => one_less(divisor),
            Node::Div(a, divisor) if self.as_int(divisor).is_some() => {
                Some(self.div(self.max(self.greatest(a)?, self.int(0)), divisor))
            }
            Node::Sum(constant, ref parts) => parts.iter().try_fold(self.int(constant), |sum, &(part, factor)| {
                let extreme = match factor > 0 || self.is_size(part) {
                    true => self.greatest(part)?,
                    false => (self.range(part).low >= 0).then(|| self.int(0))?,
                };
                Some(self.add(sum, self.scale(extreme, factor)))
            }),
            Node::Product(ref factors) => factors.iter().try_fold(self.int(1), |product, &factor| {
                let bound = self.greatest(factor).filter(|_| self.range(factor).low >= 0)?;
                Some(self.mul(product, bound))
            }),
            _ => (self.range(term).high < i32::MAX.into()).then(|| self.int(self.range(term).high)),
        }
    }
}
