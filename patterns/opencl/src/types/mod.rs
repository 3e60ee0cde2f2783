//! `--opencl-lower-types`: splits vectors of 8 and 16, makes scalars of one-lane vectors, and widens odd integers.
//! Only values have such types by now, since memory is arrays of types that Vulkan has.

mod vectors;

use spirula::{Attr, Body, Context, OpId, Result, Rewriter, Type, TypeReplacer, Value};
use spirula_spirv::{ExecutionModel, constant, ops, types};

use crate::build::pointee;
use crate::module::Kernel;
use crate::pointers::is_atomic;

pub(crate) fn lower(module: &mut Rewriter) -> Result<()> {
    for kernel in Kernel::all(module, ExecutionModel::GLCompute)? {
        module.enter(kernel.function, |rw| {
            spirula_spirv::flatten_regions(rw);
            spirula_spirv::cfg::remove_unreachable_blocks(rw);
            refuse_odd_memory(rw, &kernel)?;
            vectors::lower(rw, &kernel)?;
            spirula_legalize::widen_odd_integers(rw)
                .map_err(|refusal| kernel.refuse(rw, refusal.op, format_args!("cannot be widened: {}", refusal.why)))
        })?;
    }
    Ok(())
}

fn refuse_odd_memory(body: &Body, kernel: &Kernel) -> Result<()> {
    let cx = body.cx();
    let is_odd_integer = |ty: Type| ty.int_width(cx).is_some_and(|width| ![1, 8, 16, 32, 64].contains(&width));
    let types =
        TypeReplacer::new(cx, |ty| if is_odd_integer(ty) { Some(Type::I32) } else { vectors::stand_in(cx, ty) });
    let mut accesses =
        body.walk().filter(|&op| matches!(body.kind(op), ops::LOAD | ops::STORE) || is_atomic(body.kind(op)));
    let is_odd = |&op: &OpId| pointee(body, body.operand(op, 0)).is_some_and(|ty| types.ty(ty) != ty);
    accesses.find(is_odd).map_or(Ok(()), |op| {
        Err(kernel.refuse(body, op, "accesses a type that Vulkan lacks: run `--opencl-lower-pointers` first"))
    })
}

fn block_arguments(body: &Body) -> Vec<Value> {
    body.blocks(body.root()).flat_map(|block| body.args(block)).copied().collect()
}

/// A constant of type `old` as one of type `new`. `leaf` converts the parts that it can, and the rest are composites
/// of the same shape.
fn convert_constant(
    cx: &Context,
    value: Attr,
    [old, new]: [Type; 2],
    leaf: &impl Fn(Attr, [Type; 2]) -> Option<Attr>,
) -> Option<Attr> {
    if old == new || value == constant::null(cx) || value == constant::undef(cx) {
        return Some(value);
    }
    leaf(value, [old, new]).or_else(|| {
        let element = |index| {
            let types = [types::element(cx, old, index)?, types::element(cx, new, index)?];
            convert_constant(cx, constant::element(cx, value, old, index)?, types, leaf)
        };
        let elements = (0..types::element_count(cx, old)?).map(element).collect::<Option<Vec<_>>>()?;
        Some(constant::composite(cx, new, &elements))
    })
}
