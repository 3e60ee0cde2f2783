//! Makes shuffles work on a device whose subgroups are narrower than they are, where no subgroup size is stated.
//!
//! Each shuffle tests the device's subgroup size. If that is too small, the values go through workgroup memory, and the
//! kernel behaves as if its subgroups were just wide enough. That takes barriers, so the whole workgroup must reach
//! every shuffle. It also takes a kernel that cannot see its true subgroups through another op.

use rustc_hash::FxHashSet;
use spirula::{Body, OpId, OpKind, Result, Rewriter, Type, Value};
use spirula_cf as cf;
use spirula_func as func;
use spirula_gpu as gpu;
use spirula_legalize::LazyRules;
use spirula_memref as memref;
use spirula_scf as scf;
use spirula_spirv::Capability;

use super::workgroup_size;
use crate::features::Features;
use crate::indices::known_int;
use crate::{Options, limits};

const SHOWS_SUBGROUPS: [OpKind; 6] = [
    gpu::LANE_ID,
    gpu::SUBGROUP_ID,
    gpu::SUBGROUP_SIZE,
    gpu::NUM_SUBGROUPS,
    gpu::SUBGROUP_REDUCE,
    gpu::SUBGROUP_BROADCAST,
];
/// An invocation returns if an assertion fails, and a callee may hold anything.
const MAY_RETURN_EARLY: [OpKind; 3] = [cf::ASSERT, func::CALL, func::CALL_INDIRECT];

/// Gives each `gpu.shuffle` and `gpu.rotate` of a kernel a way through workgroup memory, if all of them can have one.
pub(super) fn add_fallbacks(rw: &mut Rewriter, rules: &LazyRules) -> Result<()> {
    let shuffles: Vec<OpId> = rw.walk().filter(|&op| matches!(rw.kind(op), gpu::SHUFFLE | gpu::ROTATE)).collect();
    if shuffles.is_empty() || !may_fall_back(rw, &shuffles) {
        return Ok(());
    }
    let Some(lanes) = lanes_needed(rw, &shuffles) else { return Ok(()) };
    // The rule in `workgroup.rules` takes the shuffles that have this mark.
    let lanes = rw.cx().int_attr(Type::INDEX, lanes);
    for &op in &shuffles {
        rw.set_attr(op, "spirula.subgroup_size", lanes);
    }
    rules.apply(rw, &shuffles)
}

fn may_fall_back(rw: &Rewriter, shuffles: &[OpId]) -> bool {
    let has_subgroups = Features::of(rw, Options::default()).has(Capability::GroupNonUniform);
    if limits::states_subgroup_size(rw.view()) || !has_subgroups || workgroup_size(rw.view()).is_err() {
        return false;
    }
    let is_obstacle = |kind| SHOWS_SUBGROUPS.contains(&kind) || MAY_RETURN_EARLY.contains(&kind);
    if rw.walk().any(|op| is_obstacle(rw.kind(op))) {
        return false;
    }
    let reached = reached_by_whole_workgroup(rw);
    shuffles.iter().all(|op| reached.contains(op))
}

/// The least subgroup size that holds every shuffle. Vulkan's are powers of two up to 128.
fn lanes_needed(rw: &Rewriter, shuffles: &[OpId]) -> Option<i64> {
    let mut widest = 1;
    for &op in shuffles {
        let width = if rw.kind(op) == gpu::ROTATE {
            rw.int_attr(op, "width")
        } else {
            known_int(rw, rw.named_operand(op, "width"))
        };
        widest = width?.max(widest);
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
        let follows_operands =
            computes || matches!(body.kind(op), gpu::BLOCK_ID | gpu::BLOCK_DIM | gpu::GRID_DIM | memref::DIM);
        match body.kind(op) {
            scf::IF if is_uniform("condition") => _ = entered.insert(op),
            scf::FOR if ["lowerBound", "upperBound", "step"].into_iter().all(is_uniform) => {
                entered.insert(op);
                uniform.extend(body.entry(body.regions(op)[0]).map(|block| body.args(block)[0]));
            }
            _ if follows_operands && body.operands(op).iter().all(|operand| uniform.contains(operand)) => {
                uniform.extend(body.results(op));
            }
            _ => {}
        }
    }
    reached
}
