//! What passes need to edit the flat, structured control flow of a function.

pub(crate) mod check;
pub(crate) mod flatten;
mod graph;
mod handles;

pub use crate::interfaces::any_member;
pub use handles::is_handle;
pub(crate) use handles::localize_handles;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirula::{Attr, BlockId, Body, Mapping, NewOp, OpId, Point, Rewriter, Traits, Type, TypeKind, Value, View};

use crate::interfaces::is_storage_only;
use crate::{Capability, RuntimeArrayType, SelectionControl, StorageClass, StructType, attrs, keys, ops, types};

/// The `spirv.SelectionMerge` or `spirv.LoopMerge` of a block that heads a construct.
#[inline]
pub fn merge_op(body: &Body, block: BlockId) -> Option<OpId> {
    body.prev_op(body.last_op(block)?).filter(|&op| body.has(op, Traits::LABELS))
}

/// The merge block of the construct that a block heads.
#[inline]
pub fn merge_block(body: &Body, header: BlockId) -> Option<BlockId> {
    Some(body.target(*body.edges(merge_op(body, header)?).first()?))
}

/// The continue target of the loop that a block heads.
#[inline]
pub fn continue_target(body: &Body, header: BlockId) -> Option<BlockId> {
    Some(body.target(*body.edges(merge_op(body, header)?).get(1)?))
}

/// The last place for an op in a block: before its merge instruction and its terminator.
pub fn end_of(body: &Body, block: BlockId) -> Point {
    merge_op(body, block).or(body.terminator(block)).map_or(Point::End(block), Point::Before)
}

/// Builds a `spirv.Undef` at the start of the function.
pub fn undefined(body: &mut Body, ty: Type) -> Value {
    at_start(body, NewOp::new(ops::UNDEF).result(ty))
}

/// Builds a `spirv.Constant` at the start of the function.
pub fn constant(body: &mut Body, value: Attr, ty: Type) -> Value {
    at_start(body, NewOp::new(ops::CONSTANT).attr(keys::VALUE, value).result(ty))
}

fn at_start(body: &mut Body, new: NewOp) -> Value {
    let entry = body.entry(body.root()).expect("a function that is edited has a block");
    let op = body.create(Point::Start(entry), new);
    body.result(op, 0)
}

/// Ends `header` with a switch that always goes to `code`, so that what follows may break to `merge` from any depth of
/// selections.
pub fn open_breakable(body: &mut Body, header: BlockId, code: BlockId, merge: BlockId) {
    let selector = constant(body, attrs::word(body.cx(), 0), Type::I32);
    let control = SelectionControl::None.attr(body.cx());
    body.create(
        Point::End(header),
        NewOp::new(ops::SELECTION_MERGE).attr("selection_control", control).edge(merge, &[]),
    );
    body.create(Point::End(header), NewOp::new(ops::SWITCH).operands(&[selector]).edge(code, &[]));
}

/// How the constructs of a function nest. It holds until a block, an edge or a merge instruction changes.
#[derive(Clone, Debug)]
pub struct Constructs {
    order: Vec<BlockId>,
    /// By block: its place in `order`, and the header around it.
    places: Vec<Option<(u32, Option<BlockId>)>>,
}

impl Constructs {
    /// Searches depth first, merge blocks and continue targets before successors, so that each construct is one run of
    /// the reverse post order. O(blocks + edges).
    pub fn new(body: &Body) -> Self {
        let (mut order, mut seen) = (Vec::new(), vec![false; body.block_bound()]);
        let mut steps: Vec<(BlockId, bool)> = body.entry(body.root()).map(|entry| (entry, false)).into_iter().collect();
        while let Some((block, is_done)) = steps.pop() {
            if is_done {
                order.push(block);
            } else if !std::mem::replace(&mut seen[block.index()], true) {
                steps.push((block, true));
                let named = merge_op(body, block).map_or(&[][..], |op| body.edges(op)).iter().rev();
                let next = body.successors(block).chain(named.map(|&edge| body.target(edge)));
                steps.extend(next.filter(|next| !seen[next.index()]).map(|next| (next, false)));
            }
        }
        order.reverse();
        let (mut places, mut open) = (vec![None; body.block_bound()], Vec::<(BlockId, BlockId)>::new());
        for (&block, place) in order.iter().zip(0..) {
            open.pop_if(|&mut (_, merge)| merge == block);
            places[block.index()] = Some((place, open.last().map(|&(header, _)| header)));
            open.extend(merge_block(body, block).map(|merge| (block, merge)));
        }
        Self { order, places }
    }

