//! Arithmetic on `index` terms. They are kept as polynomials, so that the indices of reshapes cancel.

use smallvec::SmallVec;
use spirula::Type;
use spirula_arith::{self as arith, Predicate};

use super::{Node, Operands, Term, Terms};

type Parts = SmallVec<[(Term, i64); 3]>;

/// Multiplying out more parts than this could take exponential time, so such a product stays an op.
const MAX_PARTS: usize = 64;

impl Terms {
    pub(crate) fn int(&self, value: i64) -> Term {
        self.make(Node::Sum(value, Parts::new()))
    }

    /// The value of a constant integer of any type.
    pub(crate) fn as_int(&self, term: Term) -> Option<i64> {
        let range = self.range(term);
        (range.low == range.high).then_some(range.low)
    }

    /// An index as a constant and multiples of terms that are no sums.
    pub(crate) fn parts(&self, term: Term) -> (i64, Parts) {
        match self.node(term) {
            Node::Sum(constant, parts) => (*constant, parts.clone()),
            _ => (0, Parts::from_slice(&[(term, 1)])),
        }
    }

    /// A constant plus multiples of any indices.
    pub(crate) fn sum(&self, mut constant: i64, multiples: impl IntoIterator<Item = (Term, i64)>) -> Term {
        let mut parts = Parts::new();
        for (term, factor) in multiples {
            let (inner_constant, inner) = self.parts(term);
            constant = constant.wrapping_add(inner_constant.wrapping_mul(factor));
            parts.extend(inner.into_iter().map(|(part, inner)| (part, inner.wrapping_mul(factor))));
        }
        parts.sort_unstable();
        parts.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            earlier.1 = earlier.1.wrapping_add(if is_same { later.1 } else { 0 });
            is_same
        });
        parts.retain(|&mut (_, factor)| factor != 0);
        match parts[..] {
            [(only, 1)] if constant == 0 => only,
            _ => self.make(Node::Sum(constant, parts)),
        }
    }

    pub(crate) fn add(&self, a: Term, b: Term) -> Term {
        self.sum(0, [(a, 1), (b, 1)])
    }

    pub(crate) fn sub(&self, a: Term, b: Term) -> Term {
        self.sum(0, [(a, 1), (b, -1)])
    }

    pub(crate) fn offset(&self, a: Term, by: i64) -> Term {
        self.sum(by, [(a, 1)])
    }

    pub(crate) fn scale(&self, a: Term, by: i64) -> Term {
        self.sum(0, [(a, by)])
    }

    fn factors(&self, part: Term) -> Operands {
        match self.node(part) {
            Node::Product(factors) => factors.clone(),
            _ => Operands::from_slice(&[part]),
        }
    }

    fn monomial(&self, mut factors: Operands) -> Term {
        factors.sort_unstable();
        match factors[..] {
            [] => self.int(1),
            [only] => only,
            _ => self.make(Node::Product(factors)),
        }
    }

    pub(crate) fn mul(&self, a: Term, b: Term) -> Term {
        let ((a_constant, a_parts), (b_constant, b_parts)) = (self.parts(a), self.parts(b));
        let degree = |parts: &Parts| parts.iter().map(|&(part, _)| self.factors(part).len()).max().unwrap_or(0);
        if a_parts.len() * b_parts.len() > MAX_PARTS || degree(&a_parts) * degree(&b_parts) > MAX_PARTS {
            return self.plain(arith::MULI, Type::INDEX, &[a, b]);
        }
        let mut multiples = vec![(b, a_constant)];
        for &(left, left_factor) in &a_parts {
            multiples.push((left, left_factor.wrapping_mul(b_constant)));
            for &(right, right_factor) in &b_parts {
                let factors = self.factors(left).into_iter().chain(self.factors(right)).collect();
                multiples.push((self.monomial(factors), left_factor.wrapping_mul(right_factor)));
            }
        }
        self.sum(0, multiples)
    }

    pub(crate) fn product(&self, factors: impl IntoIterator<Item = Term>) -> Term {
        factors.into_iter().fold(self.int(1), |product, factor| self.mul(product, factor))
    }

    /// `q` and `r` such that `a = q * divisor + r`, where `q` takes each part that is a multiple, and `r >= 0`.
    fn split_multiples(&self, a: Term, divisor: Term) -> Option<(Term, Term)> {
        let (by_factors, by) = match self.parts(divisor) {
            (by @ 1.., parts) if parts.is_empty() => (Operands::new(), by),
            (0, parts) if parts.len() == 1 && parts[0].1 > 0 => (self.factors(parts[0].0), parts[0].1),
            _ => return None,
        };
        let without_divisor = |part: Term| {
            let mut factors = self.factors(part);
            for factor in &by_factors {
                factors.remove(factors.iter().position(|own| own == factor)?);
            }
            Some(self.monomial(factors))
        };
        let (constant, parts) = self.parts(a);
        let multiples = parts.iter().filter(|&&(_, factor)| factor % by == 0);
        let multiples = multiples.filter_map(|&(part, factor)| Some((without_divisor(part)?, factor / by)));
        let quotient = self.sum(if by_factors.is_empty() { constant.div_euclid(by) } else { 0 }, multiples);
        let rest = self.sub(a, self.mul(quotient, divisor));
        (self.range(rest).low >= 0).then_some((quotient, rest))
    }

    /// `g`, `high` and `low` such that `a = g * high + low` with `0 <= low < g`, for some `g > 1` that divides `by`.
    fn split_digit(&self, a: Term, by: i64) -> Option<(i64, Term, Term)> {
        let mut bases = Vec::from_iter(self.parts(a).1.iter().map(|&(_, factor)| factor));
        bases.retain(|&base| 1 < base && base < by && by % base == 0);
        bases.sort_unstable();
        bases.into_iter().rev().find_map(|base| {
            let (high, low) = self.split_multiples(a, self.int(base))?;
            (self.range(low).high < base).then_some((base, high, low))
        })
    }

    /// The quotient and the remainder of indices that are not negative.
    pub(crate) fn div_rem(&self, a: Term, divisor: Term) -> (Term, Term) {
        let (whole, rest) = self.split_multiples(a, divisor).unwrap_or((self.int(0), a));
        if self.is_below(rest, divisor) {
            return (whole, rest);
        }
        let (quotient, remainder) = self.divide_rest(rest, divisor);
        (self.add(whole, quotient), remainder)
    }

    fn divide_rest(&self, a: Term, divisor: Term) -> (Term, Term) {
        let plain = || (self.make(Node::Div(a, divisor)), self.make(Node::Rem(a, divisor)));
        let Some(by @ 1..) = self.as_int(divisor) else { return plain() };
        if let Some((base, high, low)) = self.split_digit(a, by) {
            let (quotient, remainder) = self.div_rem(high, self.int(by / base));
            return (quotient, self.sum(0, [(remainder, base), (low, 1)]));
        }
        match *self.node(a) {
            Node::Div(inner, first) if self.as_int(first).is_some_and(|first| first.checked_mul(by).is_some()) => {
                (self.div(inner, self.scale(first, by)), plain().1)
            }
            Node::Rem(inner, first) if self.as_int(first).is_some_and(|first| first % by == 0) => {
                let (quotient, remainder) = self.div_rem(inner, divisor);
                (self.div_rem(quotient, self.div(first, divisor)).1, remainder)
            }
            _ => plain(),
        }
    }

    pub(crate) fn div(&self, a: Term, divisor: Term) -> Term {
        self.div_rem(a, divisor).0
    }

    pub(crate) fn div_ceil(&self, a: Term, by: i64) -> Term {
        self.div(self.offset(a, by - 1), self.int(by))
    }

    pub(crate) fn min(&self, a: Term, b: Term) -> Term {
        self.apply(arith::MINSI, &[a, b])
    }

    pub(crate) fn max(&self, a: Term, b: Term) -> Term {
        self.apply(arith::MAXSI, &[a, b])
    }

    pub(crate) fn less(&self, a: Term, b: Term) -> Term {
        self.compare(Predicate::Slt, a, b)
    }

    pub(crate) fn at_most(&self, a: Term, b: Term) -> Term {
        self.compare(Predicate::Sle, a, b)
    }

    pub(crate) fn equal(&self, a: Term, b: Term) -> Term {
        self.compare(Predicate::Eq, a, b)
    }

    /// Whether `0 <= index < size`.
    pub(crate) fn is_within(&self, index: Term, size: Term) -> Term {
        self.and(self.at_most(self.int(0), index), self.less(index, size))
    }

    /// The nearest index from 0 to below `size`, or 0 if there is none.
    pub(crate) fn clamp(&self, index: Term, size: Term) -> Term {
        let (zero, last) = (self.int(0), self.offset(size, -1));
        let is_clamped = matches!(self.as_op(index, arith::MAXSI), Some(&[inner, floor])
            if floor == zero && self.as_op(inner, arith::MINSI).is_some_and(|operands| operands[1] == last));
        if is_clamped { index } else { self.max(self.min(index, last), zero) }
    }

    /// The position of an element in row-major order.
    pub(crate) fn linearize(&self, indices: &[Term], shape: &[Term]) -> Term {
        let step = |position, (&index, &size): (&Term, &Term)| self.add(self.mul(position, size), index);
        let position = indices.iter().zip(shape).fold(self.int(0), step);
        // Digits of one number add up to it again once their remainders are written out.
        let written_out = self.without_remainders(position);
        if self.parts(written_out).1.len() < self.parts(position).1.len() { written_out } else { position }
    }

    /// The same index, with each remainder among its parts written as `a - a / b * b`.
    pub(crate) fn without_remainders(&self, index: Term) -> Term {
        let written_out = |factor: Term| match *self.node(factor) {
            Node::Rem(a, divisor) => self.sub(a, self.mul(self.div(a, divisor), divisor)),
            _ => factor,
        };
        let (constant, parts) = self.parts(index);
        let part =
            |&(part, factor): &(Term, i64)| (self.product(self.factors(part).into_iter().map(written_out)), factor);
        self.sum(constant, parts.iter().map(part))
    }

    /// The indices of the element at a position in row-major order.
    pub(crate) fn delinearize(&self, mut position: Term, shape: &[Term]) -> Vec<Term> {
        let mut indices = vec![self.int(0); shape.len()];
        let Some(first) = shape.iter().position(|&size| self.as_int(size) != Some(1)) else { return indices };
        for axis in (first + 1..shape.len()).rev() {
            (position, indices[axis]) = self.div_rem(position, shape[axis]);
        }
        indices[first] = position;
        indices
    }
}
