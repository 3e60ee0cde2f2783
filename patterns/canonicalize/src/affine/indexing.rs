//! Simplifies `affine.linearize_index` and `affine.delinearize_index`, and cancels each against the other.

use spirula::AffineExpr::{Dim, Symbol};
use spirula::shape::Index;
use spirula::{Body, Match, OpId, Pattern, Rewriter, Value};
use spirula_affine::build::{self, value};
use spirula_affine::{Applied, DELINEARIZE_INDEX, LINEARIZE_INDEX, basis, is_disjoint};

use super::is_constant;
use crate::values::defined_by;

pub(super) fn patterns() -> [Pattern; 4] {
    [
        Pattern::new("simpler_delinearize", DELINEARIZE_INDEX, simpler_delinearize),
        Pattern::new("delinearize_of_linearize", DELINEARIZE_INDEX, delinearize_of_linearize),
        Pattern::new("simpler_linearize", LINEARIZE_INDEX, simpler_linearize),
        Pattern::new("linearize_of_delinearize", LINEARIZE_INDEX, linearize_of_delinearize),
    ]
}

/// An index of either op, and its size. Only the first may have none.
#[derive(Clone, Copy, PartialEq)]
struct Digit {
    index: Value,
    size: Option<Index>,
}

fn digits(body: &Body, op: OpId) -> Vec<Digit> {
    let is_linearize = body.kind(op) == LINEARIZE_INDEX;
    let indices =
        if is_linearize { body.operand_group(op, "multi_index").to_vec() } else { body.results(op).collect() };
    let basis = basis(body, op);
    let sizes = std::iter::repeat_n(None, indices.len() - basis.len()).chain(basis.into_iter().map(Some));
    indices.into_iter().zip(sizes).map(|(index, size)| Digit { index, size }).collect()
}

fn sizes(digits: &[Digit]) -> Vec<Index> {
    digits.iter().filter_map(|digit| digit.size).collect()
}

/// The product of the sizes, if each is static.
fn static_size(digits: &[Digit]) -> Option<i64> {
    digits
        .iter()
        .try_fold(1_i64, |product, digit| product.checked_mul(digit.size?.as_static().filter(|&size| size > 0)?))
}

/// The digits with each positive constant as a static size.
fn folded(body: &Body, digits: &[Digit]) -> Vec<Digit> {
    let fold = |size: Index| Some(size.folded(body)).filter(|folded| folded.or_dynamic() > 0).unwrap_or(size);
    digits.iter().map(|digit| Digit { size: digit.size.map(fold), ..*digit }).collect()
}

fn linearize(rw: &mut Rewriter, digits: &[Digit], is_disjoint: bool) -> Value {
    if digits.is_empty() {
        return value(rw, Index::Static(0));
    }
    build::linearize(rw, &Vec::from_iter(digits.iter().map(|digit| digit.index)), &sizes(digits), is_disjoint)
}

/// Splits `position` by the sizes of `digits`.
fn delinearize(rw: &mut Rewriter, position: Value, digits: &[Digit]) -> Vec<Value> {
    if digits.is_empty() { Vec::new() } else { build::delinearize(rw, position, &sizes(digits), digits.len()) }
}

/// Makes constant sizes static, and drops those of 1, whose index is 0.
fn simpler_delinearize(rw: &mut Rewriter, op: OpId) -> Match {
    let old = digits(rw, op);
    let (units, kept): (Vec<Digit>, Vec<Digit>) =
        folded(rw, &old).into_iter().partition(|digit| digit.size == Some(Index::Static(1)));
    if kept == old {
        return Err("no size is a constant operand, or 1".into());
    }
    let position = rw.operand(op, 0);
    let zeros = units.iter().map(|_| value(rw, Index::Static(0))).collect();
    for (digit, index) in
        [units, kept.clone()].concat().into_iter().zip([zeros, delinearize(rw, position, &kept)].concat())
    {
        rw.replace_uses(digit.index, index);
    }
    rw.erase(op);
    Ok(())
}

/// Makes constant sizes static, and drops the indices that add nothing: a first that is 0, and a 0 of size 1.
fn simpler_linearize(rw: &mut Rewriter, op: OpId) -> Match {
    let (old, is_disjoint) = (digits(rw, op), is_disjoint(rw, op));
    let mut kept: Vec<Digit> = Vec::new();
    for (place, mut digit) in folded(rw, &old).into_iter().enumerate() {
        // Even a disjoint first index may be negative.
        let is_unit = digit.size == Some(Index::Static(1));
        let is_zero = is_constant(rw, digit.index, 0) || (is_disjoint && is_unit && place > 0);
        if is_zero && (is_unit || kept.is_empty()) {
            continue;
        }
        if kept.is_empty() && place > 0 && !is_disjoint {
            digit.size = None;
        }
        kept.push(digit);
    }
    if kept == old {
        return Err("no size is a constant operand, and each index counts".into());
    }
    let position = linearize(rw, &kept, is_disjoint);
    rw.replace(op, &[position]);
    Ok(())
}

