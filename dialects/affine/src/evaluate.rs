//! What the ops on indices compute. An overflow gives poison, and a divisor below one is undefined behaviour.

use spirula::AffineExpr::{self, Binary};
use spirula::AffineOp::{self, Add, Mul};
use spirula::eval::{Datum, Inputs, Stop};
use spirula::num::{Int, Sign};
use spirula::shape::Index;
use spirula::{AffineMap, Attr, Body, DYNAMIC, OpId, Traits};

const BAD_DIVISOR: Stop = Stop::Undefined("a divisor is not positive");

/// The sizes of an `affine.linearize_index` or an `affine.delinearize_index`.
pub fn basis(body: &Body, op: OpId) -> Vec<Index> {
    let numbers = body.attr(op, "static_basis").and_then(|basis| basis.as_int_array(body.cx()));
    Index::merge(numbers.into_iter().flatten(), body.operand_group(op, "dynamic_basis"))
}

/// Whether an `affine.linearize_index` promises that each index is less than its size, and all but the first at least zero.
pub fn is_disjoint(body: &Body, op: OpId) -> bool {
    body.attr(op, "disjoint").is_some_and(|flag| flag != Attr::FALSE)
}

/// Whether a map has results whatever its inputs are, since each divisor is a positive constant.
pub(crate) fn is_total(map: &AffineMap) -> bool {
    map.results.iter().flat_map(AffineExpr::walk).all(|expr| match expr {
        Binary(op, operands) => matches!(op, Add | Mul) || operands[1].as_constant().is_some_and(|by| by > 0),
        _ => true,
    })
}

pub(crate) fn map_effects(body: &Body, op: OpId) -> Traits {
    let map = body.attr(op, "map").and_then(|map| map.as_map(body.cx()));
    if map.is_some_and(is_total) { Traits::PURE } else { Traits::NO_EFFECT }
}

pub(crate) fn delinearize_effects(body: &Body, op: OpId) -> Traits {
    if body.operands(op).len() == 1 { Traits::PURE } else { Traits::NO_EFFECT }
}

/// The value of an expression, or `None` for poison.
pub(crate) fn value(expr: &AffineExpr, dims: &[Option<i64>], symbols: &[Option<i64>]) -> Result<Option<i64>, Stop> {
    Ok(match expr {
        AffineExpr::Dim(index) => dims[*index as usize],
        AffineExpr::Symbol(index) => symbols[*index as usize],
        AffineExpr::Constant(number) => Some(*number),
        Binary(op, operands) => apply(*op, value(&operands[0], dims, symbols)?, value(&operands[1], dims, symbols)?)?,
    })
}

fn apply(op: AffineOp, lhs: Option<i64>, rhs: Option<i64>) -> Result<Option<i64>, Stop> {
    if !matches!(op, Add | Mul) && rhs.is_none_or(|by| by < 1) {
        return Err(BAD_DIVISOR);
    }
    Ok(lhs.zip(rhs).and_then(|(lhs, rhs)| op.apply(lhs, rhs)))
}

fn operands(inputs: &Inputs) -> Result<Vec<Option<i64>>, Stop> {
    let number = |datum: &Datum| match datum {
        Datum::Poison => Ok(None),
        _ => datum.as_int().and_then(Int::to_i64).map(Some).ok_or(Stop::Unknown),
    };
    inputs.operands().iter().map(number).collect()
}

fn index(inputs: &Inputs, number: Option<i64>) -> Result<Datum, Stop> {
    let width = inputs.result_width()?;
    Ok(number
        .and_then(|number| Int::new(64, number).checked_resize(width, Sign::Signed))
        .map_or(Datum::Poison, Datum::Int))
}

/// The result of the op's map that `choose` prefers.
pub(crate) fn of_map(inputs: &Inputs, choose: fn(i64, i64) -> i64) -> Result<Vec<Datum>, Stop> {
    let map = inputs.attr("map").and_then(|map| map.as_map(inputs.cx())).ok_or(Stop::Unknown)?;
    let operands = operands(inputs)?;
    let (dims, symbols) = operands.split_at(map.dims as usize);
    let results: Vec<Option<i64>> =
        map.results.iter().map(|expr| value(expr, dims, symbols)).collect::<Result<_, _>>()?;
    let chosen = results.into_iter().reduce(|a, b| Some(choose(a?, b?))).ok_or(Stop::Unknown)?;
    Ok(vec![index(inputs, chosen)?])
}

/// The operands before the basis, and the sizes of the basis from the last to the first.
fn indices_and_sizes(inputs: &Inputs) -> Result<[Vec<Option<i64>>; 2], Stop> {
    let numbers = inputs.attr("static_basis").and_then(|basis| basis.as_int_array(inputs.cx())).ok_or(Stop::Unknown)?;
    let mut operands = operands(inputs)?;
    let size = |number| if number == DYNAMIC { operands.pop().flatten() } else { Some(number) };
    let sizes = Vec::from_iter(numbers).into_iter().rev().map(size).collect();
    Ok([operands, sizes])
}

pub(crate) fn linearize(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let [indices, sizes] = indices_and_sizes(inputs)?;
    let mut position = indices.first().copied().unwrap_or(Some(0));
    for (dim, &next) in indices.iter().enumerate().skip(1) {
        position = apply(Add, apply(Mul, position, sizes[indices.len() - 1 - dim])?, next)?;
    }
    let is_inside = |(place, (&index, &size)): (usize, (&Option<i64>, &Option<i64>))| {
        index.zip(size).is_some_and(|(index, size)| index < size && (index >= 0 || place + 1 == indices.len()))
    };
    let is_disjoint = inputs.flag("disjoint").is_some_and(|flag| flag != Attr::FALSE);
    let is_kept = !is_disjoint || indices.iter().rev().zip(&sizes).enumerate().all(is_inside);
    Ok(vec![index(inputs, position.filter(|_| is_kept))?])
}

pub(crate) fn delinearize(inputs: &Inputs) -> Result<Vec<Datum>, Stop> {
    let [indices, sizes] = indices_and_sizes(inputs)?;
    let has_result = |&result: &usize| inputs.result_type(result) != spirula::Type::NONE;
    let (mut rest, mut results) = (indices[0], Vec::new());
    for (_, size) in (1..).take_while(has_result).zip(sizes.iter().copied()) {
        results.push(index(inputs, apply(AffineOp::Mod, rest, size)?)?);
        rest = apply(AffineOp::FloorDiv, rest, size)?;
    }
    // A first size takes no part in the division, but promises that the first index is below it, and 0 if it is 1.
    let outer_bound = sizes.get(results.len()).copied().flatten().filter(|_| inputs.flag("static_basis").is_some());
    let is_kept = |&first: &i64| outer_bound.is_none_or(|bound| first < bound && (bound > 1 || first == 0));
    results.push(index(inputs, rest.filter(is_kept))?);
    results.reverse();
    Ok(results)
}
