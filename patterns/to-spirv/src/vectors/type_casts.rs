//! Makes the loads and stores of the result of a `vector.type_cast` access its source.

use spirula::{AffineMap, DYNAMIC, Match, NewOp, OpId, Rewriter, Type, Value};
use spirula_memref as memref;
use spirula_ub as ub;
use spirula_vector as vector;
use spirula_vector::build::Transfer;

use crate::build::Build;

pub(super) fn bypass(rw: &mut Rewriter, cast: OpId) -> Match {
    let (cx, source, result) = (rw.cx(), rw.operand(cast, 0), rw.result(cast, 0));
    if rw.ty(source) == rw.ty(result) {
        rw.replace(cast, &[source]);
        return Ok(());
    }
    let [source_rank, rank] = [source, result].map(|memref| rw.ty(memref).shape(cx).map_or(0, <[_]>::len));
    let joins = rank <= source_rank && rw.ty(result).element(cx).is_vector(cx);
    let is_private = rw.defining_op(source).is_some_and(|op| rw.kind(op) == memref::ALLOCA)
        && matches!(rw.ty(source).kind(cx), spirula::TypeKind::MemRef { space: None, .. });
    for user in rw.users(result).collect::<Vec<_>>() {
        let stored = match rw.kind(user) {
            memref::LOAD => None,
            memref::STORE if joins || is_private => Some(rw.operand(user, 0)),
            memref::STORE => return Err("a part of a vector can be stored only in an invocation's own memory".into()),
            _ => return Err("only `memref.load` and `memref.store` may use its result".into()),
        };
        let (indices, element) = (rw.operand_group(user, "indices").to_vec(), rw.ty(result).element(cx));
        rw.before(user);
        let read = if joins {
            block(rw, source, indices, stored, element)
        } else {
            part(rw, source, &indices, stored, element)
        };
        rw.replace(user, read.as_slice());
    }
    rw.erase(cast);
    Ok(())
}

/// Reads or writes a vector of type `ty` that is all the elements at some first indices.
fn block(rw: &mut Rewriter, base: Value, mut indices: Vec<Value>, stored: Option<Value>, ty: Type) -> Option<Value> {
    let (rank, element) = (rw.ty(base).shape(rw.cx()).map_or(0, <[_]>::len), rw.ty(base).element(rw.cx()));
    let in_bounds = vec![true; rank - indices.len()];
    indices.resize(rank, rw.int(Type::INDEX, 0));
    let map = AffineMap::minor_identity(rank, in_bounds.len());
    let transfer = Transfer { base, indices: &indices, map, in_bounds: &in_bounds, mask: None };
    if let Some(vector) = stored {
        transfer.write(rw, vector);
        return None;
    }
    let padding = rw.emit(ub::POISON, &[], element);
    Some(transfer.read(rw, padding, ty))
}

/// Reads or writes a value of type `ty` that is a part of one element, at the indices past those of the memref.
fn part(rw: &mut Rewriter, base: Value, indices: &[Value], stored: Option<Value>, ty: Type) -> Option<Value> {
    let (cx, element) = (rw.cx(), rw.ty(base).element(rw.cx()));
    let (outer, inner) = indices.split_at(rw.ty(base).shape(cx).map_or(0, <[_]>::len));
    let whole = rw.value(NewOp::new(memref::LOAD).operands(&[base]).operands(outer).result(element));
    let position = cx.int_array_attr(Type::I64, inner.iter().map(|_| DYNAMIC));
    let at_position = |kind, operands: &[Value]| {
        NewOp::new(kind).operands(operands).operands(inner).attr("static_position", position)
    };
    let Some(stored) = stored else { return Some(rw.value(at_position(vector::EXTRACT, &[whole]).result(ty))) };
    let changed = rw.value(at_position(vector::INSERT, &[stored, whole]).result(element));
    rw.build(NewOp::new(memref::STORE).operands(&[changed, base]).operands(outer));
    None
}
