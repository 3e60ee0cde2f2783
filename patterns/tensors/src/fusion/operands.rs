//! Drops the operands of a `linalg.generic` that it does not need, and folds those that are constant.

use std::collections::{HashMap, HashSet};

use spirula::eval::scalar_constant;
use spirula::{AffineExpr, AttrKind, Body, Match, NewOp, OpId, Rewriter, TypeKind, Value};
use spirula_linalg::build::Generic;
use spirula_linalg::{self as linalg, Structured};
use spirula_tensor as tensor;

use crate::edit::{Operand, bound_all_loops, operands, set_operands, shape_of, structured, take_region};

/// How many casts in a row are looked through. In a graph region they may form a cycle.
const MAX_CASTS: usize = 16;

/// The one value that all elements of an input have. A constant for it is built if need be.
fn uniform_value(rw: &mut Rewriter, input: &Operand) -> Option<Value> {
    let producer = rw.defining_op(input.value)?;
    if matches!(rw.kind(producer), linalg::FILL | tensor::SPLAT) {
        return Some(rw.operand(producer, 0));
    }
    let ty = rw.ty(input.element);
    let (kind, attrs) = spirula_arith::constant_op(rw.cx(), &scalar_constant(rw, input.value)?, ty)?;
    Some(rw.value(NewOp::new(kind).attrs(attrs).result(ty)))
}

pub(super) fn uniform_inputs(rw: &mut Rewriter, op: OpId) -> Match {
    let [inputs, _] = operands(rw, &structured(rw, op)?);
    let mut outcome = Err("no input that it reads is uniform".into());
    for input in &inputs {
        if rw.has_uses(input.element)
            && let Some(value) = uniform_value(rw, input)
        {
            rw.replace_uses(input.element, value);
            outcome = Ok(());
        }
    }
    outcome
}

/// Drops inputs that repeat another, and those that are neither read nor needed for the size of a loop.
pub(super) fn needless_inputs(rw: &mut Rewriter, op: OpId) -> Match {
    let generic = structured(rw, op)?;
    let [all, inits] = operands(rw, &generic);
    let loops_of = |operand: &Operand| operand.map.results.iter().filter_map(AffineExpr::as_dim).collect::<Vec<_>>();
    let read = all.iter().filter(|input| rw.has_uses(input.element));
    let mut bounded: HashSet<usize> = read.chain(&inits).flat_map(loops_of).collect();
    let (mut inputs, mut repeats, mut seen) = (Vec::new(), Vec::new(), HashMap::new());
    for input in &all {
        // The last operand stays, since an op needs one.
        let is_last = inits.is_empty() && inputs.is_empty() && input.element == all[all.len() - 1].element;
        let count = bounded.len();
        bounded.extend(loops_of(input));
        if rw.has_uses(input.element) || bounded.len() > count || is_last {
            match *seen.entry((input.value, &input.map)).or_insert(input.element) {
                first if first == input.element => inputs.push(input.clone()),
                first => repeats.push((input.element, first)),
            }
        }
    }
    if inputs.len() == all.len() || !bound_all_loops(rw, inputs.iter().chain(&inits)) {
        return Err("it needs all its inputs".into());
    }
    repeats.into_iter().for_each(|(repeat, first)| rw.replace_uses(repeat, first));
    set_operands(rw, &generic, &inputs, &inits);
    Ok(())
}

/// The ops that compute from an init's element, last first, if they serve only to update that init.
fn update_of(body: &Body, generic: &Structured, index: usize) -> Option<Vec<OpId>> {
    let mut dependent = HashSet::from([body.args(generic.block)[generic.inputs.len() + index]]);
    let mut ops = Vec::new();
    for op in body.ops(generic.block).filter(|&op| body.kind(op) != linalg::YIELD) {
        if body.walk_op(op).any(|inner| body.operands(inner).iter().any(|operand| dependent.contains(operand))) {
            dependent.extend(body.results(op));
            ops.push(op);
        }
    }
    ops.reverse();
    let mut yielded = generic.yielded(body).iter().enumerate();
    let escapes = yielded.any(|(place, value)| place != index && dependent.contains(value));
    (!escapes && ops.iter().all(|&op| body.is_removable(op))).then_some(ops)
}

/// Drops one output whose result is unused, and on which no other depends.
pub(super) fn unused_outputs(rw: &mut Rewriter, op: OpId) -> Match {
    if rw.results(op).len() < 2 {
        return Err("it has no output to spare".into());
    }
    let generic = structured(rw, op)?;
    let [inputs, inits] = operands(rw, &generic);
    let needless = |index: usize| {
        let others = inputs.iter().chain(&inits[..index]).chain(&inits[index + 1..]);
        let is_unused = !rw.has_uses(rw.result(op, index)) && bound_all_loops(rw, others);
        Some((index, is_unused.then(|| update_of(rw, &generic, index))??))
    };
    let (index, update) = (0..inits.len()).find_map(needless).ok_or("it needs all its outputs")?;
    let (mut yielded, mut results) = (generic.yielded(rw).to_vec(), rw.results(op).collect::<Vec<_>>());
    let Structured { inputs, mut inits, mut maps, iterators, block, .. } = generic;
    let place = inputs.len() + index;
    _ = (yielded.remove(index), results.remove(index), inits.remove(index), maps.remove(place));
    let end = rw.last_op(block).ok_or("its body is empty")?;
    rw.set_operands(end, &yielded);
    update.into_iter().for_each(|op| rw.erase(op));
    rw.retain_args(block, |argument| argument != place);
    let region = take_region(rw, op);
    let new = Generic { inputs: &inputs, inits: &inits, maps: &maps, iterators: &iterators }.with_region(rw, region);
    results.into_iter().zip(rw.results(new)).for_each(|(old, new)| rw.replace_uses(old, new));
    rw.erase(op);
    Ok(())
}

