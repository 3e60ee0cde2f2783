//! Keeps each image and sampler in the block that loads it, as section 2.16.1 of the specification demands.
//!
//! Passes treat these *handles* like any other value: they share them, hoist them, and split the blocks that hold
//! them. Afterwards [`localize_handles`] rematerializes each one in every other block that uses it.

use rustc_hash::FxHashMap;
use spirula::{BlockId, Body, Context, Mapping, NewOp, OpId, Point, Traits, Type, Use, Value};

use super::headers::end_of;
use crate::{ImageType, PlainType, PointerType, SampledImageType, StorageClass, ops, types};

/// Whether this is the type of an image, a sampler or a sampled image.
pub fn is_handle(cx: &Context, ty: Type) -> bool {
    ty.params(cx, SampledImageType::MNEMONIC).is_some()
        || ty.params(cx, ImageType::MNEMONIC).is_some()
        || PlainType::of(cx, ty) == Some(PlainType::Sampler)
}

/// Gives each block that uses a handle of another block its own copy of the ops that make that handle.
pub(crate) fn localize_handles(body: &mut Body) {
    if body.block_bound() <= 1 || !body.walk().any(|op| has_distant_uses(body, op)) {
        return;
    }
    // A copy adds uses to the ops that its operands come from, so those are taken later.
    for op in body.ops_in_dominance_order().into_iter().rev() {
        if has_distant_uses(body, op) {
            rematerialize(body, op);
        }
    }
}

fn has_distant_uses(body: &Body, op: OpId) -> bool {
    matches!(body.kind(op), ops::LOAD | ops::SAMPLED_IMAGE | ops::IMAGE | ops::COPY_OBJECT)
        && body.results(op).any(|result| is_handle(body.cx(), body.ty(result)))
        && distant_uses(body, op).next().is_some()
}

/// The uses of the op's result in other blocks than its own, each with that block.
fn distant_uses(body: &Body, op: OpId) -> impl Iterator<Item = (Use, BlockId)> {
    let uses = body.uses(body.result(op, 0)).filter_map(|at| Some((at, body.parent_block(body.user(at))?)));
    uses.filter(move |&(_, block)| Some(block) != body.parent_block(op))
}

fn rematerialize(body: &mut Body, op: OpId) {
    let uses: Vec<(Use, BlockId)> = distant_uses(body, op).collect();
    let mut first_users: FxHashMap<BlockId, OpId> = FxHashMap::default();
    for &(at, block) in &uses {
        let user = body.user(at);
        let first = first_users.entry(block).or_insert(user);
        if body.is_before(user, *first) {
            *first = user;
        }
    }
    let spilled = reads_mutable_memory(body, op).then(|| spill(body, op));
    let mut copies: FxHashMap<BlockId, Value> = FxHashMap::default();
    for (at, block) in uses {
        let copy = *copies.entry(block).or_insert_with(|| {
            let user = first_users[&block];
            let point = if body.has(user, Traits::TERMINATOR) { end_of(body, block) } else { Point::Before(user) };
            let copy = body.clone_op(None, op, point, &mut Mapping::default());
            if let Some(variable) = spilled {
                body.set_operand(copy, 0, variable);
            }
            body.result(copy, 0)
        });
        body.set_use(at, copy);
    }
    if body.is_dead(op) {
        body.erase(op);
    }
}

/// Whether the op is a load that might give another handle if it ran later.
fn reads_mutable_memory(body: &Body, op: OpId) -> bool {
    body.kind(op) == ops::LOAD
        && types::storage_class(body.cx(), body.ty(body.operand(op, 0))) != Some(StorageClass::UniformConstant)
}

/// Stores what a load gives in a new variable that nothing else writes, and returns its address.
fn spill(body: &mut Body, load: OpId) -> Value {
    let handle = body.result(load, 0);
    let entry = body.entry(body.root()).expect("a function with an op has a block");
    let variable = NewOp::new(ops::VARIABLE)
        .attr("storage_class", StorageClass::Function.attr(body.cx()))
        .result(PointerType::get(body.cx(), body.ty(handle), StorageClass::Function));
    let variable = body.create(Point::Start(entry), variable);
    let address = body.result(variable, 0);
    body.create(Point::After(load), NewOp::new(ops::STORE).operands(&[address, handle]).loc(body.loc(load)));
    address
}
