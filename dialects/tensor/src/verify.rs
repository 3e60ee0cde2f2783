//! Checks what the signatures of tensor ops cannot state.

use spirula::shape::{self, check_index_list, check_reassociation, check_slice, dropped_dims, may_agree, show};
use spirula::{DYNAMIC, OpId, Result, Type, Value, View, ensure};

use crate::YIELD;

fn shape_of(view: View<'_>, value: Value) -> &[i64] {
    view.ty(value).shape(view.cx()).unwrap_or_default()
}

fn element_count(shape: &[i64]) -> i64 {
    shape.iter().copied().fold(1, shape::product)
}

fn check_cast(view: View, op: OpId, elements_fit: impl Fn(Type, Type) -> bool) -> Result<()> {
    let (cx, from, to) = (view.cx(), view.ty(view.operand(op, 0)), view.ty(view.result(op, 0)));
    let shapes_fit = from.shape(cx).zip(to.shape(cx)).is_none_or(|(from, to)| shape::shapes_may_agree(from, to));
    shape::check_cast(view, op, shapes_fit && elements_fit(from.element(cx), to.element(cx)))
}

pub(crate) fn cast(view: View, op: OpId) -> Result<()> {
    check_cast(view, op, |from, to| from == to)
}

pub(crate) fn bitcast(view: View, op: OpId) -> Result<()> {
    check_cast(view, op, |from, to| {
        from.bit_width(view.cx()).is_some_and(|width| to.bit_width(view.cx()) == Some(width))
    })
}

/// Sizes that are reshaped from or to rank 0 may be dynamic, although they can only be one.
fn groups(view: View, op: OpId, collapsed: &[i64], expanded: &[i64]) -> Result<()> {
    let at_run_time = |&size: &i64| if collapsed.is_empty() && size == DYNAMIC { 1 } else { size };
    check_reassociation(view, op, collapsed, &expanded.iter().map(at_run_time).collect::<Vec<_>>()).map(drop)
}

pub(crate) fn collapse(view: View, op: OpId) -> Result<()> {
    groups(view, op, shape_of(view, view.result(op, 0)), shape_of(view, view.operand(op, 0)))
}

pub(crate) fn expand(view: View, op: OpId) -> Result<()> {
    let expanded = shape_of(view, view.result(op, 0));
    groups(view, op, shape_of(view, view.operand(op, 0)), expanded)?;
    let given = check_index_list(view, op, "output_shape", expanded.len())?;
    let fits = shape::shapes_may_agree(&given, expanded);
    ensure!(view, op, fits, "expected output_shape to be [{}], but got [{}]", show(expanded), show(&given));
    Ok(())
}

pub(crate) fn concat(view: View, op: OpId) -> Result<()> {
    let (cx, result) = (view.cx(), view.result(op, 0));
    let (declared, dim) = (shape_of(view, result), view.int_attr(op, "dim").unwrap_or_default());
    ensure!(view, op, !view.operands(op).is_empty(), "requires at least one input");
    ensure!(view, op, (0..declared.len() as i64).contains(&dim), "concatenation dim must be less than the tensor rank");
    let mut joined = vec![DYNAMIC; declared.len()];
    joined[dim as usize] = 0;
    for &input in view.operands(op) {
        let is_same_element = view.ty(input).element(cx) == view.ty(result).element(cx);
        ensure!(view, op, is_same_element, "inputs and result element type must match");
        ensure!(
            view,
            op,
            shape_of(view, input).len() == joined.len(),
            "rank of concatenated inputs must match result rank"
        );
        for (index, (total, &size)) in (0..).zip(joined.iter_mut().zip(shape_of(view, input))) {
            if index == dim {
                *total = shape::sum(*total, size);
            } else if size != DYNAMIC {
                ensure!(
                    view,
                    op,
                    may_agree(*total, size),
                    "static concatenation size mismatch along non-concatenated dimension {index}"
                );
                *total = size;
            }
        }
    }
    let fits = shape::shapes_may_agree(&joined, declared);
    ensure!(view, op, fits, "expected the result to have the shape [{}], but got [{}]", show(&joined), show(declared));
    Ok(())
}

pub(crate) fn dim(view: View, op: OpId) -> Result<()> {
    let shape = view.ty(view.operand(op, 0)).shape(view.cx());
    ensure!(view, op, shape.is_none_or(|shape| !shape.is_empty()), "expected a tensor that is not of rank 0");
    Ok(())
}

/// The operands from `first` on are the dynamic sizes of the result.
pub(crate) fn dynamic_sizes(view: View, op: OpId, first: usize) -> Result<()> {
    let wanted = shape_of(view, view.result(op, 0)).iter().filter(|&&size| size == DYNAMIC).count();
    let found = view.operands(op).len() - first;
    ensure!(view, op, wanted == found, "incorrect number of dynamic sizes, has {found}, expected {wanted}");
    Ok(())
}

/// The operands after the one at `tensor` are its indices.
pub(crate) fn indices(view: View, op: OpId, tensor: usize) -> Result<()> {
    let (wanted, found) = (shape_of(view, view.operand(op, tensor)).len(), view.operands(op).len() - tensor - 1);
    ensure!(view, op, wanted == found, "incorrect number of indices, has {found}, expected {wanted}");
    Ok(())
}

pub(crate) fn slice(view: View, op: OpId, whole: Value, part: Value) -> Result<()> {
    let [_, sizes, _] = check_slice(view, op, shape_of(view, whole))?;
    let fits = dropped_dims(&sizes, shape_of(view, part)).is_some();
    ensure!(
        view,
        op,
        fits,
        "expected the slice to have the shape [{}], or a rank-reduced version of that",
        show(&sizes)
    );
    Ok(())
}

