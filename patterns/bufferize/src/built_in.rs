//! The interface of each built-in op that is bufferized on its own. Those that compute each element of a new buffer are
//! rewritten in `elements.rs`.

use spirula::shape::{Slice, dropped_dims, reassociation};
use spirula::{Attr, Body, DYNAMIC, NewOp, OpId, OpKind, Result, Traits, Type, Value};
use spirula_bufferization as bufferization;
use spirula_linalg::{self as linalg, Structured};
use spirula_memref::layout_and_space;
use spirula_memref::{self as memref, build};
use spirula_tensor as tensor;
use spirula_tm_tensor as tm_tensor;
use spirula_vector as vector;

use crate::buffers::{buffer_type, memref_type};
use crate::{Access, Bufferizable, Buffers, Layout, elements};

pub(crate) fn interface(body: &Body, op: OpId) -> Option<Bufferizable> {
    let measures = Bufferizable::new(|_, _, _| Access::Shape);
    let reads = Bufferizable::new(|_, _, _| Access::Read);
    let views = Bufferizable::new(|_, _, index| if index == 0 { Access::View(0) } else { Access::Read });
    let updates_second = Bufferizable::new(|_, _, index| if index == 1 { Access::Update(0) } else { Access::Read });
    let overwrites_second =
        Bufferizable::new(|_, _, index| if index == 1 { Access::Overwrite(0) } else { Access::Read });
    Some(match body.kind(op) {
        tensor::BITCAST => reads.rewrite(|rw, op| elements::lanewise(rw, op, spirula_arith::BITCAST)),
        tensor::CAST => views.rewrite(cast),
        tensor::COLLAPSE_SHAPE => views.rewrite(collapse_shape),
        tensor::CONCAT => reads.rewrite(elements::concat),
        tensor::DIM => measures.rewrite(|rw, op| renamed(rw, op, memref::DIM, None)),
        tensor::EMPTY => measures.rewrite(|rw, op| Ok(vec![elements::new_result(rw, op, 0)])),
        tensor::EXPAND_SHAPE => views.rewrite(expand_shape),
        tensor::EXTRACT => reads.rewrite(|rw, op| renamed(rw, op, memref::LOAD, None)),
        tensor::EXTRACT_SLICE => views.rewrite(|rw, op| Ok(vec![subview(rw, op, 0, rw.ty(rw.result(op, 0)))])),
        tensor::FROM_ELEMENTS => reads.rewrite(elements::from_elements),
        tensor::GATHER => reads.rewrite(elements::gather),
        tensor::GENERATE => reads.rewrite(elements::generate),
        tensor::INSERT => updates_second.rewrite(insert),
        tensor::INSERT_SLICE | tensor::PARALLEL_INSERT_SLICE => updates_second.rewrite(insert_slice),
        tensor::PAD => reads.rewrite(elements::pad),
        tensor::RANK => measures.rewrite(|rw, op| renamed(rw, op, memref::RANK, None)),
        tensor::RESHAPE => views.rewrite(reshape),
        tensor::SCATTER => updates_second.rewrite(elements::scatter),
        tensor::SPLAT => reads.rewrite(elements::splat),

        linalg::PACK => overwrites_second.rewrite(elements::pack),
        linalg::UNPACK => overwrites_second.rewrite(elements::unpack),
        linalg::SOFTMAX => overwrites_second,
        kind if linalg::STRUCTURED.contains(&kind) => Bufferizable::new(structured_access),
        tm_tensor::ATTENTION | tm_tensor::SCAN | tm_tensor::SCATTER | tm_tensor::SORT => {
            Bufferizable::new(tm_tensor_access)
        }

        vector::GATHER | vector::TRANSFER_READ => reads,
        vector::SCATTER => Bufferizable::new(|_, _, _| Access::Update(0)),
        vector::TRANSFER_WRITE => Bufferizable::new(transfer_access),

        bufferization::ALLOC_TENSOR => reads.rewrite(alloc_tensor),
        bufferization::DEALLOC_TENSOR => reads.rewrite(dealloc_tensor),
        bufferization::MATERIALIZE_IN_DESTINATION => overwrites_second.rewrite(materialize),
        bufferization::TO_BUFFER => {
            reads.rewrite(|rw, op| Ok(vec![rw.convert(rw.operand(op, 0), result_type(rw, op))?]))
        }
        bufferization::TO_TENSOR => reads.rewrite(to_tensor),

        spirula_arith::CONSTANT => reads.rewrite(constant),
        spirula_arith::SELECT if body.ty(body.operand(op, 0)) == Type::I1 => reads.rewrite(select),
        _ if body.has(op, Traits::ELEMENTWISE) && has_ranked_results(body, op) => {
            reads.rewrite(|rw, op| elements::lanewise(rw, op, rw.kind(op)))
        }
        _ if body.def(op).name() == "ub.poison" && is_static(body, body.result(op, 0)) => {
            measures.rewrite(|rw, op| Ok(vec![elements::new_result(rw, op, 0)]))
        }
        _ => return None,
    })
}