    /// The blocks that branches and merge instructions lead to from the entry: each header before its construct, a
    /// loop's body before its continue construct, and both before the merge block.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The block's place in [`order`](Self::order).
    pub fn place(&self, block: BlockId) -> Option<usize> {
        Some((*self.places.get(block.index())?)?.0 as usize)
    }

    /// The header of the innermost construct that holds the block, apart from the one that it heads.
    pub fn around(&self, block: BlockId) -> Option<BlockId> {
        (*self.places.get(block.index())?)?.1
    }

    /// By block, how many constructs hold it, apart from the one that it heads.
    pub(crate) fn depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.places.len()];
        for &block in &self.order {
            depths[block.index()] = self.around(block).map_or(0, |header| depths[header.index()] + 1);
        }
        depths
    }

    /// The blocks from `first` up to, but without, `end`: from a header to its merge block, that is its construct.
    pub fn between(&self, first: BlockId, end: BlockId) -> &[BlockId] {
        self.place(first).zip(self.place(end)).and_then(|(first, end)| self.order.get(first..end)).unwrap_or_default()
    }
}

/// Erases the blocks that control cannot reach. One that a merge instruction names stays, holding only
/// `spirv.Unreachable` or, as a continue target, the branch back to its header.
pub fn remove_unreachable_blocks(body: &mut Body) {
    let mut runs = vec![false; body.block_bound()];
    let mut pending: Vec<BlockId> = body.entry(body.root()).into_iter().collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut runs[block.index()], true) {
            pending.extend(body.successors(block));
        }
    }
    let dead: Vec<BlockId> = body.blocks(body.root()).filter(|block| !runs[block.index()]).collect();
    let named_by = |body: &Body, block| {
        let labels = body.references(block).map(|edge| body.edge_op(edge));
        labels.filter_map(|op| body.parent_block(op)).find(|header| runs[header.index()])
    };
    for block in dead {
        let Some(header) = named_by(body, block) else {
            body.erase_block(block);
            continue;
        };
        let back = (continue_target(body, header) == Some(block)).then_some(header);
        if !is_placeholder(body, block, back) {
            while let Some(op) = body.last_op(block) {
                body.erase(op);
            }
            body.retain_args(block, |_| false);
            let end = back.map_or(NewOp::new(ops::UNREACHABLE), |header| {
                let own = SmallVec::<[Value; 8]>::from_slice(body.args(header));
                NewOp::new(ops::BRANCH).edge(header, &own)
            });
            body.create(Point::End(block), end);
        }
    }
}

fn is_placeholder(body: &Body, block: BlockId, back: Option<BlockId>) -> bool {
    let only = body.last_op(block).filter(|&op| body.prev_op(op).is_none() && body.args(block).is_empty());
    only.is_some_and(|op| match (body.edges(op), back) {
        (&[edge], Some(header)) => {
            body.kind(op) == ops::BRANCH && body.target(edge) == header && body.edge_args(edge) == body.args(header)
        }
        _ => back.is_none() && body.kind(op) == ops::UNREACHABLE,
    })
}

/// Whether the module allows a block argument of this type. A shader's logical pointers and opaque handles, and numbers
/// that it may only load and store, cannot be merged.
pub fn can_merge(view: View, ty: Type) -> bool {
    let cx = view.cx();
    let (mut pending, mut seen) = (SmallVec::<[Type; 8]>::from_elem(ty, 1), FxHashSet::default());
    while let Some(ty) = pending.pop() {
        let is_fine = match ty.kind(cx) {
            TypeKind::Dialect(_) if !seen.insert(ty) => true,
            TypeKind::Dialect(_) if let Some(structure) = StructType::of(cx, ty) => {
                pending.extend(structure.members().map(|member| member.ty));
                true
            }
            TypeKind::Dialect(_) if let Some(element) = types::element(cx, ty, 0) => {
                pending.push(element);
                RuntimeArrayType::of(cx, ty).is_none()
            }
            TypeKind::Dialect(_) => {
                types::storage_class(cx, ty) == Some(StorageClass::PhysicalStorageBuffer)
                    || crate::declares(view, &[Capability::Kernel, Capability::Addresses])
            }
            _ => !is_storage_only(view, ty),
        };
        if !is_fine {
            return false;
        }
    }
    true
}