pub(crate) fn from_elements(view: View, op: OpId) -> Result<()> {
    let shape = shape_of(view, view.result(op, 0));
    ensure!(view, op, !shape.contains(&DYNAMIC), "expected a result of static shape");
    let (wanted, found) = (element_count(shape), view.operands(op).len());
    ensure!(view, op, wanted == found as i64, "expected {} elements, but found {found}", show(&[wanted]));
    Ok(())
}

/// The region takes the indices of an element of the result, and yields it.
fn element_region(view: View, op: OpId) -> Result<()> {
    let (cx, result) = (view.cx(), view.result(op, 0));
    let block = view.entry(view.regions(op)[0]).ok_or_else(|| view.error(op, "expected a region with one block"))?;
    let rank = shape_of(view, result).len();
    let takes_indices = view.types_of(view.args(block)) == vec![Type::INDEX; rank];
    ensure!(view, op, takes_indices, "expected the block to have {rank} arguments of type index");
    let element = view.ty(result).element(cx);
    let end = view.last_op(block).filter(|&end| view.kind(end) == YIELD);
    let yields_element = end.is_some_and(|end| view.types_of(view.operands(end)) == [element]);
    ensure!(view, op, yields_element, "expected the block to end with a 'tensor.yield' of '{}'", cx.display(element));
    Ok(())
}

pub(crate) fn generate(view: View, op: OpId) -> Result<()> {
    dynamic_sizes(view, op, 0)?;
    element_region(view, op)
}

pub(crate) fn pad(view: View, op: OpId) -> Result<()> {
    let (mut padded, declared) = (shape_of(view, view.operand(op, 0)).to_vec(), shape_of(view, view.result(op, 0)));
    for name in ["low", "high"] {
        let (list, rank) = (view.index_list(op, name), padded.len());
        let dynamic = list.iter().filter(|amount| amount.as_value().is_some()).count();
        let fits = list.len() == rank && dynamic == view.operand_group(op, name).len();
        ensure!(view, op, fits, "expected {rank} amounts of {name} padding");
        padded.iter_mut().zip(list).for_each(|(size, amount)| *size = shape::sum(*size, amount.or_dynamic()));
    }
    let fits = padded.len() == declared.len() && padded.iter().zip(declared).all(|(&a, &b)| a == b || a == DYNAMIC);
    ensure!(view, op, fits, "expected the result to have the shape [{}], but got [{}]", show(&padded), show(declared));
    element_region(view, op)
}

pub(crate) fn reshape(view: View, op: OpId) -> Result<()> {
    let &[length] = shape_of(view, view.operand(op, 1)) else {
        return Err(view.error(op, "expected a shape of rank 1"));
    };
    let [source, result] = [view.operand(op, 0), view.result(op, 0)].map(|value| view.ty(value).shape(view.cx()));
    let Some(result) = result else { return Ok(()) };
    let keeps_count = source.is_none_or(|source| may_agree(element_count(source), element_count(result)));
    ensure!(view, op, keeps_count, "source and destination tensor should have the same number of elements");
    ensure!(view, op, length == result.len() as i64, "length of shape operand differs from the result's tensor rank");
    Ok(())
}

/// `parts` has a slice of `whole` for each of the coordinates in `indices`.
fn gathered(view: View, op: OpId, name: &str, [whole, indices, parts]: [Value; 3]) -> Result<()> {
    let dims: Vec<i64> =
        view.attr(op, name).and_then(|attr| attr.as_int_array(view.cx())).into_iter().flatten().collect();
    let [whole, indices, parts] = [whole, indices, parts].map(|value| shape_of(view, value));
    ensure!(view, op, !dims.is_empty(), "{name} must be non-empty");
    let is_in_range = dims.iter().all(|dim| (0..whole.len() as i64).contains(dim));
    ensure!(view, op, is_in_range, "{name} must be in the range [0, {})", whole.len());
    ensure!(view, op, dims.is_sorted_by(|a, b| a < b), "{name} values must be strictly increasing");
    let batch = indices.strip_suffix(&[dims.len() as i64]);
    let batch = batch.ok_or_else(|| {
        view.error(op, format_args!("{name} length must match the size of last dimension of indices"))
    })?;
    let shape = |unit: Option<i64>| -> Vec<i64> {
        let slice = (0..)
            .zip(whole)
            .filter_map(|(dim, &size)| if dims.binary_search(&dim).is_ok() { unit } else { Some(size) });
        batch.iter().copied().chain(slice).collect()
    };
    let (full, reduced) = (shape(Some(1)), shape(None));
    let fits = parts == full || parts == reduced;
    ensure!(view, op, fits, "expected the slices to have the shape [{}] or [{}]", show(&full), show(&reduced));
    Ok(())
}

pub(crate) fn gather(view: View, op: OpId) -> Result<()> {
    gathered(view, op, "gather_dims", [view.operand(op, 0), view.operand(op, 1), view.result(op, 0)])
}

pub(crate) fn scatter(view: View, op: OpId) -> Result<()> {
    gathered(view, op, "scatter_dims", [1, 2, 0].map(|index| view.operand(op, index)))?;
    ensure!(view, op, view.attr(op, "unique").is_some(), "requires 'unique' attribute to be set");
    let keeps_type = view.ty(view.result(op, 0)) == view.ty(view.operand(op, 1));
    ensure!(view, op, keeps_type, "expected the result to have the type of the destination");
    Ok(())
}
