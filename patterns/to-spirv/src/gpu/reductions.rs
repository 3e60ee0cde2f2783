//! What the rules for reductions need from Rust: scratch memory, and copies of the region that combines two values.

use spirula::{Attr, NewOp, OpId, Point, Result, Rewriter, Type, Value};
use spirula_gpu as gpu;
use spirula_legalize::LazyRules;
use spirula_memref as memref;

use super::workgroup_size;
use crate::build::{Build, combiner};

/// Marks the allocations that [`scratch_memory`] makes.
const SCRATCH: &str = "spirula.scratch";

/// Expands the `gpu.all_reduce` ops of a kernel by the rules of `workgroup.rules`.
pub(super) fn expand_all_reduces(rw: &mut Rewriter, rules: &LazyRules) -> Result<()> {
    let ops: Vec<OpId> = rw.walk().filter(|&op| rw.kind(op) == gpu::ALL_REDUCE).collect();
    if let (Some(&first), Err(why)) = (ops.first(), workgroup_size(rw.view())) {
        return Err(rw.error(first, format_args!("cannot be lowered: {why}")));
    }
    rules.apply(rw, &ops)
}

/// A memref of type `ty` that is allocated at the start of the kernel. All who ask for one type share it.
pub(crate) fn scratch_memory(rw: &mut Rewriter, ty: Type) -> Value {
    let entry = rw.entry(rw.root()).expect("a body with an op has a block");
    let allocations = rw.ops(entry).take_while(|&op| rw.attr(op, SCRATCH).is_some());
    let known = allocations.map(|op| rw.result(op, 0)).find(|&memory| rw.ty(memory) == ty);
    known.unwrap_or_else(|| {
        let new = NewOp::new(memref::ALLOC).attr(SCRATCH, Attr::UNIT).result(ty);
        let point = rw.point().expect("a rule is being applied");
        let memory = rw.at(Point::Start(entry)).value(new);
        rw.at(point);
        memory
    })
}

/// Applies the op's kind of reduction, or else its region.
pub(crate) fn combine(rw: &mut Rewriter, op: OpId, first: Value, second: Value) -> Value {
    let ty = rw.ty(first);
    if let Some(kind) = combiner(rw.cx(), rw.keyword(op, "op").unwrap_or_default(), ty) {
        return rw.apply(kind, &[first, second]);
    }
    let region = rw.inner(op).cloned().expect("a reduction of no kind has a region");
    rw.inline_copy(&region, &[first, second], &[ty]).0[0]
}
