//! Dead code by liveness, after Cytron et al. (1991), section 7.1. Everything is dead until an effect needs it. The
//! nesting of constructs stands in for control dependence, so a whole loop or selection can be found dead. O(ops).

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirula::{BlockId, OpId, Rewriter, Traits, Value, View};
use spirula_spirv::cfg::{self, Constructs};
use spirula_spirv::{is_debug_info, ops};

use crate::control::{Shape, branch_instead};
use crate::memory::{Memory, Sharing, is_plain_image};

pub(crate) fn remove_dead_code(rw: &mut Rewriter, shape: Shape) {
    let constructs = (shape == Shape::Structured).then(|| Constructs::new(rw));
    let Liveness { ops: live_ops, values, constructs: live_constructs, .. } =
        Liveness::solve(rw.view(), constructs.as_ref());
    let blocks: Vec<BlockId> = rw.blocks(rw.root()).collect();
    // Debug information keeps nothing alive. It stays if its operands do, and so do the constants that it uses.
    let is_kept = |value: &Value| {
        values[value.index()]
            || rw.defining_op(*value).is_some_and(|op| matches!(rw.kind(op), ops::CONSTANT | ops::UNDEF))
    };
    let (notes, code): (Vec<OpId>, Vec<OpId>) = blocks
        .iter()
        .flat_map(|&block| rw.ops(block))
        .filter(|&op| !live_ops[op.index()] && !rw.has(op, Traits::TERMINATOR) && !rw.has(op, Traits::LABELS))
        .partition(|&op| is_debug_info(rw, op));
    let stale: Vec<OpId> = notes.into_iter().filter(|&op| !rw.operands(op).iter().all(is_kept)).collect();
    stale.into_iter().for_each(|op| rw.erase(op));
    let (constants, code): (Vec<OpId>, Vec<OpId>) =
        code.into_iter().partition(|&op| matches!(rw.kind(op), ops::CONSTANT | ops::UNDEF));
    code.into_iter().for_each(|op| rw.erase(op));
    for &block in blocks.iter().skip(1) {
        let keep: SmallVec<[bool; 16]> = rw.args(block).iter().map(|arg| values[arg.index()]).collect();
        rw.retain_args(block, |index| keep[index]);
    }
    // A dead construct is skipped: its header branches straight to its merge block.
    let mut has_skipped = false;
    for &header in constructs.iter().flat_map(Constructs::order).filter(|header| !live_constructs[header.index()]) {
        if let (Some(mark), Some(merge), Some(end)) =
            (cfg::merge_op(rw, header), cfg::merge_block(rw, header), rw.last_op(header))
        {
            rw.erase(mark);
            branch_instead(rw, end, merge, &[]);
            has_skipped = true;
        }
    }
    if has_skipped {
        cfg::remove_unreachable_blocks(rw);
    }
    for op in constants {
        if !rw.is_erased(op) && rw.is_dead(op) {
            rw.erase(op);
        }
    }
}

#[derive(Clone, Copy)]
enum Found {
    Op(OpId),
    Value(Value),
    /// Control must reach this block, and leave it as it does.
    Block(BlockId),
}

struct Liveness<'a> {
    view: View<'a>,
    nesting: Option<&'a Constructs>,
    memory: Memory,
    ops: Vec<bool>,
    values: Vec<bool>,
    /// By header.
    constructs: Vec<bool>,
    /// By header, the branches that lie directly in its construct.
    branches: FxHashMap<BlockId, SmallVec<[OpId; 2]>>,
    /// By root, the stores to a local variable that nothing is yet known to load.
    stores: FxHashMap<usize, Vec<OpId>>,
    pending: Vec<Found>,
}

impl<'a> Liveness<'a> {
    fn solve(view: View<'a>, nesting: Option<&'a Constructs>) -> Self {
        let mut this = Self {
            view,
            nesting,
            memory: Memory::default(),
            ops: vec![false; view.op_bound()],
            values: vec![false; view.value_bound()],
            constructs: vec![false; view.block_bound()],
            branches: FxHashMap::default(),
            stores: FxHashMap::default(),
            pending: Vec::new(),
        };
        let body = view.body();
        for block in body.blocks(body.root()) {
            body.ops(block).for_each(|op| this.seed(block, op));
            // A construct that is never left has no merge block to skip to.
            if cfg::merge_block(body, block).is_some_and(|merge| body.incoming(merge).next().is_none()) {
                this.pending.push(Found::Block(block));
            }
        }
        while let Some(found) = this.pending.pop() {
            match found {
                Found::Op(op) => this.mark_op(op),
                Found::Value(value) => this.mark_value(value),
                Found::Block(block) => this.mark_block(block),
            }
        }
        this
    }

