//! Decides which of a kernel's storage buffers are `Aliased`, `Coherent` and `NonWritable`.
//!
//! A host may bind the same memory to two memref arguments unless one is `llvm.noalias`, and two arguments at one
//! binding are always the same memory. A driver may reorder the accesses to two variables unless both are `Aliased`.
//! A barrier or an atomic op passes data between invocations only through variables that are `Coherent`.
//! `NonWritable` promises that nothing writes the memory, so a driver may move a load from it past any store.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::{Body, OpId, RegionId, Value};
use spirula_legalize::buffer::semantics_of;
use spirula_spirv::{MemorySemantics, StorageClass, ops, types};

use super::Argument;

#[derive(Clone, Copy, Default)]
pub(super) struct Sharing {
    pub(super) is_aliased: bool,
    pub(super) is_coherent: bool,
    pub(super) is_read_only: bool,
}

/// What a kernel does with one buffer. Atomic ops both read and write.
#[derive(Clone, Copy, Default)]
struct Accesses {
    reads: bool,
    writes: bool,
    /// Whether some access is not atomic.
    is_plain: bool,
    /// A write before a barrier must reach the reads after it, and must not overwrite the writes after it.
    writes_before_sync: bool,
    is_used_after_sync: bool,
}

/// The order in which ops run, as far as that is plain to see. Each op of a body with one block is a stage, together
/// with the ops inside it. A body with more blocks may loop, so all of it is one stage.
struct Stages {
    of_op: FxHashMap<OpId, usize>,
    /// The first and the last stage that synchronize with other invocations.
    syncs: Option<(usize, usize)>,
}

impl Stages {
    fn new(body: &Body) -> Self {
        let is_straight = body.blocks(body.root()).count() == 1;
        let mut stages = Stages { of_op: FxHashMap::default(), syncs: None };
        let mut stage = 0;
        for op in body.walk() {
            if is_straight && body.parent_op(op).is_none() {
                stage += 1;
            }
            stages.of_op.insert(op, stage);
            if synchronizes(body, op) {
                let first = stages.syncs.map_or(stage, |(first, _)| first);
                stages.syncs = Some((first, stage));
            }
        }
        stages
    }
}

/// Whether an op may order accesses to memory. A callee may hold a barrier.
fn synchronizes(body: &Body, op: OpId) -> bool {
    body.kind(op) == ops::FUNCTION_CALL || semantics_of(body, op) != MemorySemantics::None
}

/// Whether a kernel has just one write to a buffer, which runs at most once and is ordered with no other invocation.
/// Then every load that matters feeds that write, and so stays before it.
fn writes_once(body: &Body, stages: &Stages) -> bool {
    let is_buffer =
        |&operand: &Value| types::storage_class(body.cx(), body.ty(operand)) == Some(StorageClass::StorageBuffer);
    let only_reads =
        |op| matches!(body.kind(op), ops::LOAD | ops::ARRAY_LENGTH | ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN);
    let mut writes = body.walk().filter(|&op| !only_reads(op) && body.operands(op).iter().any(is_buffer));
    let (Some(write), None, None) = (writes.next(), writes.next(), stages.syncs) else { return false };
    let around = std::iter::successors(Some(write), |&op| body.parent_op(op));
    let mut regions = around.filter_map(|op| body.block_region(body.parent_block(op)?));
    body.kind(write) == ops::STORE && regions.all(|region| only_branches_forward(body, region))
}

fn only_branches_forward(body: &Body, region: RegionId) -> bool {
    let mut passed = FxHashSet::default();
    body.blocks(region).all(|block| {
        passed.insert(block);
        let edges = body.last_op(block).map_or(&[][..], |last| body.edges(last));
        edges.iter().all(|&edge| !passed.contains(&body.target(edge)))
    })
}

fn accesses_through(body: &Body, stages: &Stages, buffer: Value) -> Accesses {
    let mut found = Accesses::default();
    let mut pointers = vec![buffer];
    while let Some(pointer) = pointers.pop() {
        for op in body.users(pointer) {
            let kind = body.kind(op);
            if matches!(kind, ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN) {
                pointers.push(body.result(op, 0));
            } else if kind != ops::ARRAY_LENGTH {
                let reads = !matches!(kind, ops::STORE | ops::KHR_COOPERATIVE_MATRIX_STORE);
                let writes = !matches!(kind, ops::LOAD | ops::KHR_COOPERATIVE_MATRIX_LOAD);
                let stage = stages.of_op[&op];
                found.reads |= reads;
                found.writes |= writes;
                found.is_plain |= body.attr(op, "memory_scope").is_none();
                found.is_used_after_sync |= stages.syncs.is_some_and(|(first, _)| first <= stage);
                found.writes_before_sync |= writes && stages.syncs.is_some_and(|(_, last)| stage <= last);
            }
        }
    }
    found
}

/// The sharing of each argument of the kernel whose body this is.
pub(super) fn analyse(body: &Body, arguments: &[Argument]) -> Vec<Sharing> {
    let stages = Stages::new(body);
    let values = body.parameters();
    let mut buffers = Vec::new();
    for (argument, &value) in arguments.iter().zip(values).filter(|pair| pair.0.class == StorageClass::StorageBuffer) {
        let is_pointer = types::storage_class(body.cx(), argument.ty).is_some();
        let only_read = Accesses { reads: true, ..Accesses::default() };
        let accesses = if is_pointer { accesses_through(body, &stages, value) } else { only_read };
        buffers.push(Buffer { argument, accesses, is_exclusive: argument.is_noalias || !is_pointer });
    }

    let mut bindings: FxHashMap<(u32, u32), Group> = FxHashMap::default();
    let mut unrestricted = Group::default();
    for buffer in &buffers {
        bindings.entry(buffer.argument.slot()).or_default().add(buffer.accesses);
        if !buffer.is_exclusive {
            unrestricted.add(buffer.accesses);
        }
    }

    let writes_once = writes_once(body, &stages);
    let mut sharing = vec![Sharing::default(); arguments.len()];
    for Buffer { argument, accesses, is_exclusive } in buffers {
        let found = &mut sharing[argument.index];
        let mut passes_data = accesses.reads && accesses.writes && stages.syncs.is_some();
        let groups = [Some(&bindings[&argument.slot()]), (!is_exclusive).then_some(&unrestricted)];
        for group in groups.into_iter().flatten() {
            found.is_aliased |= group.count > 1 && group.all.writes;
            passes_data |= accesses.writes_before_sync && group.all.is_used_after_sync;
            passes_data |= accesses.is_used_after_sync && group.all.writes_before_sync;
        }
        found.is_coherent = passes_data && accesses.is_plain;
        found.is_read_only = !bindings[&argument.slot()].all.writes && (!found.is_aliased || writes_once);
    }
    sharing
}

struct Buffer<'a> {
    argument: &'a Argument<'a>,
    accesses: Accesses,
    /// Whether no argument at another binding overlaps it.
    is_exclusive: bool,
}

/// Buffers of which any two may overlap.
#[derive(Default)]
struct Group {
    count: usize,
    all: Accesses,
}

impl Group {
    fn add(&mut self, accesses: Accesses) {
        self.count += 1;
        self.all.writes |= accesses.writes;
        self.all.is_used_after_sync |= accesses.is_used_after_sync;
        self.all.writes_before_sync |= accesses.writes_before_sync;
    }
}
