//! Repairs the ops of a function that take or give a value at another type than they should.

use spirula::{Attr, NewOp, OpId, Point, Result, Rewriter, Type, Value, builtin};

use super::convert::convert_value;
use crate::ops::*;
use crate::{PointerType, attrs, keys, types, verify};

pub(super) fn repair(rw: &mut Rewriter) -> Result<()> {
    retype_pointers(rw);
    for op in rw.walk().collect::<Vec<_>>() {
        repair_op(rw.before(op), op).map_err(|why| rw.error(op, format_args!("cannot be repaired: {why}")))?;
    }
    Ok(())
}

/// A pointer to a variable, or into one, takes its type from that variable.
fn retype_pointers(rw: &mut Rewriter) {
    let mut pending: Vec<OpId> = rw.walk().collect();
    pending.reverse();
    // In unreachable code a chain may lead back to itself, so each op changes a limited number of times.
    let mut changes = vec![0_u8; rw.op_bound()];
    while let Some(op) = pending.pop() {
        if let Some(ty) = verify::derived_pointer(rw.view(), op)
            && let Some(pointer) = rw.results(op).next().filter(|&pointer| rw.ty(pointer) != ty)
            && let Some(count) = changes[op.index()].checked_add(1)
        {
            changes[op.index()] = count;
            rw.set_type(pointer, ty);
            pending.extend(rw.users(pointer));
        }
    }
}

fn repair_op(rw: &mut Rewriter, op: OpId) -> Result<(), String> {
    let cx = rw.cx();
    let result = rw.results(op).next().map_or(Type::NONE, |value| rw.ty(value));
    let part = |rw: &Rewriter, composite| verify::part_at(cx, composite, rw.attr(op, "indices").unwrap_or(Attr::UNIT));
    match rw.kind(op) {
        LOAD => access(rw, op, result, give),
        STORE => access(rw, op, rw.ty(rw.operand(op, 1)), |rw, op, pointee| take(rw, op, 1, pointee)),
        COPY_MEMORY => copy(rw, op),
        FUNCTION_CALL => {
            let callee = rw.attr(op, keys::CALLEE).and_then(|callee| rw.view().resolve(callee));
            let signature = callee.and_then(|(body, callee)| body.attr(callee, keys::FUNCTION_TYPE)?.as_type(cx));
            let Some((inputs, results)) = signature.and_then(|ty| ty.as_function(cx)) else { return Ok(()) };
            take_all(rw, op, inputs.iter().copied())?;
            results.first().filter(|_| result != Type::NONE).map_or(Ok(()), |&ty| give(rw, op, ty))
        }
        RETURN_VALUE => {
            let signature =
                rw.owner().and_then(|(outer, function)| outer.attr(function, keys::FUNCTION_TYPE)?.as_type(cx));
            take_all(rw, op, signature.and_then(|ty| ty.as_function(cx)).into_iter().flat_map(|ty| ty.1).copied())
        }
        MERGE => {
            let types: Vec<_> =
                rw.parent_op(op).into_iter().flat_map(|parent| rw.results(parent)).map(|value| rw.ty(value)).collect();
            take_all(rw, op, types)
        }
        SELECT => take(rw, op, 1, result).and_then(|()| take(rw, op, 2, result)),
        COMPOSITE_EXTRACT => give(rw, op, part(rw, rw.ty(rw.operand(op, 0)))?),
        COMPOSITE_INSERT => take_all(rw, op, [part(rw, result)?, result]),
        COMPOSITE_CONSTRUCT if result.shape(cx).is_none() => {
            take_all(rw, op, (0..).map_while(|index| types::element(cx, result, index)))
        }
        builtin::CAST if rw.operands(op).len() == 1 && rw.results(op).len() == 1 => {
            let converted = convert_value(rw, rw.operand(op, 0), result)?;
            if converted != rw.result(op, 0) {
                rw.replace(op, &[converted]);
            }
            Ok(())
        }
        _ => pass_arguments(rw, op),
    }
}

/// Makes an operand one of type `ty`.
fn take(rw: &mut Rewriter, op: OpId, operand: usize, ty: Type) -> Result<(), String> {
    let value = rw.operand(op, operand);
    if rw.ty(value) != ty {
        let converted = convert_value(rw, value, ty)?;
        rw.set_operand(op, operand, converted);
    }
    Ok(())
}

fn take_all(rw: &mut Rewriter, op: OpId, types: impl IntoIterator<Item = Type>) -> Result<(), String> {
    (0..rw.operands(op).len()).zip(types).try_for_each(|(operand, ty)| take(rw, op, operand, ty))
}

