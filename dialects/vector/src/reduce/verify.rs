//! Checks the shapes and the kinds of reductions, contractions, outer products and scans.

use spirula::{OpId, Result, Signedness, TypeKind, View, ensure};

use super::CombiningKind;
use super::syntax::iterator_names;
use super::terms::indexing;
use crate::integers;
use crate::shape::{Shape, shape_of, vector_type};

fn operand_shape(view: View<'_>, op: OpId, index: usize) -> Shape<'_> {
    shape_of(view, view.operand(op, index))
}

/// Checks that the op's kind applies to the lanes of its result. Errors call the op `name`.
fn kind_applies(view: View, op: OpId, name: &str) -> Result<()> {
    let (cx, kind) = (view.cx(), CombiningKind::of(&view, op));
    let element = shape_of(view, view.result(op, 0)).element;
    let applies = kind.op(cx, element).is_some();
    ensure!(view, op, applies, "unsupported {name} type '{}' for kind '{}'", cx.display(element), kind.keyword());
    Ok(())
}

pub(super) fn reduction(view: View, op: OpId) -> Result<()> {
    let rank = operand_shape(view, op, 0).rank();
    ensure!(view, op, rank <= 1, "unsupported reduction rank: {rank}");
    kind_applies(view, op, "reduction")
}

pub(super) fn multi_reduction(view: View, op: OpId) -> Result<()> {
    let (cx, source, result) = (view.cx(), operand_shape(view, op, 0), view.ty(view.result(op, 0)));
    let mut is_kept = vec![true; source.rank()];
    for axis in view.attr(op, "reduction_dims").and_then(|axes| integers(cx, axes)).unwrap_or_default() {
        ensure!(view, op, (0..source.rank() as i64).contains(&axis), "reduction dimension out of range: {axis}");
        is_kept[axis as usize] = false;
    }
    let kept: Vec<_> = source.dimensions().zip(is_kept).filter(|entry| entry.1).map(|entry| entry.0).collect();
    let expected = if kept.is_empty() { source.element } else { vector_type(cx, kept, source.element) };
    let [result_name, source_name] = [result, view.ty(view.operand(op, 0))].map(|ty| move || cx.display(ty));
    ensure!(
        view,
        op,
        result == expected,
        "destination type '{}' is incompatible with source type '{}'",
        result_name(),
        source_name()
    );
    Ok(())
}

pub(super) fn scan(view: View, op: OpId) -> Result<()> {
    let [source, initial] = [0, 1].map(|index| operand_shape(view, op, index));
    let (axis, rank) = (view.int_attr(op, "reduction_dim").unwrap_or(0), source.rank());
    ensure!(view, op, (0..rank as i64).contains(&axis), "reduction dimension {axis} has to be less than {rank}");
    ensure!(
        view,
        op,
        initial.rank() == rank - 1,
        "initial value rank {} has to be equal to {}",
        initial.rank(),
        rank - 1
    );
    let others = source.sizes.iter().zip(0..).filter(|&(_, own)| own != axis).map(|(size, _)| size);
    ensure!(view, op, others.eq(initial.sizes), "incompatible input/initial value shapes");
    ensure!(view, op, source.element == initial.element, "incompatible input/initial value element types");
    kind_applies(view, op, "reduction")
}

pub(super) fn outer_product(view: View, op: OpId) -> Result<()> {
    let [lhs, rhs] = [0, 1].map(|index| operand_shape(view, op, index));
    let (ty, result) = (view.ty(view.result(op, 0)), shape_of(view, view.result(op, 0)));
    let has_one_element = lhs.element == result.element && rhs.element == result.element;
    ensure!(view, op, has_one_element, "failed to verify that the operands and result have same element type");
    ensure!(view, op, lhs.rank() == 1, "expected 1-d vector for operand #1");
    if Shape::of(view.cx(), view.ty(view.operand(op, 1))).is_some() {
        ensure!(view, op, rhs.rank() == 1, "expected 1-d vector for operand #2");
        ensure!(view, op, result.rank() == 2, "expected 2-d vector result");
        ensure!(view, op, rhs.sizes[0] == result.sizes[1], "expected #2 operand dim to match result dim #2");
        ensure!(
            view,
            op,
            lhs.is_fixed() || !rhs.is_fixed(),
            "expected either both or only #2 operand dim to be scalable"
        );
    } else {
        ensure!(view, op, result.rank() == 1, "expected 1-d vector result");
    }
    ensure!(view, op, lhs.sizes[0] == result.sizes[0], "expected #1 operand dim to match result dim #1");
    let has_acc_type = view.operand_group(op, "acc").iter().all(|&acc| view.ty(acc) == ty);
    ensure!(view, op, has_acc_type, "expected operand #3 of same type as result type");
    kind_applies(view, op, "outerproduct")
}

/// Checks that each indexing map of a contraction picks a loop for each dimension of its operand, and gives those loops.
fn contract_maps(view: View, op: OpId, loops: usize) -> Result<Vec<Vec<usize>>> {
    let cx = view.cx();
    let attr = view.attr(op, "indexing_maps");
    let maps = attr.and_then(|maps| maps.as_array(cx)?.iter().map(|map| map.as_map(cx)).collect::<Option<Vec<_>>>());
    let maps = maps.unwrap_or_default();
    ensure!(view, op, maps.len() == 3, "expected an indexing map for each vector operand");
    for (index, map) in maps.into_iter().enumerate() {
        let rank = operand_shape(view, op, index).rank();
        ensure!(view, op, map.symbols == 0, "expected indexing map {index} to have no symbols");
        ensure!(view, op, map.dims as usize == loops, "expected indexing map {index} to have {loops} number of inputs");
        ensure!(view, op, map.results.len() == rank, "expected indexing map {index} to have {rank} number of outputs");
        let is_projection = map.is_projected_permutation();
        ensure!(view, op, is_projection, "expected indexing map {index} to be a projected permutation of its inputs");
    }
    Ok(attr.and_then(|maps| indexing(cx, maps)).unwrap_or_default())
}

pub(super) fn contract(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let [lhs, rhs, acc] = [0, 1, 2].map(|index| operand_shape(view, op, index));
    ensure!(view, op, lhs.element == rhs.element, "failed to verify that lhs and rhs have same element type");
    let has_sign = matches!(lhs.element.kind(cx), TypeKind::Int(_, Signedness::Signed | Signedness::Unsigned));
    ensure!(view, op, !has_sign, "only supports signless integer types");
    let iterators = iterator_names(view, op)
        .ok_or_else(|| view.error(op, "attribute 'iterator_types' must hold only `#vector.iterator_type`s"))?;
    let maps = contract_maps(view, op, iterators.len())?;

    // The size that each factor gives each loop.
    let mut sizes = vec![[None; 2]; iterators.len()];
    for (side, shape) in [lhs, rhs].into_iter().enumerate() {
        maps[side].iter().zip(shape.sizes).for_each(|(&axis, &size)| sizes[axis][side] = Some(size));
    }
    let is_contracted = |axis: usize| iterators[axis] == "reduction" && !sizes[axis].contains(&None);
    ensure!(view, op, (0..sizes.len()).any(is_contracted), "expected at least one contracting dimension pair");
    for (axis, &[left, right]) in sizes.iter().enumerate() {
        let name = if is_contracted(axis) { "contracting" } else { "batch" };
        ensure!(view, op, left.zip(right).is_none_or(|(left, right)| left == right), "invalid {name} dimension map");
    }
    let is_scalar = maps[..2].iter().flatten().all(|&axis| is_contracted(axis));
    let has_vector = Shape::of(cx, view.ty(view.result(op, 0))).is_some();
    ensure!(view, op, is_scalar != has_vector, "invalid accumulator/result vector shape");
    let is_covered = !sizes.contains(&[None; 2]);
    ensure!(view, op, is_scalar || is_covered, "expected all dimensions to be either a LHS or a RHS dimension");
    let expected: Vec<i64> = maps[2].iter().filter_map(|&axis| sizes[axis][0].or(sizes[axis][1])).collect();
    ensure!(
        view,
        op,
        expected == acc.sizes,
        "invalid accumulator/result vector shape, expected: '{}'",
        cx.display(vector_type(cx, expected.iter().copied().zip(acc.scalable.iter().copied()), acc.element))
    );
    kind_applies(view, op, "contraction")
}
