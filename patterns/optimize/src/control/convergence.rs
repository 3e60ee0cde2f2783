//! Which code may move from inside a construct to its merge block, where the invocations have met again.
//!
//! The code before a `break` runs together with the invocations that leave in the same iteration. In the merge block
//! it would wait for all the others. A lock that it releases would then never be released, and an index that is
//! uniform within an iteration would no longer be.

use spirula::{BlockId, Body, OpId, Traits, View};
use spirula_spirv::{Capability, ExecutionMode, Requirements, StorageClass, declares, is_debug_info, keys, ops, types};

use crate::memory::{Memory, Sharing};

/// Whether the block's code may run after a selection, or a switch, instead of inside it.
pub(super) fn may_leave_selection(body: &Body, block: BlockId) -> bool {
    !body.ops(block).any(|op| body.effects(op).contains(Traits::CONVERGENT) && !is_debug_info(body, op))
}

/// Whether the block's code may run after a loop instead of before a break from it.
pub(super) fn may_leave_loop(view: View, block: BlockId) -> bool {
    let mut memory = Memory::default();
    let is_movable = |op| match view.kind(op) {
        ops::LOAD | ops::STORE => {
            let class = types::storage_class(view.cx(), view.ty(view.operand(op, 0)));
            matches!(class, Some(StorageClass::Function | StorageClass::Private | StorageClass::Input))
                && memory.root_of_access(view, op).sharing != Sharing::Volatile
        }
        _ => view.effects(op) == Traits::PURE || is_debug_info(&view, op),
    };
    view.ops(block).all(is_movable)
}

/// Whether the code can tell which invocations run together, by subgroup ops or under maximal reconvergence. Nothing
/// leaves a loop then. The whole module counts, since a function's arguments may come from a subgroup op.
pub(super) fn observes_convergence(view: View) -> bool {
    const SUBGROUP_OPS: &[Capability] = &[
        Capability::Groups,
        Capability::GroupNonUniform,
        Capability::GroupNonUniformArithmetic,
        Capability::GroupNonUniformBallot,
        Capability::GroupNonUniformClustered,
        Capability::GroupNonUniformPartitionedEXT,
        Capability::GroupNonUniformQuad,
        Capability::GroupNonUniformRotateKHR,
        Capability::GroupNonUniformShuffle,
        Capability::GroupNonUniformShuffleRelative,
        Capability::GroupNonUniformVote,
        Capability::SubgroupBallotKHR,
        Capability::SubgroupShuffleINTEL,
        Capability::SubgroupVoteKHR,
    ];
    let is_subgroup_op = |op| view.effects(op) == Traits::READS | Traits::CONVERGENT;
    declares(view, SUBGROUP_OPS) || reconverges_maximally(view) || view.walk().any(is_subgroup_op)
}

fn reconverges_maximally(view: View) -> bool {
    let cx = view.cx();
    let module = view.symbol_table();
    let declared = module.owner().and_then(|(outer, op)| outer.attr(op, keys::VCE_TRIPLE));
    // Asking for the extension spares each function a search of the whole module.
    if let Some(declared) = declared.and_then(|triple| Requirements::of(cx, triple)) {
        return declared.extensions.iter().any(|name| name == "SPV_KHR_maximal_reconvergence");
    }
    let mode = Some(ExecutionMode::MaximallyReconvergesKHR.attr(cx));
    let sets_mode = |op: OpId| module.kind(op) == ops::EXECUTION_MODE && module.attr(op, "execution_mode") == mode;
    module.walk().any(sets_mode)
}
