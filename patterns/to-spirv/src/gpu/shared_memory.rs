//! `gpu.dynamic_shared_memory`. Vulkan fixes the size of workgroup memory when it compiles, so it becomes an allocation.

use spirula::{DYNAMIC, OpId, Point, Result, Rewriter, Type, TypeKind, Value};
use spirula_gpu as gpu;
use spirula_memref as memref;

use crate::features::Features;
use crate::indices::known_int;
use crate::memory::element_bits;

/// The attribute of a kernel that has the bytes which every launch of it gives.
pub(super) const LAUNCHED_BYTES: &str = "spirula.dynamic_shared_memory_size";

/// Puts one allocation in place of all such ops of a kernel. It has the size that the launches give, or else just
/// enough for the kernel's views of it.
pub(super) fn allocate(rw: &mut Rewriter, features: Features) -> Result<()> {
    let cx = rw.cx();
    let ops: Vec<OpId> = rw.walk().filter(|&op| rw.kind(op) == gpu::DYNAMIC_SHARED_MEMORY).collect();
    let Some(&first) = ops.first() else { return Ok(()) };
    let Some((outer, kernel)) = rw.owner().filter(|(outer, op)| super::is_kernel(outer, *op)) else {
        return Err(rw.error(first, "is lowered only in a kernel; --gpu-isolate-kernels inlines"));
    };
    let users: Vec<OpId> = ops.iter().flat_map(|&op| rw.users(rw.result(op, 0))).collect();
    let viewed = users.into_iter().try_fold(0, |end: i64, user| Some(end.max(end_of_view(rw, features, user)?)));
    let bytes = match (outer.int_attr(kernel, LAUNCHED_BYTES), viewed) {
        (Some(given), Some(needed)) if given < needed => {
            return Err(rw.error(first, format_args!("has views of {needed} bytes, but the launch gives {given}")));
        }
        (Some(bytes), _) | (None, Some(bytes)) => bytes,
        (None, None) => {
            let why = "has no size that Vulkan can know before it runs: launch the kernel with one constant \
                       `dynamic_shared_memory_size`, or take only views with constant offsets and sizes";
            return Err(rw.error(first, why));
        }
    };

    let ty = rw.ty(rw.result(first, 0));
    let mut sized = ty.kind(cx).clone();
    if let TypeKind::MemRef { shape, .. } = &mut sized {
        *shape = Some([bytes].into());
    }
    let entry = rw.entry(rw.root()).expect("a body with an op has a block");
    let loc = rw.loc(first);
    let memory = memref::build::alloc(rw.at(Point::Start(entry)).located(loc), cx.ty(sized), &[]);
    let memory = rw.emit(memref::CAST, &[memory], ty);
    ops.into_iter().for_each(|op| rw.replace(op, &[memory]));
    Ok(())
}

/// The byte at which a `memref.view` ends, if that is known.
fn end_of_view(rw: &Rewriter, features: Features, op: OpId) -> Option<i64> {
    let cx = rw.cx();
    let ty: Type = rw.ty(rw.results(op).next().filter(|_| rw.kind(op) == memref::VIEW)?);
    let known = |&value: &Value| known_int(rw, value).filter(|&number| number >= 0);
    let mut given = rw.operands(op)[1..].iter().map(known);
    let offset = given.next()??;
    let mut bits = element_bits(cx, features, ty.element(cx)).ok()?;
    for &size in ty.shape(cx)? {
        bits = bits.checked_mul(if size == DYNAMIC { given.next()?? } else { size })?;
    }
    offset.checked_add(bits.checked_add(7)? / 8)
}
