//! `--opencl-lower-types`: splits vectors of 8 and 16, makes scalars of one-lane vectors, and widens odd integers.
//! Only values have such types by now, since memory is arrays of types that Vulkan has.

use spirula::{Body, Context, OpId, Result, Rewriter, Type, TypeReplacer};
use spirula_legalize::OddIntegers;
use spirula_legalize::vectors::WideVectors;
use spirula_spirv::{ExecutionModel, ops};

use crate::build::{lane_count, pointee};
use crate::module::Kernel;
use crate::pointers::is_atomic;

pub(crate) fn lower(module: &mut Rewriter, vectors: &WideVectors, integers: &OddIntegers) -> Result<()> {
    for kernel in Kernel::all(module, ExecutionModel::GLCompute)? {
        module.enter(kernel.function, |rw| {
            spirula_spirv::flatten_regions(rw);
            spirula_spirv::cfg::remove_unreachable_blocks(rw);
            if let Some(op) = access_of_lacking_type(rw) {
                let why = "accesses a type that Vulkan lacks: run `--opencl-lower-pointers` first";
                return Err(kernel.refuse(rw, op, why));
            }
            vectors.split(rw).map_err(|refusal| kernel.refuse(rw, refusal.op, refusal.why))?;
            integers
                .widen(rw)
                .map_err(|refusal| kernel.refuse(rw, refusal.op, format_args!("cannot be widened: {}", refusal.why)))
        })?;
    }
    Ok(())
}

fn vulkan_lacks(cx: &Context, ty: Type) -> bool {
    match lane_count(cx, ty) {
        Some(lanes) => !(2..=4).contains(&lanes),
        None => ty.int_width(cx).is_some_and(|width| ![1, 8, 16, 32, 64].contains(&width)),
    }
}

/// The first load, store or atomic of memory that holds, at any depth, a type that Vulkan lacks.
fn access_of_lacking_type(body: &Body) -> Option<OpId> {
    let cx = body.cx();
    // A type holds such a one exactly if replacing all those changes it.
    let replacer = TypeReplacer::new(cx, |ty| vulkan_lacks(cx, ty).then_some(Type::I32));
    let is_access = |op| matches!(body.kind(op), ops::LOAD | ops::STORE) || is_atomic(body.kind(op));
    body.walk().find(|&op| is_access(op) && pointee(body, body.operand(op, 0)).is_some_and(|ty| replacer.ty(ty) != ty))
}