fn has_ranked_results(body: &Body, op: OpId) -> bool {
    let is_ranked = |value| body.ty(value).is_tensor(body.cx()) && body.ty(value).shape(body.cx()).is_some();
    body.results(op).len() > 0
        && body.results(op).all(is_ranked)
        && body.operands(op).first().is_some_and(|&first| is_ranked(first))
}

fn is_static(body: &Body, value: Value) -> bool {
    body.ty(value).shape(body.cx()).is_some_and(|shape| !shape.contains(&DYNAMIC))
}

pub(crate) fn result_type(body: &Body, op: OpId) -> Type {
    body.ty(body.result(op, 0))
}

fn structured_access(body: &Body, op: OpId, operand: usize) -> Access {
    let Some(nest) = Structured::of(body, op) else { return Access::Read };
    let is_read = nest.reads(body, operand);
    let Some(init) = operand.checked_sub(nest.inputs.len()) else {
        return if is_read { Access::Read } else { Access::Shape };
    };
    let result = nest.inits[..init].iter().filter(|&&earlier| body.ty(earlier).is_tensor(body.cx())).count();
    if is_read || !nest.maps[operand].is_permutation() { Access::Update(result) } else { Access::Overwrite(result) }
}

fn tm_tensor_access(body: &Body, op: OpId, operand: usize) -> Access {
    match (body.kind(op), operand.checked_sub(body.operand_group(op, "inputs").len())) {
        (_, None) => Access::Read,
        (tm_tensor::ATTENTION | tm_tensor::SCAN, Some(0)) => Access::Overwrite(0),
        (_, Some(output)) => Access::Update(output),
    }
}

/// A write of a vector as large as the tensor, at its start and with no mask, leaves nothing of it.
fn transfer_access(body: &Body, op: OpId, _: usize) -> Access {
    let cx = body.cx();
    let [vector, tensor] = [0, 1].map(|index| body.ty(body.operand(op, index)));
    let is_at_start = body
        .operand_group(op, "indices")
        .iter()
        .all(|&index| spirula::shape::Index::from(index).folded(body) == 0.into());
    let is_masked = !body.operand_group(op, "mask").is_empty() || vector::masking_op(body, op).is_some();
    let order = body
        .attr(op, "permutation_map")
        .and_then(|map| map.as_map(cx))
        .filter(|map| map.is_permutation())
        .and_then(|map| map.result_dims());
    let covers = |(order, shape): (Vec<usize>, &[i64])| {
        vector.shape(cx) == Some(&Vec::from_iter(order.iter().map(|&dim| shape[dim])))
    };
    if is_at_start && !is_masked && order.zip(tensor.shape(cx)).is_some_and(covers) {
        Access::Overwrite(0)
    } else {
        Access::Update(0)
    }
}

/// An op of another kind with the same operands and attributes, and with this result type or else the same.
fn renamed(rw: &mut Buffers, op: OpId, kind: OpKind, ty: Option<Type>) -> Result<Vec<Value>> {
    let new = NewOp::new(kind).operands(rw.operands(op)).attrs(rw.attrs(op)).result(ty.unwrap_or(result_type(rw, op)));
    Ok(vec![rw.value(new)])
}

fn constant(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (cx, name) = (rw.cx(), rw.attr(op, "value").map(|value| rw.globals[&value]));
    let ty = buffer_type(cx, result_type(rw, op), Layout::Identity);
    Ok(vec![rw.value(NewOp::new(memref::GET_GLOBAL).attr("name", name.map(|name| cx.symbol_attr(name))).result(ty))])
}

fn select(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let [condition, yes, no] = [0, 1, 2].map(|index| rw.operand(op, index));
    let ty = rw.common_type(&[yes, no]);
    let operands = [condition, rw.convert(yes, ty)?, rw.convert(no, ty)?];
    Ok(vec![rw.emit(spirula_arith::SELECT, &operands, ty)])
}

fn cast(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (cx, source) = (rw.cx(), rw.operand(op, 0));
    let ty = memref_type(cx, result_type(rw, op), layout_and_space(cx, rw.ty(source)));
    let is_ranked = rw.ty(source).shape(cx).is_some();
    Ok(vec![build::cast(rw, source, if is_ranked { ty } else { buffer_type(cx, ty, Layout::FullyDynamic) })])
}