/// Whether the loops are sure to write every element of an init.
fn is_overwritten(rw: &Rewriter, generic: &Structured, init: &Operand) -> bool {
    let mut dims = init.map.results.iter().zip(shape_of(rw, init.value));
    let mut loops = generic.static_sizes(rw).into_iter().enumerate();
    init.map.is_projected_permutation_with_zeros()
        && dims.all(|(expr, &size)| matches!(expr, AffineExpr::Dim(_)) || size == 1)
        && loops.all(|(index, size)| size > 0 || init.map.uses_dim(index))
}

/// Whether `tensor.empty` gives a value, maybe through casts.
fn is_empty(body: &Body, value: Value) -> bool {
    let before_cast = |&op: &OpId| (body.kind(op) == tensor::CAST).then(|| body.defining_op(body.operand(op, 0)))?;
    std::iter::successors(body.defining_op(value), before_cast).take(MAX_CASTS).any(|op| body.kind(op) == tensor::EMPTY)
}

/// An init that is overwritten unread gives only its shape, so the op need not wait for it.
pub(super) fn unread_inits(rw: &mut Rewriter, op: OpId) -> Match {
    let generic = structured(rw, op)?;
    let [inputs, inits] = operands(rw, &generic);
    let mut outcome = Err("its inits are empty, or matter".into());
    for (index, init) in inits.iter().enumerate() {
        let is_plain = matches!(rw.ty(init.value).kind(rw.cx()), TypeKind::Tensor { encoding: None, .. });
        if is_plain && !is_empty(rw, init.value) && !rw.has_uses(init.element) && is_overwritten(rw, &generic, init) {
            let empty = tensor::build::empty_like(rw, init.value);
            rw.set_operand(op, inputs.len() + index, empty);
            outcome = Ok(());
        }
    }
    outcome
}

/// An op that only permutes the dimensions of a constant that nothing else uses.
pub(super) fn transposed_constant(rw: &mut Rewriter, op: OpId) -> Match {
    const REFUSAL: &str = "it is no transpose of a constant";
    let &[input, init] = rw.operands(op) else { return Err(REFUSAL.into()) };
    let constant =
        rw.defining_op(input).filter(|&op| rw.kind(op) == spirula_arith::CONSTANT && rw.only_use(input).is_some());
    let (cx, value) = (rw.cx(), constant.and_then(|op| rw.attr(op, "value")).ok_or(REFUSAL)?);
    let AttrKind::Dense(_, bytes) = value.kind(cx) else { return Err(REFUSAL.into()) };
    let (generic, from, to) = (structured(rw, op)?, shape_of(rw, input), shape_of(rw, init));
    let only_moves =
        rw.first_op(generic.block) == rw.last_op(generic.block) && generic.yielded(rw) == &rw.args(generic.block)[..1];
    let count = from.iter().try_fold(1_usize, |count, &size| count.checked_mul(size as usize)).unwrap_or(usize::MAX);
    let holds_each =
        (2..=bytes.len()).contains(&count) && bytes.len() % count == 0 && scalar_constant(rw, input).is_none();
    let is_number =
        rw.ty(input).element(cx).bit_width(cx).is_some() || rw.ty(input).element(cx) == spirula::Type::INDEX;
    let is_transpose = generic.inputs.len() == 1 && generic.maps.iter().all(|map| map.is_permutation());
    if !only_moves || !holds_each || !is_number || !is_transpose {
        return Err(REFUSAL.into());
    }
    let order =
        generic.maps[0].invert().and_then(|inverse| generic.maps[1].compose(&inverse).result_dims()).ok_or(REFUSAL)?;
    if !order.iter().map(|&dim| &from[dim]).eq(to) {
        return Err("its result has another shape than the transposed constant".into());
    }
    let strides: Vec<usize> = order.iter().map(|&dim| from[dim + 1..].iter().product::<i64>() as usize).collect();
    let (size, mut moved) = (bytes.len() / count, Vec::with_capacity(bytes.len()));
    for place in 0..count {
        let (mut rest, mut source) = (place, 0);
        for (&extent, stride) in to.iter().zip(&strides).rev() {
            (source, rest) = (source + rest % extent as usize * stride, rest / extent as usize);
        }
        moved.extend_from_slice(&bytes[source * size..][..size]);
    }
    let ty = rw.ty(init);
    let new = rw.value(
        NewOp::new(spirula_arith::CONSTANT).attr("value", cx.attr(AttrKind::Dense(ty, moved.into()))).result(ty),
    );
    rw.replace(op, &[new]);
    Ok(())
}