    /// The header of the construct that decides what happens in a block and at its end.
    fn owner(&self, block: BlockId) -> Option<BlockId> {
        let nesting = self.nesting?;
        if cfg::merge_op(&self.view, block).is_some() { Some(block) } else { nesting.around(block) }
    }

    /// Queues the op if it has an effect. A branch or a local store is put aside until something needs it.
    fn seed(&mut self, block: BlockId, op: OpId) {
        let view = self.view;
        let is_needed = match view.kind(op) {
            ops::BRANCH | ops::UNREACHABLE | ops::SELECTION_MERGE | ops::LOOP_MERGE => false,
            ops::BRANCH_CONDITIONAL | ops::SWITCH => {
                let owner = self.owner(block);
                if let Some(owner) = owner {
                    self.branches.entry(owner).or_default().push(op);
                }
                owner.is_none()
            }
            ops::LOAD => self.memory.root_of_access(view, op).sharing == Sharing::Volatile && !reads_handle(view, op),
            ops::STORE => {
                let root = self.memory.root_of_access(view, op);
                if root.sharing == Sharing::Local {
                    self.stores.entry(root.id).or_default().push(op);
                }
                root.sharing != Sharing::Local
            }
            ops::IMAGE_READ if view.attr(op, "image_operands").is_none() => {
                !is_plain_image(&mut self.memory, view, view.operand(op, 0))
            }
            _ if !view.edges(op).is_empty() => {
                let targets = view.edges(op).iter().map(|&edge| view.target(edge));
                self.pending.extend(targets.flat_map(|target| view.body().args(target)).map(|&arg| Found::Value(arg)));
                true
            }
            _ => !view.is_removable(op) && !is_debug_info(&view, op),
        };
        if is_needed {
            self.pending.push(Found::Op(op));
        }
    }

    fn mark_op(&mut self, op: OpId) {
        let body = self.view.body();
        if std::mem::replace(&mut self.ops[op.index()], true) {
            return;
        }
        self.pending.extend(body.operands(op).iter().map(|&value| Found::Value(value)));
        if !body.regions(op).is_empty() {
            self.pending.extend(body.walk_op(op).skip(1).flat_map(|inner| body.inputs(inner)).map(Found::Value));
        }
        if body.kind(op) == ops::LOAD && !self.stores.is_empty() {
            let stores = self.stores.remove(&self.memory.root_of_access(self.view, op).id);
            self.pending.extend(stores.into_iter().flatten().map(Found::Op));
        }
        let (Some(nesting), Some(block)) = (self.nesting, body.parent_block(op)) else { return };
        // The code of a selection's header runs whichever way it goes.
        let owner = if cfg::continue_target(body, block).is_some() { Some(block) } else { nesting.around(block) };
        self.pending.extend(owner.filter(|owner| !self.constructs[owner.index()]).map(Found::Block));
    }

    fn mark_value(&mut self, value: Value) {
        let body = self.view.body();
        if std::mem::replace(&mut self.values[value.index()], true) {
            return;
        }
        if let Some(op) = body.defining_op(value) {
            self.mark_op(op);
        } else if let Some((block, index)) = body.as_arg(value) {
            for edge in body.incoming(block) {
                self.pending.extend(body.edge_args(edge).get(index).map(|&passed| Found::Value(passed)));
                self.pending.extend(body.parent_block(body.edge_op(edge)).map(Found::Block));
            }
        }
    }

    /// Keeps the construct that decides whether the block runs, with its branches and all that break from it.
    fn mark_block(&mut self, block: BlockId) {
        let body = self.view.body();
        let Some(header) = self.owner(block) else { return };
        if std::mem::replace(&mut self.constructs[header.index()], true) {
            return;
        }
        self.pending.extend(self.nesting.and_then(|nesting| nesting.around(header)).map(Found::Block));
        self.pending.extend(self.branches.remove(&header).into_iter().flatten().map(Found::Op));
        let exits = cfg::merge_block(body, header).into_iter().chain(cfg::continue_target(body, header));
        let is_forward = |(from, to): &(BlockId, BlockId)| {
            self.nesting.is_some_and(|nesting| nesting.place(*from) < nesting.place(*to))
        };
        let breaks = exits.flat_map(|exit| body.predecessors(exit).map(move |from| (from, exit))).filter(is_forward);
        self.pending.extend(breaks.map(|(from, _)| Found::Block(from)).collect::<SmallVec<[Found; 4]>>());
    }
}

/// The decorations of an image's variable speak of its texels, not of the handle.
fn reads_handle(view: View, load: OpId) -> bool {
    let class = spirula_spirv::types::storage_class(view.cx(), view.ty(view.operand(load, 0)));
    class == Some(spirula_spirv::StorageClass::UniformConstant) && spirula_spirv::is_plain_access(&view, load)
}
