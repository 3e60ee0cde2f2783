//! Makes shuffles work on a device whose subgroups are narrower than they are, where no subgroup size is stated.
//!
//! Each shuffle tests the device's subgroup size. If that is too small, the values go through workgroup memory, and the
//! kernel behaves as if its subgroups were just wide enough. That takes barriers, so the whole workgroup must reach
//! every shuffle. It also takes a kernel that cannot see its true subgroups through another op.

use rustc_hash::FxHashSet;
use spirula::{Body, NewOp, OpId, OpKind, Rewriter, Type, Value};
use spirula_arith as arith;
use spirula_cf as cf;
use spirula_func as func;
use spirula_gpu as gpu;
use spirula_memref as memref;
use spirula_scf as scf;
use spirula_spirv::Capability;

use super::reductions::{Scratch, own_place};
use super::workgroup_size;
use crate::build::Build;
use crate::features::Features;
use crate::indices::known_int;
use crate::limits;

const SHOWS_SUBGROUPS: [OpKind; 5] =
    [gpu::LANE_ID, gpu::SUBGROUP_ID, gpu::SUBGROUP_SIZE, gpu::NUM_SUBGROUPS, gpu::SUBGROUP_REDUCE];
/// An invocation returns if an assertion fails, and a callee may hold anything.
const MAY_RETURN_EARLY: [OpKind; 3] = [cf::ASSERT, func::CALL, func::CALL_INDIRECT];

/// Gives each `gpu.shuffle` of a kernel a way through workgroup memory, if all of them can have one.
pub(super) fn add_fallbacks(rw: &mut Rewriter, scratch: &mut Scratch) {
    let shuffles: Vec<OpId> = rw.walk().filter(|&op| rw.kind(op) == gpu::SHUFFLE).collect();
    if shuffles.is_empty() || limits::states_subgroup_size(rw.view()) {
        return;
    }
    if !Features::of(rw, Type::I32).has(Capability::GroupNonUniform) {
        return;
    }
    let Ok(size) = workgroup_size(rw.view()) else { return };
    let Some(lanes) = lanes_needed(rw, &shuffles) else { return };
    let is_obstacle = |kind| SHOWS_SUBGROUPS.contains(&kind) || MAY_RETURN_EARLY.contains(&kind);
    if rw.walk().any(|op| is_obstacle(rw.kind(op))) {
        return;
    }
    let reached = reached_by_whole_workgroup(rw);
    if !shuffles.iter().all(|op| reached.contains(op)) {
        return;
    }
    let invocations = size.iter().fold(1_i64, |count, &size| count.saturating_mul(size.into()));
    let group = Group { size, invocations, lanes };
    for op in shuffles {
        let ty = rw.ty(rw.named_operand(op, "value"));
        let memory = scratch.for_type(rw, op, ty, invocations);
        let subgroup_size = rw.before(op).emit(gpu::SUBGROUP_SIZE, &[], Type::INDEX);
        let is_narrow = rw.compare_to("ult", subgroup_size, lanes.min(invocations));
        let results = scf::build::if_else(
            rw,
            is_narrow,
            &[ty, Type::I1],
            |rw| shuffle_in_memory(rw, op, memory, group),
            |rw| {
                let copy = NewOp::new(gpu::SHUFFLE).operands(rw.operands(op)).attrs(rw.attrs(op));
                let copy = rw.build(copy.results(&[ty, Type::I1]));
                rw.results(copy).collect()
            },
        );
        rw.replace(op, &results);
    }
}

/// A workgroup, and the number of lanes that its subgroups are taken to have.
#[derive(Clone, Copy)]
struct Group {
    size: [u32; 3],
    invocations: i64,
    lanes: i64,
}

/// The least subgroup size that holds every shuffle. Vulkan's are powers of two up to 128.
fn lanes_needed(rw: &Rewriter, shuffles: &[OpId]) -> Option<i64> {
    let mut widest = 1;
    for &op in shuffles {
        widest = known_int(rw, rw.named_operand(op, "width"))?.max(widest);
    }
    (1..=7).map(|power| 1 << power).find(|&lanes| lanes >= widest)
}

/// The ops that all invocations of a workgroup run equally often, as far as `scf.for` and `scf.if` show it.
fn reached_by_whole_workgroup(body: &Body) -> FxHashSet<OpId> {
    let mut reached = FxHashSet::default();
    let Some(entry) = body.entry(body.root()) else { return reached };
    // The values that are the same in all invocations, and the ops whose regions they all enter.
    let mut uniform: FxHashSet<Value> = body.args(entry).iter().copied().collect();
    let mut entered = FxHashSet::default();
    for op in body.walk() {
        let is_reached = match body.parent_op(op) {
            Some(parent) => entered.contains(&parent),
            None => body.parent_block(op) == Some(entry),
        };
        if !is_reached {
            continue;
        }
        reached.insert(op);
        let is_uniform = |name: &str| uniform.contains(&body.named_operand(op, name));
        let computes = matches!(body.def(op).name().split('.').next(), Some("arith" | "index"));
        match body.kind(op) {
            scf::IF if is_uniform("condition") => _ = entered.insert(op),
            scf::FOR if ["lowerBound", "upperBound", "step"].into_iter().all(is_uniform) => {
                entered.insert(op);
                uniform.extend(body.entry(body.regions(op)[0]).map(|block| body.args(block)[0]));
            }
            kind if computes || matches!(kind, gpu::BLOCK_ID | gpu::BLOCK_DIM | gpu::GRID_DIM | memref::DIM) => {
                if body.operands(op).iter().all(|operand| uniform.contains(operand)) {
                    uniform.extend(body.results(op));
                }
            }
            _ => {}
        }
    }
    reached
}

/// Builds both results of a shuffle, for subgroups of consecutive invocations.
fn shuffle_in_memory(rw: &mut Rewriter, op: OpId, memory: Value, group: Group) -> Vec<Value> {
    let [value, offset, width] = ["value", "offset", "width"].map(|name| rw.named_operand(op, name));
    let own = own_place(rw, group.size);
    let offset = rw.resize(offset, Type::INDEX);
    let own_lane = rw.with_int(arith::ANDI, own, group.lanes - 1);
    let source_lane = match rw.keyword(op, "mode") {
        Some("xor") => rw.apply(arith::XORI, &[own_lane, offset]),
        Some("up") => rw.apply(arith::SUBI, &[own_lane, offset]),
        Some("down") => rw.apply(arith::ADDI, &[own_lane, offset]),
        _ => offset,
    };
    let first = rw.apply(arith::SUBI, &[own, own_lane]);
    let source = rw.apply(arith::ADDI, &[first, source_lane]);
    let is_in_subgroup = rw.compare_to("ult", source_lane, group.lanes);
    let is_in_workgroup = rw.compare_to("ult", source, group.invocations);
    let exists = rw.apply(arith::ANDI, &[is_in_subgroup, is_in_workgroup]);
    let place = rw.apply(arith::SELECT, &[exists, source, own]);

    rw.build(NewOp::new(memref::STORE).operands(&[value, memory, own]));
    rw.build(NewOp::new(gpu::BARRIER));
    let ty = rw.ty(value);
    let shuffled = rw.emit(memref::LOAD, &[memory, place], ty);
    rw.build(NewOp::new(gpu::BARRIER));

    let width = rw.resize(width, Type::INDEX);
    let higher_lane = rw.apply(arith::MAXUI, &[own_lane, source_lane]);
    vec![shuffled, rw.compare("ult", higher_lane, width)]
}
