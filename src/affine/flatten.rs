//! Simplifies an affine expression by way of its flat form: a sum of multiples of dimensions, symbols and locals.
//!
//! A local stands for what is not linear: a quotient, or a product or remainder by a symbol. `x mod c` is
//! `x - (x floordiv c) * c`, so that it cancels against quotients. Each step gives `None` if a factor overflows.

use std::collections::BTreeMap;

use super::AffineExpr::{self, Binary, Constant, Dim, Symbol};
use super::AffineOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::normal::{gcd, operands};

/// What a factor multiplies, in the order of the simplified sum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Dim(u32),
    Symbol(u32),
    Local(usize),
    One,
}

/// The factor of each term. None is zero.
type Sum = BTreeMap<Term, i64>;

#[derive(Default)]
struct Flattener {
    locals: Vec<AffineExpr>,
}

pub(super) fn simplify(expr: &AffineExpr) -> Option<AffineExpr> {
    if !matches!(expr, Binary(..)) {
        return None;
    }
    let mut flattener = Flattener::default();
    let sum = flattener.flatten(expr)?;
    let in_order = flattener.rebuild(&sum);
    if in_order == *expr || expr.is_pure_affine() {
        return Some(in_order);
    }
    let mut terms: Vec<_> = sum.iter().map(|(&term, &factor)| (flattener.expr(term), factor)).collect();
    terms.sort_by_key(|(term, _)| semi_affine_order(term));
    Some(terms.into_iter().fold(Constant(0), |total, (term, factor)| total + term * factor))
}

/// Sorts the terms of a semi-affine sum as MLIR does: `d0 + d0 * s0 + s0 + d1 + ...`, and the others after those.
fn semi_affine_order(term: &AffineExpr) -> (u32, u32) {
    const LAST: u32 = u32::MAX;
    match term {
        Dim(index) => (*index, 0),
        Symbol(index) => (*index, LAST),
        Binary(_, sides) => match **sides {
            [Dim(index), Constant(_)] => (index, 0),
            [Symbol(index), Constant(_)] => (index, LAST),
            [Dim(left) | Symbol(left), Symbol(right)] => (left, right.saturating_add(1)),
            _ => (LAST, LAST),
        },
        Constant(_) => (LAST, LAST),
    }
}

pub(super) fn linear_form(expr: &AffineExpr, dims: usize) -> Option<(Vec<i64>, i64)> {
    let (mut factors, mut constant) = (vec![0; dims], 0);
    for (term, factor) in Flattener::default().flatten(expr)? {
        match term {
            Term::Dim(index) => *factors.get_mut(index as usize)? = factor,
            Term::One => constant = factor,
            Term::Symbol(_) | Term::Local(_) => return None,
        }
    }
    Some((factors, constant))
}

impl Flattener {
    fn flatten(&mut self, expr: &AffineExpr) -> Option<Sum> {
        let (op, [lhs, rhs]) = match expr {
            Dim(index) => return Some(Sum::from([(Term::Dim(*index), 1)])),
            Symbol(index) => return Some(Sum::from([(Term::Symbol(*index), 1)])),
            Constant(value) => return add(Sum::new(), &Sum::from([(Term::One, 1)]), *value),
            Binary(op, sides) => (*op, &**sides),
        };
        let (left, right) = (self.flatten(lhs)?, self.flatten(rhs)?);
        match (op, as_constant(&left), as_constant(&right)) {
            (Add, ..) => add(left, &right, 1),
            (Mul, _, Some(scale)) => add(Sum::new(), &left, scale),
            (Mul, Some(scale), _) => add(Sum::new(), &right, scale),
            (_, _, Some(..=0)) => None,
            (Mod, _, Some(by)) => {
                let quotient = self.divide(FloorDiv, left.clone(), by)?;
                add(left, &quotient, -by)
            }
            (FloorDiv | CeilDiv, _, Some(by)) => self.divide(op, left, by),
            (Mod, _, None) if self.is_multiple_but_for_remainders(&left, &self.rebuild(&right))? => Some(Sum::new()),
            (_, _, None) => self.by_symbolic(op, self.rebuild(&left), self.rebuild(&right)),
        }
    }