/// Each last index of a disjoint linearization is split into the last results whose sizes multiply to its own.
fn delinearize_of_linearize(rw: &mut Rewriter, op: OpId) -> Match {
    let source = defined_by(rw, rw.operand(op, 0), LINEARIZE_INDEX).filter(|&source| is_disjoint(rw, source));
    let source = source.ok_or("its operand is no disjoint linearization")?;
    let (mut given, mut wanted, mut splits) = (digits(rw, source), digits(rw, op), Vec::new());
    // Neither first index takes part: one may be negative, and the other takes whatever is left.
    while let [_, .., last] = given[..] {
        let is_covered = |&start: &usize| {
            let tail = &wanted[start..];
            (tail.len() == 1 && tail[0].size == last.size)
                || static_size(tail).is_some_and(|size| last.size == Some(size.into()))
        };
        let Some(start) = (1..wanted.len()).rev().find(is_covered) else { break };
        splits.push((last.index, wanted.split_off(start)));
        given.pop();
    }
    if splits.is_empty() {
        return Err("their last sizes differ".into());
    }
    splits.push((linearize(rw, &given, true), wanted));
    let mut results = Vec::new();
    for (position, digits) in splits.into_iter().rev() {
        results.extend(delinearize(rw, position, &digits));
    }
    rw.replace(op, &results);
    Ok(())
}

/// The digit that stands for a run of them. It is `None` if that needs a size which cannot be worked out.
fn merged(run: &[Digit], index: Value, is_first: bool) -> Option<Digit> {
    let size = static_size(run).map(Index::Static);
    (is_first || size.is_some()).then_some(Digit { index, size })
}

/// Joins a run of indices that one delinearization gives in this order and with these sizes.
fn linearize_of_delinearize(rw: &mut Rewriter, op: OpId) -> Match {
    let own = digits(rw, op);
    for start in 0..own.len() {
        let Some((source, first)) =
            rw.as_result(own[start].index).filter(|&(source, _)| rw.kind(source) == DELINEARIZE_INDEX)
        else {
            continue;
        };
        let theirs = digits(rw, source);
        let length =
            1 + own[start + 1..].iter().zip(&theirs[first + 1..]).take_while(|(own, theirs)| own == theirs).count();
        let (run, their_run) = (start..start + length, first..first + length);
        // A part is joined only if the old delinearization is then no longer needed.
        let is_private = || own[run.clone()].iter().all(|digit| rw.only_use(digit.index).is_some());
        let position = rw.operand(source, 0);
        let joined = merged(&own[run.clone()], position, start == 0).zip(merged(
            &theirs[their_run.clone()],
            position,
            first == 0,
        ));
        let Some((mut joined, their_joined)) =
            joined.filter(|_| length > 1 && (length == theirs.len() || is_private()))
        else {
            continue;
        };
        let coarser = [&theirs[..first], &[their_joined], &theirs[their_run.end..]].concat();
        let indices = delinearize(rw.before(source), position, &coarser);
        joined.index = indices[first];
        let is_disjoint = is_disjoint(rw, op);
        let position = linearize(rw.before(op), &[&own[..start], &[joined], &own[run.end..]].concat(), is_disjoint);
        rw.replace(op, &[position]);
        for (place, (digit, index)) in coarser.into_iter().zip(indices).enumerate() {
            if place != first {
                rw.replace_uses(digit.index, index);
            }
        }
        return Ok(());
    }
    Err("no indices in a row come from one delinearization with the same sizes".into())
}

/// Where a map adds up all the indices of a delinearization by their strides, it takes the position instead.
pub(super) fn without_delinearized(body: &Body, applied: Applied) -> Applied {
    let is_first = |&(source, first): &(OpId, usize)| first == 0 && body.kind(source) == DELINEARIZE_INDEX;
    let mut sources = applied.operands.iter().filter_map(|&operand| body.as_result(operand).filter(is_first));
    sources.find_map(|(source, _)| with_position(body, &applied, source)).unwrap_or(applied)
}

/// Writes the last index as the position less the others by their strides, if the others then cancel.
fn with_position(body: &Body, applied: &Applied, source: OpId) -> Option<Applied> {
    let (digits, dims) = (digits(body, source), applied.map.dims as usize);
    let place = |digit: &Digit| applied.operands.iter().position(|&operand| operand == digit.index);
    let places: Vec<usize> = digits.iter().map(place).collect::<Option<_>>()?;
    let (&last, outer) = places.split_last()?;
    let input = |place: usize| place.checked_sub(dims).map_or(Dim(place as u32), |symbol| Symbol(symbol as u32));
    let mut inputs = Vec::from_iter((0..applied.operands.len()).map(input));
    for (dim, &place) in outer.iter().enumerate() {
        inputs[last] = inputs[last].clone() - input(place) * static_size(&digits[dim + 1..])?;
    }
    let mut simpler =
        applied.with_results([applied.map.results[0].substitute(&inputs[..dims], &inputs[dims..]).simplify()]);
    simpler.operands[last] = body.operand(source, 0);
    let used = simpler.map.used_inputs();
    let is_cancelled = simpler.map.is_well_formed() && outer.iter().all(|&place| !used[place]);
    is_cancelled.then(|| simpler.canonical(body))
}
