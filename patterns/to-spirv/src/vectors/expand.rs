//! Rewrites `vector.mask`, and the accesses that the lowering of memory does not know, before that runs. They become
//! transfers, or a `memref.load` or `memref.store` for each lane.

use spirula::eval::Datum;
use spirula::{AffineMap, Match, NewOp, OpId, OpKind, Refusal, Result, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_memref as memref;
use spirula_scf::build::if_then;
use spirula_vector::build::Transfer;
use spirula_vector::{self as vector, Access, positions};

use super::reductions::{promote, reduce};
use super::{check_types, constant, type_casts};
use crate::build::Build;
use crate::features::Features;

/// The ops on memory that [`expand`] rewrites.
pub(crate) const ACCESSES: [OpKind; 7] = [
    vector::COMPRESS_STORE,
    vector::EXPAND_LOAD,
    vector::GATHER,
    vector::MASKED_LOAD,
    vector::MASKED_STORE,
    vector::SCATTER,
    vector::TYPE_CAST,
];

/// Rewrites the ops of a body, but none that touches memory if that is to be kept as it is.
pub(crate) fn expand(rw: &mut Rewriter, features: Features, keeps_memory: bool) -> Result<()> {
    let is_expanded = |&op: &OpId| rw.kind(op) == vector::MASK || ACCESSES.contains(&rw.kind(op));
    for op in rw.walk().filter(is_expanded).collect::<Vec<_>>() {
        if rw.is_erased(op) {
            continue;
        }
        let subject = if rw.kind(op) == vector::MASK { vector::masked_op(rw, op).unwrap_or(op) } else { op };
        if keeps_memory && (rw.kind(op) == vector::TYPE_CAST || Access::of(rw, subject).is_some()) {
            continue;
        }
        rw.before(op);
        let outcome = match rw.kind(op) {
            vector::MASK => unmask(rw, op, features),
            vector::TYPE_CAST => type_casts::bypass(rw, op),
            _ => access(rw, op, None, features).map(|read| rw.replace(op, read.as_slice())),
        };
        outcome.map_err(|why| rw.error(subject, format_args!("cannot be lowered: {why}")))?;
    }
    Ok(())
}

fn unmask(rw: &mut Rewriter, op: OpId, features: Features) -> Match {
    let (mask, passthru) = (rw.operand(op, 0), rw.operand_group(op, "passthru").first().copied());
    let inner = vector::masked_op(rw, op);
    let mut results: Vec<Value> = match inner {
        Some(inner) if Access::of(rw, inner).is_some() => {
            access(rw, inner, Some(mask), features)?.into_iter().collect()
        }
        Some(inner) => vec![reduce(rw, inner, Some(mask), features)?],
        None => rw
            .entry(rw.regions(op)[0])
            .and_then(|block| rw.last_op(block))
            .map_or(Vec::new(), |end| rw.operands(end).to_vec()),
    };
    if let Some(passthru) = passthru {
        let conditions = match inner {
            Some(read) => mask_in_vector_order(rw, read, mask),
            None if rw.ty(mask).shape(rw.cx()) == rw.ty(passthru).shape(rw.cx()) => mask,
            None => return Err("its mask and its passthru differ in shape".into()),
        };
        results[0] = rw.apply(arith::SELECT, &[conditions, results[0], passthru]);
    }
    rw.replace(op, &results);
    Ok(())
}

/// The mask of a transfer, with a lane for each of the vector's.
fn mask_in_vector_order(rw: &mut Rewriter, transfer: OpId, mask: Value) -> Value {
    let ty = rw.ty(rw.result(transfer, 0)).with_element(rw.cx(), Type::I1);
    let order = Access::of(rw, transfer).map_or(Vec::new(), |access| {
        let sizes = ty.shape(rw.cx()).unwrap_or_default();
        positions(sizes).map(|position| access.mask_lane(&position)).collect()
    });
    let lanes = rw.split_lanes(mask);
    rw.join_lanes(&Vec::from_iter(order.into_iter().map(|lane| lanes[lane])), ty)
}

/// Builds an access anew, only where `outer` is set too. Gives the vector that it reads.
fn access(rw: &mut Rewriter, op: OpId, outer: Option<Value>, features: Features) -> Result<Option<Value>, Refusal> {
    check_types(rw, op, features)?;
    let access = Access::of(rw, op).ok_or("it is no access")?;
    let Access { base, vector, writes, fallback, offsets, is_packed, .. } = access;
    if !rw.ty(base).is_memref(rw.cx()) {
        return Err("Vulkan has no tensors".into());
    }
    let is_transfer = matches!(rw.kind(op), vector::TRANSFER_READ | vector::TRANSFER_WRITE);
    if !is_transfer && offsets.is_none() && access.axes.contains(&None) {
        return Err("its memref has fewer dimensions than its vector".into());
    }
    let (corner, in_bounds, own) = (access.corner.to_vec(), access.in_bounds, access.mask);
    let mask = own.into_iter().chain(outer).reduce(|own, outer| rw.apply(arith::ANDI, &[own, outer]));
    let mask = mask.ok_or("it has no mask")?;
    if offsets.is_some() || is_packed {
        return lane_by_lane(rw, &Lanes { base, corner, vector, fallback, offsets }, mask);
    }

    let given = rw.attr(op, "permutation_map").and_then(|map| map.as_map(rw.cx())).filter(|_| is_transfer).cloned();
    let map = given.unwrap_or_else(|| AffineMap::minor_identity(corner.len(), in_bounds.len()));
    let transfer = Transfer { base, indices: &corner, map, in_bounds: &in_bounds, mask: Some(mask) };
    let ty = rw.ty(vector);
    Ok(match fallback {
        _ if writes => {
            transfer.write(rw, vector);
            None
        }
        Some(pass_thru) if !is_transfer => {
            let element = ty.element(rw.cx());
            let padding = constant(rw, Datum::zero(rw.cx(), element), element)?;
            let read = transfer.read(rw, padding, ty);
            Some(rw.apply(arith::SELECT, &[mask, read, pass_thru]))
        }
        padding => padding.map(|padding| transfer.read(rw, padding, ty)),
    })
}

/// A gather, a scatter, an expanding load or a compressing store. Only those that read have a `fallback`, and only the
/// first two `offsets`.
struct Lanes {
    base: Value,
    corner: Vec<Value>,
    vector: Value,
    fallback: Option<Value>,
    offsets: Option<Value>,
}

fn lane_by_lane(rw: &mut Rewriter, access: &Lanes, mask: Value) -> Result<Option<Value>, Refusal> {
    let (cx, ty) = (rw.cx(), rw.ty(access.vector));
    let (&start, outer) = access.corner.split_last().ok_or("its memref has no dimension")?;
    let conditions = rw.split_lanes(mask);
    let offsets = access.offsets.map(|offsets| rw.split_lanes(offsets));
    let mut lanes = rw.split_lanes(access.fallback.unwrap_or(access.vector));
    let mut next = start;
    for (lane, position) in positions(ty.shape(cx).unwrap_or_default()).enumerate() {
        let mut indices = outer.to_vec();
        if let Some(offsets) = &offsets {
            let offset = promote(rw, offsets[lane], Type::INDEX);
            indices.push(rw.apply(arith::ADDI, &[start, offset]));
        } else {
            // Each row of the vector has its own row of the memref, in which the chosen lanes follow each other.
            for (index, &row) in indices.iter_mut().rev().zip(position.iter().rev().skip(1)) {
                let row = rw.int(Type::INDEX, row);
                *index = rw.apply(arith::ADDI, &[*index, row]);
            }
            let own = if position.last() == Some(&0) { start } else { next };
            let taken = rw.resize(conditions[lane], Type::INDEX);
            next = rw.apply(arith::ADDI, &[own, taken]);
            indices.push(own);
        }
        let value = lanes[lane];
        if access.fallback.is_some() {
            let load = NewOp::new(memref::LOAD).operands(&[access.base]).operands(&indices).result(ty.element(cx));
            lanes[lane] = if_then(rw, conditions[lane], &[value], |rw| rw.value(load));
        } else {
            let store = NewOp::new(memref::STORE).operands(&[value, access.base]).operands(&indices);
            if_then(rw, conditions[lane], &[], |rw| _ = rw.build(store));
        }
    }
    Ok(access.fallback.map(|_| rw.join_lanes(&lanes, ty)))
}