    /// The quotient by a positive constant, after common factors are cancelled.
    fn divide(&mut self, op: AffineOp, mut dividend: Sum, by: i64) -> Option<Sum> {
        if let Some(value) = as_constant(&dividend) {
            return self.flatten(&Constant(op.apply(value, by)?));
        }
        let common = dividend.values().fold(by as u64, |common, factor| gcd(common, factor.unsigned_abs())) as i64;
        dividend.values_mut().for_each(|factor| *factor /= common);
        if by == common {
            return Some(dividend);
        }
        Some(self.local(AffineExpr::binary(op, self.rebuild(&dividend), Constant(by / common))))
    }

    /// Whether `by` divides a sum, given that a term `x mod by` differs from `x` by a multiple of it.
    fn is_multiple_but_for_remainders(&mut self, sum: &Sum, by: &AffineExpr) -> Option<bool> {
        let mut whole = Sum::new();
        for (&term, &factor) in sum {
            let own = match self.expr(term) {
                Binary(Mod, sides) if sides[1] == *by => self.flatten(&sides[0])?,
                _ => Sum::from([(term, 1)]),
            };
            whole = add(whole, &own, factor)?;
        }
        Some(exact_quotient(&self.rebuild(&whole), by).is_some())
    }

    fn by_symbolic(&mut self, op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> Option<Sum> {
        let is_division = matches!(op, FloorDiv | CeilDiv);
        // Two divisions that round the same way may be done in either order.
        let before_inner_division = || {
            let (dividend, inner) = operands(&lhs, op)?;
            Some(AffineExpr::binary(op, exact_quotient(dividend, &rhs)?, inner.clone()))
        };
        match is_division.then(|| exact_quotient(&lhs, &rhs).or_else(before_inner_division)).flatten() {
            Some(quotient) => self.flatten(&quotient),
            None => Some(self.local(AffineExpr::binary(op, lhs, rhs))),
        }
    }

    fn local(&mut self, expr: AffineExpr) -> Sum {
        let known = self.locals.iter().position(|local| *local == expr);
        let index = known.unwrap_or(self.locals.len());
        if known.is_none() {
            self.locals.push(expr);
        }
        Sum::from([(Term::Local(index), 1)])
    }

    fn expr(&self, term: Term) -> AffineExpr {
        match term {
            Term::Dim(index) => Dim(index),
            Term::Symbol(index) => Symbol(index),
            Term::Local(index) => self.locals[index].clone(),
            Term::One => Constant(1),
        }
    }

    fn rebuild(&self, sum: &Sum) -> AffineExpr {
        sum.iter().fold(Constant(0), |total, (&term, &factor)| total + self.expr(term) * factor)
    }
}

fn as_constant(sum: &Sum) -> Option<i64> {
    sum.keys().all(|&term| term == Term::One).then(|| sum.get(&Term::One).copied().unwrap_or(0))
}

/// `total + other * scale`
fn add(mut total: Sum, other: &Sum, scale: i64) -> Option<Sum> {
    for (&term, factor) in other {
        let old = total.remove(&term).unwrap_or(0);
        let new = old.checked_add(factor.checked_mul(scale)?)?;
        if new != 0 {
            total.insert(term, new);
        }
    }
    Some(total)
}

/// `dividend / by`, if `by` is plainly a factor of each of its terms.
fn exact_quotient(dividend: &AffineExpr, by: &AffineExpr) -> Option<AffineExpr> {
    match dividend {
        _ if dividend == by => Some(Constant(1)),
        Constant(0) => Some(Constant(0)),
        Binary(Add, terms) => Some(exact_quotient(&terms[0], by)? + exact_quotient(&terms[1], by)?),
        Binary(Mod, sides) => Some(exact_quotient(&sides[0], by)? % exact_quotient(&sides[1], by)?),
        Binary(Mul, factors) => match exact_quotient(&factors[0], by) {
            Some(left) => Some(left * factors[1].clone()),
            None => Some(factors[0].clone() * exact_quotient(&factors[1], by)?),
        },
        _ => None,
    }
}
