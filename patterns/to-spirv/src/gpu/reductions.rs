//! The reductions that no one SPIR-V op does: across a workgroup, and in a subgroup's strided clusters.

use spirula::{Match, NewOp, OpId, Pattern, Point, Result, Rewriter, Type, TypeKind, Value};
use spirula_arith as arith;
use spirula_gpu as gpu;
use spirula_memref as memref;
use spirula_scf::build::{do_while, if_then};
use spirula_spirv::Capability;

use super::workgroup_size;
use crate::build::{Build, combiner};
use crate::features::Features;

/// The workgroup memory through which a kernel's invocations trade values: for each type, an element per invocation.
#[derive(Default)]
pub(super) struct Scratch(Vec<(Type, Value)>);

impl Scratch {
    /// The memref of `count` elements of type `ty` that `op` is to use. Building it moves the rewriter's point.
    pub(super) fn for_type(&mut self, rw: &mut Rewriter, op: OpId, ty: Type, count: i64) -> Value {
        if let Some(&(_, memory)) = self.0.iter().find(|known| known.0 == ty) {
            return memory;
        }
        let cx = rw.cx();
        let space = Some(cx.int_attr(Type::I64, 3));
        let memref = cx.ty(TypeKind::MemRef { shape: Some([count].into()), element: ty, layout: None, space });
        let entry = rw.entry(rw.root()).expect("a body with an op has a block");
        let memory = rw.before(op).at(Point::Start(entry)).emit(memref::ALLOC, &[], memref);
        self.0.push((ty, memory));
        memory
    }
}

/// Expands the `gpu.all_reduce` ops of a kernel.
pub(super) fn expand_all_reduces(rw: &mut Rewriter, scratch: &mut Scratch) -> Result<()> {
    for op in rw.walk().filter(|&op| rw.kind(op) == gpu::ALL_REDUCE).collect::<Vec<_>>() {
        let size = workgroup_size(rw.view()).map_err(|why| rw.error(op, format_args!("cannot be lowered: {why}")))?;
        let ty = rw.ty(rw.operand(op, 0));
        let count = size.iter().fold(1_i64, |count, &size| count.saturating_mul(size.into()));
        let memory = scratch.for_type(rw, op, ty, count);
        let result = reduce_in_tree(rw.before(op), op, memory, size, count);
        rw.replace(op, &[result]);
    }
    Ok(())
}

/// The number of the invocation in its workgroup.
pub(super) fn own_place(rw: &mut Rewriter, size: [u32; 3]) -> Value {
    let mut place = None;
    for (axis, size) in ["x", "y", "z"].into_iter().zip(size).rev().filter(|&(axis, size)| size > 1 || axis == "x") {
        let id = rw.value(
            NewOp::new(gpu::THREAD_ID)
                .attr("dimension", rw.cx().keyword_attr(gpu::THREAD_ID, "dimension", axis))
                .result(Type::INDEX),
        );
        let outer = place.map(|outer| rw.with_int(arith::MULI, outer, size.into()));
        place = Some(outer.map_or(id, |outer| rw.apply(arith::ADDI, &[outer, id])));
    }
    place.expect("there is an x axis")
}

/// Combines neighbours, then neighbouring pairs, and so on, so that the operands keep their order.
fn reduce_in_tree(rw: &mut Rewriter, op: OpId, scratch: Value, size: [u32; 3], count: i64) -> Value {
    let value = rw.operand(op, 0);
    let own = own_place(rw, size);
    let ty = rw.ty(value);
    let barrier = |rw: &mut Rewriter| _ = rw.build(NewOp::new(gpu::BARRIER));
    let store = |rw: &mut Rewriter, value| _ = rw.build(NewOp::new(memref::STORE).operands(&[value, scratch, own]));
    store(rw, value);
    barrier(rw);
    let one = rw.int(Type::INDEX, 1);
    do_while(rw, [one], |rw, [distance]| {
        let span = rw.apply(arith::ADDI, &[distance, distance]);
        let partner = rw.apply(arith::ADDI, &[own, distance]);
        let low_bits = rw.with_int(arith::SUBI, span, 1);
        let within_span = rw.apply(arith::ANDI, &[own, low_bits]);
        let conditions = [rw.compare_to("eq", within_span, 0), rw.compare_to("ult", partner, count)];
        let takes_part = rw.apply(arith::ANDI, &conditions);
        if_then(rw, takes_part, &[], |rw| {
            let terms = [own, partner].map(|place| rw.emit(memref::LOAD, &[scratch, place], ty));
            let combined = combine(rw, op, terms);
            store(rw, combined);
        });
        barrier(rw);
        (rw.compare_to("ult", span, count), [span])
    });
    let first = rw.int(Type::INDEX, 0);
    let result = rw.emit(memref::LOAD, &[scratch, first], ty);
    barrier(rw);
    result
}

/// Applies the op's kind of reduction, or else its region.
fn combine(rw: &mut Rewriter, op: OpId, terms: [Value; 2]) -> Value {
    let ty = rw.ty(terms[0]);
    if let Some(kind) = combiner(rw, rw.keyword(op, "op").unwrap_or_default(), ty) {
        return rw.apply(kind, &terms);
    }
    let inner = rw.inner(op).cloned();
    let region = inner.as_ref().map_or_else(|| rw.regions(op)[0], |inner| inner.root());
    rw.inline_copy(inner.as_ref(), region, &terms, &[ty]).0[0]
}

/// Reduces in clusters by trading values between lanes, at doubling distances.
pub(crate) fn butterfly(features: Features) -> Pattern {
    Pattern::new("butterfly", gpu::SUBGROUP_REDUCE, move |rw, op| -> Match {
        let cx = rw.cx();
        let mut value = rw.operand(op, 0);
        let [size, stride] = ["cluster_size", "cluster_stride"].map(|key| rw.attr(op, key).and_then(|n| n.as_int(cx)));
        let size = size.ok_or("it has no clusters")?;
        features.require(Capability::GroupNonUniformShuffle)?;
        for level in 0..size.max(1).ilog2() {
            let operands = [value, rw.int(Type::I32, stride.unwrap_or(1) << level), rw.int(Type::I32, i32::MAX.into())];
            let shuffle =
                NewOp::new(gpu::SHUFFLE).operands(&operands).attr("mode", cx.keyword_attr(gpu::SHUFFLE, "mode", "xor"));
            let shuffle = shuffle.results(&[rw.ty(value), Type::I1]);
            let other = rw.value(shuffle);
            value = combine(rw, op, [value, other]);
        }
        rw.replace(op, &[value]);
        Ok(())
    })
}
