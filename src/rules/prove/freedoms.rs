//! The other results that fast-math flags let an op give.

use super::lanes::{Lanes, Scalar};
use super::meaning::Run;
use crate::eval::{Datum, FloatRole};
use crate::num::symbolic::Formula;
use crate::num::{Float, Rounding};
use crate::rules::fast_math::{FastMath, contracted, role};
use crate::{Body, OpId, Value};

/// Another result that a fast-math flag lets an op give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Freedom {
    /// `nsz`: a zero of the other sign.
    OtherZero,
    /// `arcp`: the product with the reciprocal.
    Reciprocal,
    /// `contract`: the result without the rounding of the operand with this index.
    Contracted(usize),
}

/// The freedoms that one side takes.
#[derive(Clone, Copy)]
pub(super) enum Freedoms<'a> {
    /// Just these. The matched ops may have given any of their results, so each set of freedoms gets a run.
    These(&'a [(OpId, Freedom)]),
    /// The sign of each zero that `nsz` leaves open is the solver's to choose, since a replacement must be right for both.
    AnyZeros,
}

pub(super) fn freedoms_of(body: &Body, op: OpId) -> Vec<Freedom> {
    let flags = FastMath::of(body, op);
    let mut freedoms = Vec::new();
    if flags.contains(FastMath::ARCP) && role(body, op) == Some(FloatRole::Divide) {
        freedoms.push(Freedom::Reciprocal);
    }
    if flags.contains(FastMath::CONTRACT) {
        let operands = 0..body.operands(op).len();
        freedoms.extend(operands.filter(|&index| contracted(body, op, index).is_some()).map(Freedom::Contracted));
    }
    if flags.contains(FastMath::NSZ) {
        freedoms.push(Freedom::OtherZero);
    }
    freedoms
}

impl Run<'_> {
    /// The result of `op` if it takes a freedom, given the result that it has otherwise.
    pub(super) fn vary(&self, op: OpId, freedom: Freedom, result: &Lanes) -> Lanes {
        const NEAREST: Rounding = Rounding::NearestEven;
        let body = self.body;
        let operands = body.operands(op);
        let index = match freedom {
            Freedom::OtherZero => return flip_zeros(result, || Formula::truth(true)),
            Freedom::Reciprocal => {
                let one = |like: Float| Float::from_f64(like.kind(), 1.0);
                return self.recompute(result, operands, |_, x| x[0].mul(one(x[1]).div(x[1], NEAREST)?, NEAREST));
            }
            Freedom::Contracted(index) => index,
        };
        let inner = contracted(body, op, index).map_or(&[][..], |producer| body.operands(producer));
        if role(body, op) == Some(FloatRole::Convert) {
            // Any other rounding mode is in an attribute, so only a conversion that has just its flags is sure to be plain.
            let is_plain = body.attrs(op).entries(body.cx()).len() == 1;
            return self.recompute(result, inner, |plain, x| x[0].convert(plain.kind(), NEAREST).filter(|_| is_plain));
        }
        let subtracts = role(body, op) == Some(FloatRole::Subtract);
        self.recompute(result, &[inner, &[operands[1 - index]]].concat(), |_, x| match (subtracts, index) {
            (false, _) => x[0].mul_add(x[1], x[2], NEAREST),
            (true, 0) => x[0].mul_add(x[1], x[2].negate()?, NEAREST),
            (true, _) => x[0].negate()?.mul_add(x[1], x[2], NEAREST),
        })
    }

    /// `result` with each float replaced by what `compute` makes of it and of that lane of `values`, if anything.
    fn recompute(&self, result: &Lanes, values: &[Value], compute: impl Fn(Float, &[Float]) -> Option<Float>) -> Lanes {
        let all = Vec::from_iter([result].into_iter().chain(values.iter().map(|&value| self.value(value))));
        Lanes::zip(&all, &mut |scalars| {
            let floats: Option<Vec<Float>> = scalars.iter().map(|scalar| scalar.number.as_float()).collect();
            match floats.and_then(|floats| compute(floats[0], &floats[1..])) {
                Some(float) => Scalar { poison: scalars[0].poison, number: float.into() },
                None => scalars[0].clone(),
            }
        })
    }
}

/// `value` with the sign of each zero flipped where a condition from `flips` holds.
pub(super) fn flip_zeros(value: &Lanes, flips: impl Fn() -> Formula) -> Lanes {
    Lanes::zip(&[value], &mut |scalars| {
        let mut scalar = scalars[0].clone();
        if let Datum::Float(float) = scalar.number
            && let Some(negated) = float.negate()
        {
            let is_flipped = float.satisfies("fp.isZero") & flips();
            scalar.number =
                Float::from_formula(float.kind(), is_flipped.select(negated.formula(), float.formula())).into();
        }
        scalar
    })
}
