//! `--spirv-clamp-indices`: keeps each index of an access chain inside what it indexes.
//!
//! As in spirv-opt, an index counts as signed, so a negative one becomes 0.

use spirula::{NewOp, OpId, Param, Result, Rewriter, Type, Value, eval};
use spirula_spirv::{
    ArrayType, Capability, CooperativeMatrixType, Decoration, RuntimeArrayType, StorageClass, StructType, attrs, build,
    constant, declares, is_access_chain, keys, ops, types,
};

/// Works on one function.
pub(crate) fn clamp_indices(rw: &mut Rewriter) -> Result<()> {
    let free_pointers =
        [Capability::Addresses, Capability::VariablePointers, Capability::VariablePointersStorageBuffer];
    if let Some((module, function)) = rw.owner()
        && declares(rw.view(), &free_pointers)
    {
        return Err(module.error(function, "may compute pointers freely, so clamping indices would not make it safe"));
    }
    for op in rw.ops_in_dominance_order() {
        if is_access_chain(rw, op) {
            clamp_chain(rw, op)?;
        } else if matches!(
            rw.kind(op),
            ops::PTR_ACCESS_CHAIN
                | ops::UNTYPED_ACCESS_CHAIN_KHR
                | ops::UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR
                | ops::UNTYPED_PTR_ACCESS_CHAIN_KHR
        ) {
            return Err(rw.error(op, "has an index whose bound is not known"));
        }
    }
    Ok(())
}

fn clamp_chain(rw: &mut Rewriter, chain: OpId) -> Result<()> {
    let cx = rw.cx();
    let Some(mut composite) = build::pointee(rw, rw.operand(chain, 0)) else { return Ok(()) };
    for position in 1..rw.operands(chain).len() {
        let index = rw.operand(chain, position);
        let known = constant::index(rw.view(), index);
        if StructType::of(cx, composite).is_none() {
            let clamped = match types::element_count(cx, composite) {
                Some(count) => clamp_to_count(rw.before(chain), index, count),
                None => {
                    let Some(length) = length(rw.before(chain), chain, position, composite) else {
                        let ty = cx.display(composite);
                        return Err(rw.error(chain, format_args!("indexes a '{ty}', whose length is not known")));
                    };
                    clamp_to_length(rw, index, length)
                }
            };
            rw.set_operand(chain, position, clamped);
        }
        composite = types::element(cx, composite, known.unwrap_or(0) as usize).unwrap_or(Type::NONE);
    }
    Ok(())
}

fn width(rw: &Rewriter, value: Value) -> u32 {
    rw.ty(value).int_width(rw.cx()).unwrap_or(32)
}

/// The greatest signed integer of this width.
fn greatest(width: u32) -> i64 {
    i64::MAX >> 64_u32.saturating_sub(width)
}

fn clamp_to_count(rw: &mut Rewriter, index: Value, count: usize) -> Value {
    let last = (count.saturating_sub(1) as i64).min(greatest(width(rw, index)));
    let ty = rw.ty(index);
    if let Some(bits) = eval::scalar_constant(rw, index).and_then(|index| index.as_int()?.to_u64()) {
        return match bits {
            _ if bits <= last as u64 => index,
            _ if bits > greatest(width(rw, index)) as u64 => build::int(rw, ty, 0),
            _ => build::int(rw, ty, last),
        };
    }
    let [first, last] = [0, last].map(|bound| build::int(rw, ty, bound));
    rw.emit(ops::GL_S_CLAMP, &[index, first, last], ty)
}

/// An empty array has no index that is in bounds, and gets 0.
fn clamp_to_length(rw: &mut Rewriter, index: Value, length: Value) -> Value {
    let width = width(rw, index).max(width(rw, length));
    let ty = rw.cx().int_type(width);
    let extend = if rw.ty(index).int_width(rw.cx()) == Some(width) { ops::BITCAST } else { ops::S_CONVERT };
    let index = build::convert(rw, extend, index, ty);
    let length = build::resize(rw, length, ty);
    let [zero, one, greatest] = [0, 1, greatest(width)].map(|number| build::int(rw, ty, number));
    let length = rw.emit(ops::GL_U_CLAMP, &[length, one, greatest], ty);
    let last = build::binary(rw, ops::I_SUB, length, one);
    rw.emit(ops::GL_S_CLAMP, &[index, zero, last], ty)
}

/// The length of the array that the operand at `position` of a chain indexes, which is no plain constant.
fn length(rw: &mut Rewriter, chain: OpId, position: usize, array: Type) -> Option<Value> {
    let cx = rw.cx();
    if let Some(&[_, Param::Attr(length), ..]) = array.params(cx, ArrayType::MNEMONIC) {
        let (module, constant) = rw.view().resolve(length)?;
        let default = module.attr(constant, "default_value").and_then(|value| value.ty(cx));
        let ty = module.type_attr(constant, keys::TYPE).or(default)?;
        return Some(build::reference_of(rw, length.as_symbol(cx)?, ty));
    }
    if CooperativeMatrixType::of(cx, array).is_some() {
        let new = NewOp::new(ops::KHR_COOPERATIVE_MATRIX_LENGTH).attr("cooperative_matrix_type", cx.type_attr(array));
        return Some(rw.value(new.result(Type::I32)));
    }
    // Only a descriptor knows how long its buffer is.
    let class = types::storage_class(cx, rw.ty(rw.operand(chain, 0)))?;
    RuntimeArrayType::of(cx, array).filter(|_| class != StorageClass::PhysicalStorageBuffer)?;
    // The way to the array, whose last step picks it from its block. An earlier chain may have gone that way.
    let mut way = rw.operands(chain)[..position].to_vec();
    while let [address] = way[..] {
        let earlier =
            rw.defining_op(address).filter(|&op| is_access_chain(rw, op) || rw.kind(op) == ops::COPY_OBJECT)?;
        way = rw.operands(earlier).to_vec();
    }
    let member = constant::index(rw.view(), way.pop()?)?;
    let block = build::access_chain(rw, way[0], &way[1..]);
    let non_uniform = Decoration::NonUniform.key();
    if let Some(new) = rw.defining_op(block).filter(|_| way.len() > 1) {
        let mark = rw.attr(chain, non_uniform);
        rw.set_attr(new, non_uniform, mark);
    }
    let new = NewOp::new(ops::ARRAY_LENGTH).operands(&[block]).attr("array_member", attrs::word(cx, member));
    Some(rw.value(new.result(Type::I32)))
}