/// Makes the code after a construct take the construct's values from arguments of its merge block, so that more edges
/// may then lead there. What cannot be merged is computed again where it is used.
///
/// `blocks` are the construct's, each after its dominators, and all can run. Gives false if some value allows neither;
/// the function then means what it did.
pub fn export_values(rw: &mut Rewriter, blocks: &[BlockId], merge: BlockId) -> bool {
    let inside: FxHashSet<BlockId> = blocks.iter().copied().collect();
    export_values_of(rw, blocks, merge, |block| inside.contains(&block))
}

/// As [`export_values`], where `blocks` may leave out those of the construct whose values are not used after it.
pub(crate) fn export_values_of(
    rw: &mut Rewriter,
    blocks: &[BlockId],
    merge: BlockId,
    is_inside: impl Fn(BlockId) -> bool,
) -> bool {
    let is_outside = |body: &Body, at| body.parent_block(body.user(at)).is_some_and(|block| !is_inside(block));
    let results = |block| rw.ops(block).flat_map(|op| rw.results(op));
    let values: Vec<Value> = blocks.iter().flat_map(|&b| rw.args(b).iter().copied().chain(results(b))).collect();
    let is_break = |edge| rw.parent_block(rw.edge_op(edge)).is_some_and(&is_inside);
    let edges: Vec<_> = rw.incoming(merge).map(|edge| (edge, is_break(edge))).collect();
    for &value in values.iter().rev() {
        if !rw.uses(value).any(|at| is_outside(rw, at)) {
            continue;
        }
        match (rw.defining_op(value), rw.entry(rw.root())) {
            (Some(op), Some(entry)) if is_global(rw, op) => rw.move_op(op, Point::Start(entry)),
            _ if can_merge(rw.view(), rw.ty(value)) => {
                let (ty, loc) = (rw.ty(value), rw.value_loc(value));
                let arg = rw.add_arg(merge, ty, loc);
                rw.replace_uses_if(value, arg, is_outside);
                edges.iter().for_each(|&(edge, is_break)| rw.push_edge_arg(edge, if is_break { value } else { arg }));
            }
            (Some(op), _) if can_repeat(rw, op) => {
                for at in rw.uses(value).filter(|&at| is_outside(rw, at)).collect::<Vec<_>>() {
                    repeat_at_use(rw, op, at);
                }
            }
            _ => return false,
        }
    }
    true
}

/// Whether the op gives the same value wherever in the function it stands, and needs nothing before it.
pub fn is_global(body: &Body, op: OpId) -> bool {
    matches!(body.kind(op), ops::CONSTANT | ops::UNDEF | ops::ADDRESS_OF | ops::REFERENCE_OF | ops::VARIABLE)
        && body.operands(op).is_empty()
}

fn can_repeat(body: &Body, op: OpId) -> bool {
    match body.kind(op) {
        ops::LOAD => {
            types::storage_class(body.cx(), body.ty(body.operand(op, 0))) == Some(StorageClass::UniformConstant)
        }
        _ => body.effects(op) == Traits::PURE && body.regions(op).is_empty() && body.results(op).len() == 1,
    }
}

/// Gives one use a copy of the op that defines its value.
fn repeat_at_use(body: &mut Body, op: OpId, at: spirula::Use) {
    let user = body.user(at);
    let block = body.parent_block(user).filter(|_| body.has(user, Traits::TERMINATOR));
    let point = block.map_or(Point::Before(user), |block| end_of(body, block));
    let copy = body.clone_op(None, op, point, &mut Mapping::default());
    body.set_use(at, body.result(copy, 0));
}
