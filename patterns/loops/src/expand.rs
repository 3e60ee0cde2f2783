//! Computes affine expressions with the ops of `arith`.

use spirula::AffineExpr::{self, Binary, Constant, Dim, Symbol};
use spirula::shape::Index;
use spirula::{AffineMap, AffineOp, NewOp, OpKind, Rewriter, Type, Value};
use spirula_arith::{self as arith, Predicate, int_constant};

/// Which ops of `arith` compute a quotient or a remainder.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Division {
    /// Those that `mlir-opt` builds: a signed division, and a correction for negative numbers.
    AsMlir,
    /// A shift or a mask, where the divisor is a power of two.
    ByShifts,
}

/// The results of a map, computed by ops of `arith` at the rewriter's point. Each divisor must be positive.
pub(crate) fn expand_map(rw: &mut Rewriter, map: &AffineMap, operands: &[Value], division: Division) -> Vec<Value> {
    let (dims, symbols) = operands.split_at(map.dims as usize);
    map.results.iter().map(|result| expand(rw, result, dims, symbols, division)).collect()
}

fn expand(rw: &mut Rewriter, expr: &AffineExpr, dims: &[Value], symbols: &[Value], division: Division) -> Value {
    let (op, [lhs, rhs]) = match expr {
        Dim(index) => return dims[*index as usize],
        Symbol(index) => return symbols[*index as usize],
        Constant(value) => return number(rw, *value),
        Binary(op, operands) => (*op, &**operands),
    };
    let lhs = expand(rw, lhs, dims, symbols, division);
    if let Some(shifted) = rhs.as_constant().and_then(|by| by_shifts(rw, op, lhs, by, division)) {
        return shifted;
    }
    let rhs = expand(rw, rhs, dims, symbols, division);
    match op {
        AffineOp::Add => emit(rw, arith::ADDI, lhs, rhs),
        AffineOp::Mul => without_wrap(rw, arith::MULI, lhs, rhs),
        AffineOp::Mod => remainder(rw, lhs, rhs, None),
        AffineOp::FloorDiv => floor_quotient(rw, lhs, rhs),
        AffineOp::CeilDiv => ceil_quotient(rw, lhs, rhs),
    }
}

pub(crate) fn number(rw: &mut Rewriter, value: i64) -> Value {
    int_constant(rw, Type::INDEX, value)
}

pub(crate) fn emit(rw: &mut Rewriter, kind: OpKind, lhs: Value, rhs: Value) -> Value {
    let ty = rw.ty(lhs);
    rw.emit(kind, &[lhs, rhs], ty)
}

/// An op with the flag `nsw`.
fn without_wrap(rw: &mut Rewriter, kind: OpKind, lhs: Value, rhs: Value) -> Value {
    let flags = rw.cx().keyword_attr(kind, "overflowFlags", "nsw");
    rw.value(NewOp::new(kind).operands(&[lhs, rhs]).attr("overflowFlags", flags).result(Type::INDEX))
}

fn select(rw: &mut Rewriter, condition: Value, yes: Value, no: Value) -> Value {
    rw.emit(arith::SELECT, &[condition, yes, no], Type::INDEX)
}

/// An arithmetic shift rounds down, and a mask is never negative, just as `floordiv` and `mod` are.
fn by_shifts(rw: &mut Rewriter, op: AffineOp, lhs: Value, by: i64, division: Division) -> Option<Value> {
    // A larger divisor is left to the check of constants against a 32-bit index.
    let is_small_power = (1..1 << 31).contains(&by) && by.count_ones() == 1;
    let (kind, operand) = match op {
        _ if division != Division::ByShifts || !is_small_power => return None,
        AffineOp::FloorDiv => (arith::SHRSI, by.trailing_zeros().into()),
        AffineOp::Mod => (arith::ANDI, by - 1),
        _ => return None,
    };
    let operand = number(rw, operand);
    Some(emit(rw, kind, lhs, operand))
}

/// A negative remainder is made positive by adding the divisor. With a `shared_zero`, the sum is marked `nsw` too, as
/// MLIR does for `affine.delinearize_index`.
fn remainder(rw: &mut Rewriter, lhs: Value, rhs: Value, shared_zero: Option<Value>) -> Value {
    let truncated = emit(rw, arith::REMSI, lhs, rhs);
    let zero = shared_zero.unwrap_or_else(|| number(rw, 0));
    let is_negative = Predicate::Slt.build(rw, truncated, zero);
    let corrected = match shared_zero {
        Some(_) => without_wrap(rw, arith::ADDI, truncated, rhs),
        None => emit(rw, arith::ADDI, truncated, rhs),
    };
    select(rw, is_negative, corrected, truncated)
}

