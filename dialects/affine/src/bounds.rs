//! Simplifies maps by what is known of induction variables: their range, and a number that divides them.

use spirula::AffineExpr::{self, Binary, Constant};
use spirula::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use spirula::shape::Index;
use spirula::{Body, OpKind};

use crate::scope::induction;
use crate::{Applied, Dimension, MAX, dimensions};

/// With more results than this, they are not compared in pairs.
const MAX_COMPARED: usize = 32;

/// What holds for each value of an expression.
#[derive(Clone, Copy)]
struct Known {
    least: Option<i64>,
    greatest: Option<i64>,
    /// It divides each value. Zero says that the value is zero.
    divisor: u64,
}

const NOTHING: Known = Known { least: None, greatest: None, divisor: 1 };

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Known {
    fn of_induction(dimension: &Dimension) -> Self {
        let constants = |bound: &Applied| Vec::from_iter(bound.map.results.iter().filter_map(AffineExpr::as_constant));
        let starts = dimension.lower.map.results.iter().map(AffineExpr::known_divisor);
        let last = constants(&dimension.upper).into_iter().min().and_then(|end| end.checked_sub(1));
        let last_reached = |last: i64| {
            let distance = last.checked_sub(dimension.lower.map.as_constant()?)?;
            last.checked_sub(Mod.apply(distance, dimension.step)?)
        };
        let least = constants(&dimension.lower).into_iter().max();
        let greatest = last.map(|last| last_reached(last).unwrap_or(last));
        if least.zip(greatest).is_some_and(|(least, greatest)| least > greatest) {
            return NOTHING;
        }
        Self { least, greatest, divisor: starts.fold(dimension.step.unsigned_abs(), gcd) }
    }

    /// The quotient by a positive number, if it is the same for all values.
    fn quotient(self, op: spirula::AffineOp, by: i64) -> Option<i64> {
        op.apply(self.least?, by).filter(|&first| self.greatest.and_then(|last| op.apply(last, by)) == Some(first))
    }
}

impl Applied {
    fn known(&self, body: &Body, expr: &AffineExpr) -> Known {
        let Binary(op, operands) = expr else {
            return match self.as_index(expr) {
                Some(Index::Static(number)) => {
                    Known { least: Some(number), greatest: Some(number), divisor: number.unsigned_abs() }
                }
                Some(Index::Dynamic(value)) if let Some((op, dim)) = induction(body, value) => {
                    dimensions(body, op).get(dim).map_or(NOTHING, Known::of_induction)
                }
                _ => NOTHING,
            };
        };
        let left = self.known(body, &operands[0]);
        let by = |bound: Option<i64>, number: i64| op.apply(bound?, number);
        match (op, operands[1].as_constant()) {
            (Add, _) => {
                let right = self.known(body, &operands[1]);
                let least = right.least.and_then(|number| by(left.least, number));
                let greatest = right.greatest.and_then(|number| by(left.greatest, number));
                Known { least, greatest, divisor: gcd(left.divisor, right.divisor) }
            }
            (Mul, Some(scale)) => {
                let (first, last) = if scale < 0 { (left.greatest, left.least) } else { (left.least, left.greatest) };
                let divisor = left.divisor.checked_mul(scale.unsigned_abs()).unwrap_or(1);
                Known { least: by(first, scale), greatest: by(last, scale), divisor }
            }
            (FloorDiv | CeilDiv, Some(number @ 1..)) => {
                Known { least: by(left.least, number), greatest: by(left.greatest, number), divisor: 1 }
            }
            (Mod, Some(number @ 1..)) => {
                Known { least: Some(0), greatest: Some(number - 1), divisor: gcd(left.divisor, number.unsigned_abs()) }
            }
            _ => NOTHING,
        }
    }

    /// Works out the quotients and remainders in an expression that the known ranges and divisors settle.
    pub(crate) fn within_bounds(&self, body: &Body, expr: &AffineExpr) -> AffineExpr {
        let Binary(op, operands) = expr else { return expr.clone() };
        let [lhs, rhs] = [0, 1].map(|side| self.within_bounds(body, &operands[side]));
        let settled = match (op, rhs.as_constant()) {
            (FloorDiv | CeilDiv | Mod, Some(by @ 1..)) => self.divided(body, *op, &lhs, by),
            _ => None,
        };
        settled.unwrap_or_else(|| AffineExpr::binary(*op, lhs, rhs))
    }

    fn divided(&self, body: &Body, op: spirula::AffineOp, dividend: &AffineExpr, by: i64) -> Option<AffineExpr> {
        let known = self.known(body, dividend);
        match (op, known.quotient(if op == Mod { FloorDiv } else { op }, by)) {
            (Mod, _) if known.divisor.is_multiple_of(by as u64) => return Some(Constant(0)),
            (Mod, Some(quotient)) => return Some(dividend.clone() - quotient.checked_mul(by)?),
            (_, Some(quotient)) => return Some(Constant(quotient)),
            _ => {}
        }
        let Binary(Add, terms) = dividend else { return None };
        [(0, 1), (1, 0)].into_iter().find_map(|(first, second)| {
            let (multiple, rest) = (&terms[first], &terms[second]);
            let step = gcd(self.known(body, multiple).divisor, by as u64) as i64;
            match op {
                Mod if step == by => Some(rest.clone() % by),
                // What is less than a step cannot carry a multiple of the step past a multiple of `by`.
                FloorDiv if self.known(body, rest).quotient(FloorDiv, step) == Some(0) => {
                    Some(multiple.clone().floor_div(by))
                }
                _ => None,
            }
        })
    }

    /// Whether an expression over these operands is known to be at least zero, or known not to be.
    pub fn is_non_negative(&self, body: &Body, expr: &AffineExpr) -> Option<bool> {
        match self.known(body, expr) {
            Known { least: Some(0..), .. } => Some(true),
            Known { greatest: Some(..0), .. } => Some(false),
            _ => None,
        }
    }

    /// Without the results that cannot change the greatest, if `kind` is [`MAX`], or else the least.
    pub fn without_needless_results(&self, body: &Body, kind: OpKind) -> Self {
        if self.map.results.len() > MAX_COMPARED {
            return self.clone();
        }
        let covers = |winner: &AffineExpr, loser: &AffineExpr| {
            let (greater, lesser) = if kind == MAX { (winner, loser) } else { (loser, winner) };
            winner == loser || self.is_non_negative(body, &(greater.clone() - lesser.clone()).simplify()) == Some(true)
        };
        let mut kept: Vec<AffineExpr> = Vec::new();
        for result in &self.map.results {
            if !kept.iter().any(|earlier| covers(earlier, result)) {
                kept.retain(|earlier| !covers(result, earlier));
                kept.push(result.clone());
            }
        }
        self.with_results(kept)
    }
}
