//! Builds affine expressions in the normal form that MLIR gives them as it reads, and so prints them in.

use crate::AffineExpr::{self, Binary, Constant, Dim, Symbol};
use crate::AffineOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};

/// Whether no dimension occurs in `expr`.
pub(crate) fn is_symbolic(expr: &AffineExpr) -> bool {
    match expr {
        Dim(_) => false,
        Symbol(_) | Constant(_) => true,
        Binary(_, operands) => operands.iter().rev().all(is_symbolic),
    }
}

pub(crate) fn negate(expr: AffineExpr) -> AffineExpr {
    binary(Mul, expr, Constant(-1))
}

/// `lhs op rhs`, simplified.
pub(crate) fn binary(op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
    let simpler = match op {
        Add => sum(&lhs, &rhs),
        Mul => product(&lhs, &rhs),
        Mod => remainder(&lhs, &rhs),
        FloorDiv | CeilDiv => quotient(op, &lhs, &rhs),
    };
    let is_out_of_order = matches!(op, Add | Mul)
        && match (&lhs, &rhs) {
            (Dim(left), Dim(right)) | (Symbol(left), Symbol(right)) => left > right,
            _ => false,
        };
    simpler.unwrap_or_else(|| Binary(op, Box::new(if is_out_of_order { [rhs, lhs] } else { [lhs, rhs] })))
}

fn build(op: AffineOp, lhs: &AffineExpr, rhs: &AffineExpr) -> AffineExpr {
    binary(op, lhs.clone(), rhs.clone())
}

fn with_constant(op: AffineOp, lhs: &AffineExpr, rhs: i64) -> AffineExpr {
    binary(op, lhs.clone(), Constant(rhs))
}

/// The operands of `expr`, if its operator is `op`.
pub(crate) fn operands(expr: &AffineExpr, op: AffineOp) -> Option<(&AffineExpr, &AffineExpr)> {
    match expr {
        Binary(own, operands) if *own == op => Some((&operands[0], &operands[1])),
        _ => None,
    }
}

/// `x` and `c`, if `expr` is `x op c` for a constant `c`.
pub(crate) fn by_constant(expr: &AffineExpr, op: AffineOp) -> Option<(&AffineExpr, i64)> {
    if let (lhs, &Constant(rhs)) = operands(expr, op)? { Some((lhs, rhs)) } else { None }
}

pub(super) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// The greatest number that is known to divide `expr`.
pub(super) fn divisor(expr: &AffineExpr) -> u64 {
    match expr {
        Dim(_) | Symbol(_) => 1,
        Constant(value) => value.unsigned_abs(),
        Binary(op, operands) => match (op, divisor(&operands[0]), &operands[1]) {
            (Mul, left, rhs) => left.checked_mul(divisor(rhs)).unwrap_or(left),
            (Add | Mod, left, rhs) => gcd(left, divisor(rhs)),
            (_, left, &Constant(by)) if by != 0 && left % by.unsigned_abs() == 0 => left / by.unsigned_abs(),
            _ => 1,
        },
    }
}

fn is_multiple(expr: &AffineExpr, of: i64) -> bool {
    divisor(expr).is_multiple_of(of.unsigned_abs())
}

fn sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs, rhs) {
        (Constant(left), Constant(right)) => return left.checked_add(*right).map(Constant),
        (_, Constant(0)) => return Some(lhs.clone()),
        (Constant(_), _) => return Some(build(Add, rhs, lhs)),
        _ if is_symbolic(lhs) && !is_symbolic(rhs) => return Some(build(Add, rhs, lhs)),
        _ => {}
    }
    let offset = by_constant(lhs, Add);
    if let (Some((base, left)), Constant(right)) = (offset, rhs) {
        return Some(with_constant(Add, base, left.checked_add(*right)?));
    }
    let [(first, left), (second, right)] = [lhs, rhs].map(|term| by_constant(term, Mul).unwrap_or((term, 1)));
    if first == second {
        return Some(with_constant(Mul, first, left.checked_add(right)?));
    }
    if let Some((base, offset)) = offset {
        return Some(binary(Add, build(Add, base, rhs), Constant(offset)));
    }
    // `x - (x floordiv q) * q` is `x mod q`, whether `q` is a symbol or a constant.
    let (factor, scale) = operands(rhs, Mul)?;
    if let (Some((quotient, by)), Constant(-1)) = (operands(factor, Mul), scale)
        && operands(quotient, FloorDiv)? == (lhs, by)
    {
        return Some(build(Mod, lhs, by));
    }
    let (dividend, by) = operands(factor, FloorDiv)?;
    if matches!((by, scale), (&Constant(by @ 1..), &Constant(scale)) if scale == -by) && dividend == lhs {
        return Some(build(Mod, lhs, by));
    }
    let (rest, last) = operands(lhs, Add)?;
    Some(binary(Add, rest.clone(), sum(last, rhs)?))
}

fn product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs, rhs, by_constant(lhs, Mul)) {
        (Constant(left), Constant(right), _) => left.checked_mul(*right).map(Constant),
        (Constant(_), ..) => Some(build(Mul, rhs, lhs)),
        _ if !is_symbolic(rhs) => is_symbolic(lhs).then(|| build(Mul, rhs, lhs)),
        (_, Constant(1), _) => Some(lhs.clone()),
        (_, Constant(0), _) => Some(Constant(0)),
        (_, Constant(right), Some((base, left))) => Some(with_constant(Mul, base, left.checked_mul(*right)?)),
        (_, _, Some((base, scale))) => Some(binary(Mul, build(Mul, base, rhs), Constant(scale))),
        _ => None,
    }
}

fn quotient(op: AffineOp, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let &Constant(by @ (..=-1 | 1..)) = rhs else { return None };
    if let &Constant(value) = lhs {
        return op.apply(value, by).map(Constant);
    }
    if by == 1 {
        return Some(lhs.clone());
    }
    if let Some((base, scale)) = by_constant(lhs, Mul) {
        return (scale.checked_rem(by)? == 0).then(|| with_constant(Mul, base, scale / by));
    }
    let (left, right) = operands(lhs, Add).filter(|_| op == FloorDiv)?;
    (is_multiple(left, by) || is_multiple(right, by)).then(|| binary(Add, build(op, left, rhs), build(op, right, rhs)))
}

fn remainder(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let &Constant(by @ 1..) = rhs else { return None };
    if let Constant(value) = lhs {
        return Some(Constant(value.rem_euclid(by)));
    }
    if is_multiple(lhs, by) {
        return Some(Constant(0));
    }
    let rest = match (operands(lhs, Add), by_constant(lhs, Mod)) {
        (Some((left, right)), _) if is_multiple(left, by) => right,
        (Some((left, right)), _) if is_multiple(right, by) => left,
        (_, Some((base, inner @ 1..))) if inner % by == 0 => base,
        _ => return None,
    };
    Some(build(Mod, rest, rhs))
}