/// The op's slice of its operand at `whole`, in the shape of `part`.
fn subview(rw: &mut Buffers, op: OpId, whole: usize, part: Type) -> Value {
    let (slice, whole) = (Slice::of(rw, op), rw.operand(op, whole));
    let dropped = part.shape(rw.cx()).and_then(|shape| dropped_dims(&slice.shape(), shape));
    build::subview(rw, whole, &slice, &dropped.unwrap_or_default())
}

fn insert_slice(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let source = rw.operand(op, 0);
    let target = subview(rw, op, 1, rw.ty(source));
    rw.copy(source, target);
    Ok(rw.results(op).map(|_| rw.operand(op, 1)).collect())
}

fn insert(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let operands = rw.operands(op).to_vec();
    build::store(rw, operands[0], operands[1], &operands[2..]);
    Ok(vec![operands[1]])
}

fn expand_shape(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (cx, source) = (rw.cx(), rw.ty(rw.operand(op, 0)));
    let ty = result_type(rw, op)
        .shape(cx)
        .and_then(|shape| memref::expanded_type(cx, source, &reassociation(rw, op), shape));
    renamed(rw, op, memref::EXPAND_SHAPE, ty)
}

/// The source is copied unless the dimensions of each group are sure to be contiguous.
fn collapse_shape(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (cx, groups, source) = (rw.cx(), reassociation(rw, op), rw.operand(op, 0));
    let (sizes, (strides, _)) =
        (rw.ty(source).shape(cx).unwrap_or_default(), memref::strides(cx, rw.ty(source)).unwrap_or_default());
    let is_contiguous = |group: &std::ops::Range<usize>| {
        let dims = Vec::from_iter(group.clone().filter(|&dim| sizes[dim] != 1));
        dims.windows(2).all(|pair| {
            strides[pair[0]] != DYNAMIC && strides[pair[0]] == spirula::shape::product(strides[pair[1]], sizes[pair[1]])
        })
    };
    let can_view = groups.iter().all(is_contiguous) && memref::collapsed_type(cx, rw.ty(source), &groups).is_some();
    let source = if can_view { source } else { rw.contiguous(source)? };
    rw.set_operand(op, 0, source);
    renamed(rw, op, memref::COLLAPSE_SHAPE, memref::collapsed_type(cx, rw.ty(source), &groups))
}

fn reshape(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (cx, source) = (rw.cx(), rw.operand(op, 0));
    if rw.ty(source).shape(cx).is_none() {
        return Err(rw.error(op, "cannot be bufferized: a source of unknown rank may not be contiguous"));
    }
    let operands = [rw.contiguous(source)?, rw.contiguous(rw.operand(op, 1))?];
    let ty = memref_type(cx, result_type(rw, op), layout_and_space(cx, rw.ty(operands[0])));
    Ok(vec![rw.emit(memref::RESHAPE, &operands, ty)])
}

fn alloc_tensor(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let is_default = |space: &Attr| space.as_int(rw.cx()) == Some(0);
    let ty = memref_type(
        rw.cx(),
        result_type(rw, op),
        (None, rw.attr(op, "memory_space").filter(|space| !is_default(space))),
    );
    let sizes = rw.operand_group(op, "dynamic_sizes").to_vec();
    match *rw.operand_group(op, "copy") {
        [source] => Ok(vec![rw.duplicate(source, ty)?]),
        _ => Ok(vec![rw.alloc(ty, &sizes)]),
    }
}

/// Only what is plainly an allocation is freed: a view or an argument may not be one.
fn dealloc_tensor(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let buffer = rw.operand(op, 0);
    if rw.defining_op(buffer).is_some_and(|maker| rw.kind(maker) == memref::ALLOC) {
        rw.build(NewOp::new(memref::DEALLOC).operands(&[buffer]));
    }
    Ok(Vec::new())
}

fn materialize(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let [source, dest] = [0, 1].map(|index| rw.operand(op, index));
    if source != dest {
        rw.copy(source, dest);
    }
    Ok(rw.results(op).map(|_| dest).collect())
}

/// Slices and reshapes need a buffer with strides.
fn to_tensor(rw: &mut Buffers, op: OpId) -> Result<Vec<Value>> {
    let (cx, buffer) = (rw.cx(), rw.operand(op, 0));
    let is_usable = rw.ty(buffer).shape(cx).is_none() || memref::strides(cx, rw.ty(buffer)).is_some();
    Ok(vec![if is_usable { buffer } else { rw.contiguous(buffer)? }])
}
