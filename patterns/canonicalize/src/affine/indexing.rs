//! Cancels an `affine.delinearize_index` against an `affine.linearize_index` or a map that joins its results again.

use spirula::AffineExpr::{Dim, Symbol};
use spirula::shape::Index;
use spirula::{Body, Match, OpId, Rewriter, Value};
use spirula_affine::build;
use spirula_affine::{Applied, DELINEARIZE_INDEX, LINEARIZE_INDEX, basis, is_disjoint};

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

/// The digit that stands for a run of them. It is `None` if that needs a size which cannot be worked out.
fn merged(run: &[Digit], index: Value, is_first: bool) -> Option<Digit> {
    let size = static_size(run).map(Index::Static);
    (is_first || size.is_some()).then_some(Digit { index, size })
}

/// Joins a run of indices that one delinearization gives in this order and with these sizes.
pub(super) fn linearize_of_delinearize(rw: &mut Rewriter, op: OpId) -> Match {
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
        let indices = build::delinearize(rw.before(source), position, &sizes(&coarser), coarser.len());
        joined.index = indices[first];
        let is_disjoint = is_disjoint(rw, op);
        let digits = [&own[..start], &[joined], &own[run.end..]].concat();
        let joined_indices = Vec::from_iter(digits.iter().map(|digit| digit.index));
        let position = build::linearize(rw.before(op), &joined_indices, &sizes(&digits), is_disjoint);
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
