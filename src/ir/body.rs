//! What a body stores, and how its ops are read.

use std::fmt::Display;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::handles::{Arena, Handle, Span};
use crate::{Attr, BlockId, Context, Edge, Error, Loc, Name, OpDef, OpId, OpKind, RegionId, Traits, Type, Use, Value};

/// Packed, since `order` would have it padded.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct OpData {
    /// Rises along the block.
    pub order: u64,
    pub loc: Loc,
    pub def: u32,
    pub traits: Traits,
    pub attrs: Attr,
    pub parent: Option<BlockId>,
    pub prev: Option<OpId>,
    pub next: Option<OpId>,
    pub first_operand: u32,
    pub first_result: u32,
    pub shape: Shape,
}

// What an op with two operands and a result costs.
const _: () = assert!(size_of::<OpData>() + 2 * size_of::<(Value, UseData)>() + size_of::<ValueData>() == 96);

/// How many operands and results an op has.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub operands: u32,
    pub results: u32,
}

/// In one word, either an op's [`Counts`] or the index of its [`Extra`], which then has them.
#[derive(Clone, Copy)]
pub(super) struct Shape(u32);

impl Shape {
    /// `None` if the counts do not fit.
    #[inline(always)]
    pub(super) fn of_counts(Counts { operands, results }: Counts) -> Option<Self> {
        (operands < 1 << 16 && results < 1 << 15).then_some(Self(results << 16 | operands))
    }

    pub(super) fn of_extra(index: usize) -> Self {
        Self(SECOND_KIND | index as u32)
    }

    #[inline(always)]
    pub(super) fn extra(self) -> Option<usize> {
        self.0.checked_sub(SECOND_KIND).map(|index| index as usize)
    }
}

/// What few ops have.
#[derive(Clone, Default)]
pub(super) struct Extra {
    pub counts: Counts,
    pub edges: SmallVec<[Edge; 4]>,
    pub regions: SmallVec<[RegionId; 4]>,
    pub inner: Option<Box<Body>>,
}

#[derive(Clone, Default)]
pub(super) struct BlockData {
    pub parent: Option<RegionId>,
    pub prev: Option<BlockId>,
    pub next: Option<BlockId>,
    pub first: Option<OpId>,
    pub last: Option<OpId>,
    pub first_edge: Option<Edge>,
    pub args: SmallVec<[Value; 4]>,
}

#[derive(Clone, Default)]
pub(super) struct RegionData {
    pub parent: Option<OpId>,
    pub first: Option<BlockId>,
    pub last: Option<BlockId>,
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Result(OpId),
    /// An index into `Body::args`.
    Arg(u32),
    /// A placeholder, or an argument that was removed.
    Nowhere,
}

/// The bit that tells the two kinds of index apart in a packed word. No handle has it.
const SECOND_KIND: u32 = 1 << 31;

/// An [`Origin`] in one word.
#[derive(Clone, Copy)]
pub(super) struct PackedOrigin(u32);

impl Origin {
    #[inline(always)]
    pub(super) fn pack(self) -> PackedOrigin {
        PackedOrigin(match self {
            Self::Result(op) => op.index() as u32,
            Self::Arg(arg) => SECOND_KIND | arg,
            Self::Nowhere => u32::MAX,
        })
    }
}