/// Gives the result the type `ty`, and its users the type that they had.
fn give(rw: &mut Rewriter, op: OpId, ty: Type) -> Result<(), String> {
    let result = rw.result(op, 0);
    let wanted = rw.ty(result);
    if wanted == ty {
        return Ok(());
    }
    let uses: Vec<_> = rw.uses(result).collect();
    rw.set_type(result, ty);
    let converted =
        convert_value(rw.at(Point::After(op)), result, wanted).inspect_err(|_| rw.set_type(result, wanted))?;
    uses.into_iter().for_each(|at| rw.set_use(at, converted));
    Ok(())
}

fn pass_arguments(rw: &mut Rewriter, op: OpId) -> Result<(), String> {
    for edge in rw.edges(op).to_vec() {
        for index in 0..rw.edge_args(edge).len().min(rw.args(rw.target(edge)).len()) {
            let (value, ty) = (rw.edge_args(edge)[index], rw.ty(rw.args(rw.target(edge))[index]));
            if rw.ty(value) != ty {
                let merge = rw.prev_op(op).filter(|&merge| matches!(rw.kind(merge), SELECTION_MERGE | LOOP_MERGE));
                let converted = convert_value(rw.before(merge.unwrap_or(op)), value, ty)?;
                rw.set_edge_arg(edge, index, converted);
            }
        }
    }
    Ok(())
}

/// Repairs a load or a store of a value of type `ty`. `convert` makes the value meet the pointee; where that cannot be
/// done, the pointer is made to meet the value.
fn access(
    rw: &mut Rewriter,
    op: OpId,
    ty: Type,
    convert: fn(&mut Rewriter, OpId, Type) -> Result<(), String>,
) -> Result<(), String> {
    let (cx, pointer) = (rw.cx(), rw.operand(op, 0));
    let Some(pointee) = PointerType::of(cx, rw.ty(pointer)).map(PointerType::pointee).filter(|&pointee| pointee != ty)
    else {
        return Ok(());
    };
    let Err(why) = convert(rw, op, pointee) else { return Ok(()) };
    let wanted = types::with_element(cx, rw.ty(pointer), ty);
    let repaired = first_part(rw.before(op), pointer, wanted).map_or_else(|| convert_value(rw, pointer, wanted), Ok);
    rw.set_operand(op, 0, repaired.map_err(|_| why)?);
    Ok(())
}

/// The pointer of type `wanted` to the first part, at some depth, of what `pointer` points to, if that starts there.
fn first_part(rw: &mut Rewriter, pointer: Value, wanted: Type) -> Option<Value> {
    let cx = rw.cx();
    let [whole, part] = [rw.ty(pointer), wanted].map(|ty| PointerType::of(cx, ty).map(PointerType::pointee));
    let first = |&ty: &Type| match crate::StructType::of(cx, ty) {
        Some(structure) => {
            structure.member(0).filter(|first| first.offset(cx).is_none_or(|offset| offset == 0)).map(|first| first.ty)
        }
        None => types::element(cx, ty, 0),
    };
    let depth = std::iter::successors(whole, first).take(crate::MAX_DEPTH as usize).position(|ty| Some(ty) == part)?;
    let zero = rw.value(NewOp::new(CONSTANT).attr(keys::VALUE, attrs::word(cx, 0)).result(Type::I32));
    Some(rw.value(NewOp::new(ACCESS_CHAIN).operands(&[pointer]).operands(&vec![zero; depth]).result(wanted)))
}

/// A copy between different pointees becomes a load and a store.
fn copy(rw: &mut Rewriter, op: OpId) -> Result<(), String> {
    let (target, source) = (rw.operand(op, 0), rw.operand(op, 1));
    let pointees = [target, source].map(|pointer| PointerType::of(rw.cx(), rw.ty(pointer)).map(PointerType::pointee));
    let [Some(to), Some(from)] = pointees else { return Ok(()) };
    if to == from {
        return Ok(());
    }
    let with_access = |rw: &Rewriter, new: NewOp, mask: &str| {
        let names = keys::memory_parameters("memory_access").into_iter().zip(keys::memory_parameters(mask));
        names.fold(new.attr("memory_access", rw.attr(op, mask)), |new, (name, stated)| {
            new.attr(name.1, rw.attr(op, stated.1))
        })
    };
    let source_mask =
        if rw.attr(op, "source_memory_access").is_some() { "source_memory_access" } else { "memory_access" };
    let loaded = rw.value(with_access(rw, NewOp::new(LOAD).operands(&[source]).result(from), source_mask));
    let converted = convert_value(rw, loaded, to)?;
    rw.build(with_access(rw, NewOp::new(STORE).operands(&[target, converted]), "memory_access"));
    rw.erase(op);
    Ok(())
}
