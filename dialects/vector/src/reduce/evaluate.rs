//! What reductions, contractions, outer products and scans compute.
//!
//! MLIR leaves the order of the terms open. Here the accumulator comes first and the others follow in order, and each
//! step is rounded, as in the loops that such an op stands for.

use spirula::eval::{Datum, Inputs, Stop};
use spirula::num::{Rounding, Sign};
use spirula::{Attr, OpKind, Type};

use super::{CombiningKind, OUTER_PRODUCT, Reduction, scan};
use crate::shape::{Shape, check_count, check_lanes};

/// Computes with lanes of the type of an op's result, by the ops of `arith`.
struct Arithmetic<'a> {
    inputs: &'a Inputs<'a>,
    element: Type,
    /// The op's fast-math flags, as the dictionary of an op on floats.
    flags: Attr,
}

impl<'a> Arithmetic<'a> {
    fn new(inputs: &'a Inputs<'a>) -> Self {
        let cx = inputs.cx();
        let flags = Attr::EMPTY_DICT.with(cx, "fastmath", inputs.flag("fastmath"));
        Self { inputs, element: inputs.result_type(0).element(cx), flags }
    }

    fn combine(&self, kind: CombiningKind, a: &Datum, b: &Datum) -> Result<Datum, Stop> {
        let cx = self.inputs.cx();
        let op = kind.op(cx, self.element).ok_or(Stop::Unknown)?;
        let (types, operands) = ([self.element; 2], [a.clone(), b.clone()]);
        Inputs::new(cx, op, self.flags, &types, &types[..1], &operands).evaluate()?.pop().ok_or(Stop::Unknown)
    }

    /// A factor, converted to the type of the result.
    fn promote(&self, lane: &Datum) -> Result<Datum, Stop> {
        if self.inputs.operand_types()[0].element(self.inputs.cx()) == self.element {
            return Ok(lane.clone());
        }
        Ok(match lane {
            Datum::Int(int) => int.resize(self.inputs.result_width()?, Sign::Signed).into(),
            Datum::Float(float) => {
                float.convert(self.inputs.result_float_kind()?, Rounding::NearestEven).ok_or(Stop::Unknown)?.into()
            }
            other => other.clone(),
        })
    }

    fn neutral(&self, kind: CombiningKind) -> Result<Datum, Stop> {
        let zero = Datum::zero(self.inputs.cx(), self.element).ok_or(Stop::Unknown)?;
        let zero = self.inputs.result_width().map_or(zero.clone(), |width| zero.resize_ints(width));
        kind.neutral(&zero).ok_or(Stop::Unknown)
    }
}

/// The result of a [`Reduction`], without the terms that `mask` turns off.
pub(crate) fn reduced(op: OpKind, inputs: &Inputs, mask: Option<&Datum>) -> Result<Vec<Datum>, Stop> {
    let reduction = Reduction::from_inputs(op, inputs).ok_or(Stop::Unknown)?;
    check_lanes(inputs)?;
    check_count(inputs, reduction.term_count())?;
    let (arithmetic, kind, operands) = (Arithmetic::new(inputs), reduction.kind(), inputs.operands());
    let acc = operands.get(reduction.factor_count());
    let count = Shape::or_scalar(inputs.cx(), inputs.result_type(0)).lanes() as usize;
    let mut sums: Vec<Option<Datum>> = (0..count).map(|lane| acc.map(|acc| acc.lane(lane).clone())).collect();
    // An outer product without an accumulator has nothing else to give, so its mask does not matter.
    let mask = mask.filter(|_| op != OUTER_PRODUCT || acc.is_some());
    if mask.is_some() && acc.is_none() {
        sums.fill(Some(arithmetic.neutral(kind)?));
    }
    let is_fused = op == OUTER_PRODUCT && kind == CombiningKind::Add;
    for (step, term) in reduction.terms().into_iter().enumerate() {
        let sum = &mut sums[term.result];
        match mask.map_or(Some(true), |mask| mask.lane(step).as_bool()) {
            Some(true) => {}
            Some(false) => continue,
            None => *sum = Some(Datum::Poison),
        }
        let lhs = arithmetic.promote(operands[0].lane(term.lhs))?;
        let rhs = term.rhs.map(|lane| arithmetic.promote(operands[1].lane(lane))).transpose()?;
        if is_fused && let (Datum::Float(a), Some(Datum::Float(b)), Some(Datum::Float(c))) = (&lhs, &rhs, &*sum) {
            *sum = Some(a.mul_add(*b, *c, Rounding::NearestEven).ok_or(Stop::Unknown)?.into());
            continue;
        }
        let value = match rhs {
            Some(rhs) => arithmetic.combine(CombiningKind::Mul, &lhs, &rhs)?,
            None => lhs,
        };
        *sum = Some(match sum {
            Some(sum) => arithmetic.combine(kind, sum, &value)?,
            None => value,
        });
    }
    Ok(vec![Datum::list(sums.into_iter().map(Datum::from).collect())])
}

pub(super) fn scanned(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    check_lanes(inputs)?;
    let (cx, arithmetic) = (inputs.cx(), Arithmetic::new(inputs));
    let shape = |operand: usize| Shape::or_scalar(cx, inputs.operand_types()[operand]);
    let lanes =
        |operand: usize| inputs.operands()[operand].lanes(shape(operand).lanes() as usize).cloned().collect::<Vec<_>>();
    let kind = CombiningKind::from_attr(cx, inputs.attr("kind"));
    let axis = inputs.attr("reduction_dim").and_then(|axis| axis.as_int(cx)).ok_or(Stop::Unknown)?;
    let initial = (inputs.attr("inclusive") != Some(Attr::TRUE)).then(|| lanes(1));
    let results =
        scan(shape(0).sizes, axis as usize, &lanes(0), initial.as_deref(), |a, b| arithmetic.combine(kind, a, b))?;
    Ok(results.map(Datum::list).into())
}