/// For a negative `a`, this is `-1 - (-1 - a) / b`.
fn floor_quotient(rw: &mut Rewriter, lhs: Value, rhs: Value) -> Value {
    let [zero, minus_one] = [0, -1].map(|value| number(rw, value));
    let is_negative = Predicate::Slt.build(rw, lhs, zero);
    let mirrored = emit(rw, arith::SUBI, minus_one, lhs);
    let dividend = select(rw, is_negative, mirrored, lhs);
    let quotient = emit(rw, arith::DIVSI, dividend, rhs);
    let mirrored_back = emit(rw, arith::SUBI, minus_one, quotient);
    select(rw, is_negative, mirrored_back, quotient)
}

/// For a positive `a` this is `(a - 1) / b + 1`, and else `-(-a / b)`.
fn ceil_quotient(rw: &mut Rewriter, lhs: Value, rhs: Value) -> Value {
    let [zero, one] = [0, 1].map(|value| number(rw, value));
    let is_at_most_zero = Predicate::Sle.build(rw, lhs, zero);
    let negated = emit(rw, arith::SUBI, zero, lhs);
    let decremented = emit(rw, arith::SUBI, lhs, one);
    let dividend = select(rw, is_at_most_zero, negated, decremented);
    let quotient = emit(rw, arith::DIVSI, dividend, rhs);
    let negated_back = emit(rw, arith::SUBI, zero, quotient);
    let incremented = emit(rw, arith::ADDI, quotient, one);
    select(rw, is_at_most_zero, negated_back, incremented)
}

/// For each of `sizes`, the product of it and those after it.
fn strides(rw: &mut Rewriter, sizes: &[Index]) -> Vec<Value> {
    let (mut known, mut computed, mut strides) = (1_i64, None, Vec::new());
    for &size in sizes.iter().rev() {
        match size {
            Index::Static(size) => known = known.wrapping_mul(size),
            Index::Dynamic(size) => {
                computed = Some(computed.map_or(size, |inner| without_wrap(rw, arith::MULI, inner, size)));
            }
        }
        strides.push(match computed {
            Some(computed) if known == 1 => computed,
            _ => {
                let known = number(rw, known);
                computed.map_or(known, |computed| without_wrap(rw, arith::MULI, computed, known))
            }
        });
    }
    strides.reverse();
    strides
}

/// The row-major position of an element. `sizes` has one for each index but the first.
pub(crate) fn linearize(rw: &mut Rewriter, indices: &[Value], sizes: &[Index]) -> Value {
    let Some((&last, outer)) = indices.split_last() else { return number(rw, 0) };
    let strides = strides(rw, sizes);
    let term = |(&index, stride)| without_wrap(rw, arith::MULI, index, stride);
    let terms = Vec::from_iter(outer.iter().zip(strides).map(term).chain([last]));
    terms[1..].iter().fold(terms[0], |sum, &term| without_wrap(rw, arith::ADDI, sum, term))
}

/// The indices of the element at a row-major position. `sizes` has one for each index but the first.
pub(crate) fn delinearize(rw: &mut Rewriter, position: Value, sizes: &[Index], division: Division) -> Vec<Value> {
    if sizes.is_empty() {
        return vec![position];
    }
    if division == Division::ByShifts {
        return peel_indices(rw, position, sizes);
    }
    let (strides, zero) = (strides(rw, sizes), number(rw, 0));
    let mut indices = vec![emit(rw, arith::FLOORDIVSI, position, strides[0])];
    for (dim, &stride) in strides.iter().enumerate() {
        let within = remainder(rw, position, stride, Some(zero));
        indices.push(strides.get(dim + 1).map_or(within, |&inner| emit(rw, arith::DIVSI, within, inner)));
    }
    indices
}

/// Takes one index after another off the end, with one division for each.
fn peel_indices(rw: &mut Rewriter, position: Value, sizes: &[Index]) -> Vec<Value> {
    let (mut rest, mut indices) = (position, Vec::new());
    for &size in sizes.iter().rev() {
        let mut shifted = |op| by_shifts(rw, op, rest, size.as_static()?, Division::ByShifts);
        let (index, outer) = shifted(AffineOp::Mod).zip(shifted(AffineOp::FloorDiv)).unwrap_or_else(|| {
            let size = arith::index_value(rw, size);
            let outer = floor_quotient(rw, rest, size);
            let covered = emit(rw, arith::MULI, outer, size);
            (emit(rw, arith::SUBI, rest, covered), outer)
        });
        indices.push(index);
        rest = outer;
    }
    indices.push(rest);
    indices.reverse();
    indices
}