impl PackedOrigin {
    #[inline(always)]
    pub(super) fn get(self) -> Origin {
        match self.0 {
            ..SECOND_KIND => Origin::Result(OpId::at(self.0 as usize)),
            u32::MAX => Origin::Nowhere,
            _ => Origin::Arg(self.0 - SECOND_KIND),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct ValueData {
    pub ty: Type,
    pub origin: PackedOrigin,
    pub first_use: Option<Use>,
}

#[derive(Clone)]
pub(super) struct ArgData {
    pub block: BlockId,
    pub index: u32,
    pub loc: Loc,
}

/// What a use belongs to.
#[derive(Clone, Copy)]
pub(super) enum Holder {
    Op(OpId),
    Edge(Edge),
}

/// A [`Holder`] in one word.
#[derive(Clone, Copy)]
pub(super) struct PackedHolder(u32);

impl Holder {
    #[inline(always)]
    pub(super) fn pack(self) -> PackedHolder {
        PackedHolder(match self {
            Self::Op(op) => op.index() as u32,
            Self::Edge(edge) => SECOND_KIND | edge.index() as u32,
        })
    }
}

impl PackedHolder {
    #[inline(always)]
    pub(super) fn get(self) -> Holder {
        match self.0 {
            ..SECOND_KIND => Holder::Op(OpId::at(self.0 as usize)),
            _ => Holder::Edge(Edge::at((self.0 - SECOND_KIND) as usize)),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct UseData {
    pub holder: PackedHolder,
    pub prev: Option<Use>,
    pub next: Option<Use>,
}

#[derive(Clone)]
pub(super) struct EdgeData {
    pub op: OpId,
    pub target: BlockId,
    pub args: Span,
    /// How many slots `args` may grow into.
    pub room: u32,
    pub prev: Option<Edge>,
    pub next: Option<Edge>,
}

/// An edit, as a driver hears of it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    Created(OpId),
    /// Its operands, attributes, types, edges or place changed.
    Modified(OpId),
    /// It lost a use.
    Released(Value),
    /// The uses of the first went to the second.
    Replaced(Value, Value),
    /// It lost the last edge that named it.
    Orphaned(BlockId),
}

/// The region of one isolated op, such as a function or a module, with all that is nested in it.
///
/// The isolated op itself, with its attributes, lives in the body around this one. Handles mean something only in the
/// body that made them. An erased op can still be asked for its kind, location and attributes; editing it panics.
#[derive(Clone)]
pub struct Body {
    pub(super) cx: Context,
    pub(super) ops: Arena<OpId, OpData>,
    pub(super) extras: Vec<Extra>,
    pub(super) blocks: Arena<BlockId, BlockData>,
    pub(super) regions: Arena<RegionId, RegionData>,
    pub(super) values: Arena<Value, ValueData>,
    pub(super) args: Vec<ArgData>,
    /// The value of each use, apart from its links so that operands are a slice.
    pub(super) used: Arena<Use, Value>,
    pub(super) uses: Arena<Use, UseData>,
    pub(super) edges: Arena<Edge, EdgeData>,
    pub(super) symbols: OnceLock<FxHashMap<Name, OpId>>,
    pub(super) live_ops: usize,
    /// Whether an op of no known dialect was ever created here.
    pub(crate) had_unknown_ops: bool,
    pub(super) had_isolated_ops: bool,
    /// Rises when a block, or an op that is no constant, is moved.
    pub(super) moves: u64,
    pub(super) version: u64,
    /// Rises when a block or an edge changes.
    pub(crate) cfg_version: u64,
    /// The version that a pipeline last verified in full.
    pub(crate) verified: Option<u64>,
    pub(crate) analyses: crate::analysis::Cache,
    pub(crate) journal: Option<Vec<Change>>,
    /// The data after the ops of a file, which only the outermost body has.
    pub(crate) resources: Option<std::sync::Arc<crate::text::Resources>>,
}

impl Body {
    /// A body whose root region has no block.
    pub fn new(cx: &Context) -> Self {
        let mut body = Self {
            cx: cx.clone(),
            ops: Arena::new(),
            extras: Vec::new(),
            blocks: Arena::new(),
            regions: Arena::new(),
            values: Arena::new(),
            args: Vec::new(),
            used: Arena::new(),
            uses: Arena::new(),
            edges: Arena::new(),
            symbols: OnceLock::new(),
            live_ops: 0,
            had_unknown_ops: false,
            had_isolated_ops: false,
            moves: 0,
            version: 0,
            cfg_version: 0,
            verified: None,
            analyses: Default::default(),
            journal: None,
            resources: None,
        };
        body.new_region();
        body
    }

    /// Moves all that the body holds into a new one with no room to spare, and leaves this one empty with its room.
    /// A reader that builds each function in one body and takes it out spends no time or memory on growth.
    pub(crate) fn take(&mut self) -> Body {
        /// Above this many ops, a copy costs more than the room is worth.
        const WORTH_COPYING: usize = 1 << 14;
        /// Gives the allocation of `full` to `fresh`.
        fn keep_room<T>(full: &mut Vec<T>, fresh: &mut Vec<T>) {
            let mut exact = Vec::with_capacity(full.len());
            exact.append(full);
            full.append(fresh);
            *fresh = std::mem::replace(full, exact);
        }
        let mut taken = std::mem::replace(self, Body::new(&self.cx));
        if taken.op_bound() <= WORTH_COPYING {
            keep_room(&mut taken.ops.0, &mut self.ops.0);
            keep_room(&mut taken.extras, &mut self.extras);
            keep_room(&mut taken.blocks.0, &mut self.blocks.0);
            keep_room(&mut taken.values.0, &mut self.values.0);
            keep_room(&mut taken.used.0, &mut self.used.0);
            keep_room(&mut taken.uses.0, &mut self.uses.0);
            keep_room(&mut taken.edges.0, &mut self.edges.0);
        }
        taken
    }

    /// Makes room for as many ops again as the body has, and a quarter more.
    pub(crate) fn make_room_for_a_copy(&mut self) {
        fn grow<T>(items: &mut Vec<T>) {
            items.reserve_exact(items.len() + items.len() / 4);
        }
        grow(&mut self.ops.0);
        grow(&mut self.values.0);
        grow(&mut self.used.0);
        grow(&mut self.uses.0);
    }

    /// The context of the body's types and attributes.
    #[inline]
    pub fn cx(&self) -> &Context {
        &self.cx
    }

    /// The outermost region.
    #[inline]
    pub fn root(&self) -> RegionId {
        RegionId::at(0)
    }

    /// A number that rises with every edit, so that a pass can tell whether anything changed.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// How many ops the body holds, not counting those in inner bodies.
    pub fn op_count(&self) -> usize {
        self.live_ops
    }

    /// One more than the greatest [`OpId::index`] so far: the length of a table with an entry for each op. An op that
    /// is created later has this index or a greater one.
    pub fn op_bound(&self) -> usize {
        self.ops.0.len()
    }

    /// A bound on [`BlockId::index`].
    pub fn block_bound(&self) -> usize {
        self.blocks.0.len()
    }

    /// A bound on [`Value::index`].
    pub fn value_bound(&self) -> usize {
        self.values.0.len()
    }

    /// Which op this is.
    #[inline(always)]
    pub fn kind(&self, op: OpId) -> OpKind {
        self.cx.op_kind_at(self.ops[op].def)
    }

    /// The op's definition.
    #[inline]
    pub fn def(&self, op: OpId) -> &OpDef {
        self.cx.op_def_at(self.ops[op].def)
    }

    /// The dense number of the op's definition, as [`Context::op_index`] gives it.
    #[inline(always)]
    pub(crate) fn def_index(&self, op: OpId) -> usize {
        self.ops[op].def as usize
    }

    /// Whether the op has all of these traits. For effects, ask [`effects`](Self::effects).
    #[inline(always)]
    pub fn has(&self, op: OpId, traits: Traits) -> bool {
        self.ops[op].traits.contains(traits)
    }

    /// Whether the op was erased.
    #[inline(always)]
    pub fn is_erased(&self, op: OpId) -> bool {
        self.has(op, Traits::ERASED)
    }

    /// Where the op came from.
    #[inline]
    pub fn loc(&self, op: OpId) -> Loc {
        self.ops[op].loc
    }

    /// The dictionary of the op's attributes, inherent and discardable alike.
    #[inline(always)]
    pub fn attrs(&self, op: OpId) -> Attr {
        self.ops[op].attrs
    }

    /// One attribute of the op.
    #[inline]
    pub fn attr(&self, op: OpId, name: &str) -> Option<Attr> {
        self.ops[op].attrs.get(&self.cx, name)
    }

    /// The op's operands. The arguments on its edges are not among them.
    #[inline(always)]
    pub fn operands(&self, op: OpId) -> &[Value] {
        &self.used.0[self.operand_span(op).range()]
    }

    /// One operand.
    #[inline(always)]
    pub fn operand(&self, op: OpId, index: usize) -> Value {
        self.operands(op)[index]
    }

    /// Every value that the op itself uses: its operands, and then the arguments on its edges.
    #[inline]
    pub fn inputs(&self, op: OpId) -> impl Iterator<Item = Value> {
        self.operands(op).iter().chain(self.edges(op).iter().flat_map(|&edge| self.edge_args(edge))).copied()
    }

    /// The op's results. The iterator borrows nothing, so the body can be edited meanwhile.
    #[inline(always)]
    pub fn results(&self, op: OpId) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + use<> {
        self.result_span(op).range().map(Value::at)
    }

    /// One result.
    #[inline(always)]
    pub fn result(&self, op: OpId, index: usize) -> Value {
        let span = self.result_span(op);
        assert!(index < span.len as usize, "`{}` has no result {index}", self.def(op).name());
        Value::at(span.start as usize + index)
    }

    /// The op's regions. An isolated op has none here: its region is the root of [`inner`](Self::inner).
    #[inline(always)]
    pub fn regions(&self, op: OpId) -> &[RegionId] {
        self.extra(op).map_or(&[], |extra| &extra.regions)
    }

    /// The body of an isolated op. It is absent while it is being edited through a [`Rewriter`](crate::Rewriter).
    #[inline]
    pub fn inner(&self, op: OpId) -> Option<&Body> {
        self.extra(op)?.inner.as_deref()
    }

    /// The block that holds the op.
    #[inline(always)]
    pub fn parent_block(&self, op: OpId) -> Option<BlockId> {
        self.ops[op].parent
    }

    /// The op of this body whose region holds `op`.
    #[inline]
    pub fn parent_op(&self, op: OpId) -> Option<OpId> {
        self.region_owner(self.block_region(self.parent_block(op)?)?)
    }

    /// The op after this one in its block.
    #[inline(always)]
    pub fn next_op(&self, op: OpId) -> Option<OpId> {
        self.ops[op].next
    }

    /// The op before this one in its block.
    #[inline(always)]
    pub fn prev_op(&self, op: OpId) -> Option<OpId> {
        self.ops[op].prev
    }

    /// Whether `a` comes before `b`, which is in the same block. O(1).
    #[inline(always)]
    pub fn is_before(&self, a: OpId, b: OpId) -> bool {
        self.ops[a].order < self.ops[b].order
    }

    /// An error at the op, which reads `'name' op` and then `message`.
    #[cold]
    pub fn error(&self, op: OpId, message: impl Display) -> Error {
        Error::at(&self.cx, self.loc(op), format_args!("'{}' op {message}", self.def(op).name()))
    }

    #[inline(always)]
    pub(super) fn extra(&self, op: OpId) -> Option<&Extra> {
        Some(&self.extras[self.ops[op].shape.extra()?])
    }

    #[inline(always)]
    pub(super) fn counts(&self, op: OpId) -> Counts {
        let shape = self.ops[op].shape;
        match shape.extra() {
            None => Counts { operands: shape.0 & 0xffff, results: shape.0 >> 16 },
            Some(extra) => self.extras[extra].counts,
        }
    }

    #[inline(always)]
    pub(super) fn operand_span(&self, op: OpId) -> Span {
        Span { start: self.ops[op].first_operand, len: self.counts(op).operands }
    }

    #[inline(always)]
    pub(super) fn result_span(&self, op: OpId) -> Span {
        Span { start: self.ops[op].first_result, len: self.counts(op).results }
    }

    #[inline(always)]
    pub(super) fn record(&mut self, change: Change) {
        self.version += 1;
        if let Some(journal) = &mut self.journal {
            journal.push(change);
        }
    }

    pub(super) fn record_cfg_change(&mut self) {
        self.version += 1;
        self.cfg_version += 1;
    }
}
