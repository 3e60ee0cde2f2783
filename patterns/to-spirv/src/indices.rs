//! The values of `index` that are known before a kernel runs, and the check that they fit in 32 bits.

use rustc_hash::FxHashMap;
use spirula::eval::{self, Datum, Inputs};
use spirula::num::Int;
use spirula::{DYNAMIC, Error, OpId, Result, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_gpu as gpu;
use spirula_index as index;
use spirula_memref as memref;
use spirula_spirv::keys;

/// The end of every error about a number that is too large for a 32-bit `index`.
pub(crate) const USE_64_BITS: &str = "an index has 32 bits unless the option use-64bit-index is given";

/// How many ops deep [`known_int`] looks.
const MAX_DEPTH: u32 = 8;

/// Constant evaluation: the integer that a value is in every run. It may be computed from constants, static sizes of
/// memrefs and the size of the workgroup.
pub(crate) fn known_int(rw: &Rewriter, value: Value) -> Option<i64> {
    known_datum(rw, value, MAX_DEPTH)?.as_int()?.to_i64()
}

fn known_datum(rw: &Rewriter, value: Value, depth: u32) -> Option<Datum> {
    let op = rw.defining_op(value)?;
    evaluate(rw, op, |operand| known_datum(rw, operand, depth.checked_sub(1)?))
}

/// The only result of an op, where `operand` tells what is known of its operands. An `index` has 64 bits here.
fn evaluate(rw: &Rewriter, op: OpId, operand: impl Fn(Value) -> Option<Datum>) -> Option<Datum> {
    let cx = rw.cx();
    let number = match (rw.kind(op), rw.operands(op)) {
        (memref::DIM, &[source, axis]) => {
            let axis = usize::try_from(operand(axis)?.as_int()?.to_i64()?).ok()?;
            rw.ty(source).shape(cx)?.get(axis).copied().filter(|&size| size != DYNAMIC)?
        }
        (gpu::BLOCK_DIM, _) => {
            let axis = gpu::DIMENSIONS.value(rw.keyword(op, "dimension")?)?;
            crate::gpu::workgroup_size(rw.view()).ok()?[axis as usize].into()
        }
        (kind, operands) if rw.results(op).len() == 1 && operands.len() <= 3 => {
            let data: Vec<Datum> = operands.iter().copied().map(operand).collect::<Option<_>>()?;
            let types = rw.types_of(operands.iter().copied());
            let result = rw.types_of(rw.results(op));
            let inputs = Inputs::new(cx, kind, rw.attrs(op), &types, &result, &data);
            return inputs.with_index_width(64).evaluate().ok()?.pop();
        }
        _ => return None,
    };
    Some(Int::new(64, number).into())
}

/// The first of these numbers that a signed 32-bit integer cannot hold.
pub(crate) fn first_too_wide(datum: &Datum) -> Option<i64> {
    match datum {
        Datum::List(lanes) => lanes.iter().find_map(first_too_wide),
        _ => datum.as_int()?.to_i64().filter(|&number| i32::try_from(number).is_err()),
    }
}

/// Refuses each `index` that is known to need more than 32 bits. `ops` are in dominance order.
pub(crate) fn check_32_bits(rw: &mut Rewriter, ops: &[OpId]) -> Result<()> {
    let cx = rw.cx();
    let mut known: FxHashMap<Value, Datum> = FxHashMap::default();
    for &op in ops {
        let is_index = |&value: &Value| rw.ty(value).element(cx) == Type::INDEX;
        let Some(result) = rw.results(op).next().filter(is_index).filter(|&result| rw.has_uses(result)) else {
            continue;
        };
        let operand = |value: Value| match known.get(&value) {
            Some(datum) => Some(datum.clone()),
            None if is_index(&value) => eval::constant(rw, value),
            None => known_datum(rw, value, MAX_DEPTH),
        };
        if let Some(amount) = shift_amount(rw, op, operand).filter(|amount| (32..64).contains(amount)) {
            return Err(rw.error(op, format_args!("shifts by {amount} bits, but {USE_64_BITS}")));
        }
        let Some(datum) = evaluate(rw, op, operand) else { continue };
        if let Some(number) = first_too_wide(&datum)
            && !saturate_bound(rw, op, number)
        {
            return Err(Error::at(cx, rw.loc(op), format_args!("the index {number} does not fit: {USE_64_BITS}")));
        }
        known.insert(result, datum);
    }
    Ok(())
}

/// The largest number of bits by which an op is known to shift.
fn shift_amount(rw: &Rewriter, op: OpId, known: impl Fn(Value) -> Option<Datum>) -> Option<i64> {
    if !matches!(rw.kind(op), arith::SHLI | arith::SHRUI | arith::SHRSI | index::SHL | index::SHRU | index::SHRS) {
        return None;
    }
    match known(rw.operand(op, 1))? {
        Datum::List(lanes) => lanes.iter().filter_map(|lane| lane.as_int()?.to_i64()).max(),
        amount => amount.as_int()?.to_i64(),
    }
}

/// Front ends write "no limit" as a minimum with a huge constant. The nearest 32-bit number limits a 32-bit index just
/// as little, so this gives a constant that value if such limits are its only uses. Returns whether it did.
fn saturate_bound(rw: &mut Rewriter, op: OpId, number: i64) -> bool {
    let result = rw.result(op, 0);
    let is_scalar_constant = matches!(rw.kind(op), arith::CONSTANT | index::CONSTANT) && rw.ty(result) == Type::INDEX;
    let (limits, nearest) =
        if number > 0 { ([arith::MINSI, index::MINS], i32::MAX) } else { ([arith::MAXSI, index::MAXS], i32::MIN) };
    if !is_scalar_constant || !rw.users(result).all(|user| limits.contains(&rw.kind(user))) {
        return false;
    }
    let nearest = rw.cx().int_attr(Type::INDEX, nearest.into());
    rw.set_attr(op, keys::VALUE, nearest);
    true
}
