//! Writes out reductions, contractions, outer products and scans as `arith` ops on lanes.

use std::convert::Infallible;

use spirula::eval::Datum;
use spirula::{Attr, Match, NewOp, OpId, OpKind, Refusal, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_spirv::build::convert;
use spirula_vector::{self as vector, CombiningKind, Reduction};

use super::dot_products::DotProducts;
use super::{check_types, constant};
use crate::build::Build;
use crate::features::Features;

/// The most terms that one op may combine, since each becomes an instruction.
const MAX_TERMS: i64 = 1 << 16;

/// Builds the arithmetic on the lanes of an op's result.
struct Arithmetic {
    element: Type,
    combine: OpKind,
    multiply: OpKind,
    flags: Option<Attr>,
}

impl Arithmetic {
    fn of(rw: &Rewriter, op: OpId) -> Result<Self, Refusal> {
        let (cx, element) = (rw.cx(), rw.ty(rw.result(op, 0)).element(rw.cx()));
        let is_float = |ty: Type| ty.float_kind(cx).is_some();
        let ops = CombiningKind::of(rw, op).op(cx, element).zip(CombiningKind::Mul.op(cx, element));
        let ops = ops.filter(|_| is_float(rw.ty(rw.operand(op, 0)).element(cx)) == is_float(element));
        let (combine, multiply) = ops.ok_or("its kind and the types of its lanes do not go together")?;
        Ok(Self { element, combine, multiply, flags: rw.attr(op, "fastmath").filter(|_| is_float(element)) })
    }

    fn apply(&self, rw: &mut Rewriter, kind: OpKind, a: Value, b: Value) -> Value {
        rw.value(NewOp::new(kind).operands(&[a, b]).attr("fastmath", self.flags).result(self.element))
    }

    /// The sum so far, if there is one, combined with one lane or with the product of two.
    fn step(&self, rw: &mut Rewriter, sum: Option<Value>, lhs: Value, rhs: Option<Value>) -> Value {
        if let (arith::ADDF, Some(rhs), Some(sum)) = (self.combine, rhs, sum) {
            // The conversion takes this op on scalars too.
            return rw.apply(vector::FMA, &[lhs, rhs, sum]);
        }
        let term = rhs.map_or(lhs, |rhs| self.apply(rw, self.multiply, lhs, rhs));
        sum.map_or(term, |sum| self.apply(rw, self.combine, sum, term))
    }
}

/// A number as one of a type of its own sort. An integer keeps its sign.
pub(super) fn promote(rw: &mut Rewriter, number: Value, ty: Type) -> Value {
    let (cx, from) = (rw.cx(), rw.ty(number));
    let is_wider = from.bit_width(cx) < ty.bit_width(cx);
    let kind = match ty.float_kind(cx) {
        _ if from == Type::INDEX || ty == Type::INDEX => arith::INDEX_CAST,
        None if is_wider => arith::EXTSI,
        None => arith::TRUNCI,
        Some(_) if is_wider => arith::EXTF,
        Some(_) if from != ty && from.bit_width(cx) == ty.bit_width(cx) => {
            let single = rw.emit(arith::EXTF, &[number], Type::F32);
            return rw.emit(arith::TRUNCF, &[single], ty);
        }
        Some(_) => arith::TRUNCF,
    };
    convert(rw, kind, number, ty)
}

/// Builds the result of a [`Reduction`], without the terms that `mask` turns off. The accumulator comes first and the
/// terms follow in order, since float addition is not associative.
pub(super) fn reduce(rw: &mut Rewriter, op: OpId, mask: Option<Value>, features: Features) -> Result<Value, Refusal> {
    check_types(rw, op, features)?;
    let reduction = Reduction::of(rw, op).ok_or("it is no reduction")?;
    if reduction.term_count() > MAX_TERMS {
        return Err(format!("one op may combine at most {MAX_TERMS} terms").into());
    }
    let (arithmetic, ty) = (Arithmetic::of(rw, op)?, rw.ty(rw.result(op, 0)));
    let operands = rw.operands(op).to_vec();
    let (factors, acc) = operands.split_at(reduction.factor_count());
    // An outer product without an accumulator has nothing else to give, so its mask does not matter.
    let mask = mask.filter(|_| !acc.is_empty() || factors.len() == 1);
    let mut sums: Vec<Option<Value>> = match (acc, mask) {
        (&[acc], _) => rw.split_lanes(acc).into_iter().map(Some).collect(),
        (_, Some(_)) => {
            let neutral = Datum::zero(rw.cx(), ty).and_then(|zero| neutral(reduction.kind(), &zero, ty, features));
            vec![Some(constant(rw, neutral, ty)?)]
        }
        _ => vec![None; crate::features::lane_count(rw.cx(), ty)?],
    };
    let mut terms = reduction.terms();
    if mask.is_none()
        && arithmetic.combine == arith::ADDI
        && let Some(products) = DotProducts::of(rw, factors, features)
    {
        terms = products.add_up(rw, terms, &mut sums, arithmetic.element);
    }
    let factors: Vec<Vec<Value>> = if terms.is_empty() { &[] } else { factors }
        .iter()
        .map(|&factor| rw.split_lanes(factor).into_iter().map(|lane| promote(rw, lane, arithmetic.element)).collect())
        .collect();
    let conditions = mask.map(|mask| rw.split_lanes(mask));
    for (index, term) in terms.into_iter().enumerate() {
        let old = sums[term.result];
        let new = arithmetic.step(rw, old, factors[0][term.lhs], term.rhs.map(|lane| factors[1][lane]));
        sums[term.result] = Some(match conditions.as_ref().zip(old) {
            Some((conditions, old)) => rw.apply(arith::SELECT, &[conditions[index], new, old]),
            None => new,
        });
    }
    let lanes: Vec<Value> = sums.into_iter().flatten().collect();
    Ok(rw.join_lanes(&lanes, ty))
}

/// The least and the greatest `index` are those of the target.
fn neutral(kind: CombiningKind, zero: &Datum, ty: Type, features: Features) -> Option<Datum> {
    let is_narrow_index = ty == Type::INDEX && features.index == Type::I32;
    if is_narrow_index { Some(kind.neutral(&zero.resize_ints(32))?.resize_ints(64)) } else { kind.neutral(zero) }
}

pub(super) fn scan(rw: &mut Rewriter, op: OpId, features: Features) -> Match {
    check_types(rw, op, features)?;
    let arithmetic = Arithmetic::of(rw, op)?;
    let [source, initial] = [0, 1].map(|index| rw.operand(op, index));
    let types = [source, initial].map(|vector| rw.ty(vector));
    let (sizes, axis) = (types[0].shape(rw.cx()).unwrap_or_default(), rw.int_attr(op, "reduction_dim").unwrap_or(0));
    let lanes = rw.split_lanes(source);
    let initial = (rw.attr(op, "inclusive") != Some(Attr::TRUE)).then(|| rw.split_lanes(initial));
    let combine = |&sum: &Value, &lane: &Value| Ok::<_, Infallible>(arithmetic.step(rw, Some(sum), lane, None));
    let Ok(results) = vector::scan(sizes, axis as usize, &lanes, initial.as_deref(), combine);
    let results = [0, 1].map(|index| rw.join_lanes(&results[index], types[index]));
    rw.replace(op, &results);
    Ok(())
}
