//! What the rules of `gpu` need from Rust, and the pattern on the region of a launch.

use spirula::rules::RuleSet;
use spirula::{DYNAMIC, Match, OpId, Pattern, Point, Rewriter, Traits, Type, Value, View, eval, shape};
use spirula_arith as arith;
use spirula_gpu::{self as gpu, Launch};
use spirula_memref as memref;

pub(crate) fn add_natives(rules: &mut RuleSet) {
    rules
        .native("is_before_barrier", |view: View, op: OpId| {
            view.next_op(op).map(|next| view.kind(next) == gpu::BARRIER)
        })
        .native("is_beside", |view: View, op: OpId, value: Value| view.parent_block(op) == view.defining_block(value))
        .native("allocated_size", allocated_size)
        .native("is_only_copied_to", is_only_copied_to)
        .native("shapes_may_agree", |view: View, a: Type, b: Type| {
            let (a, b) = a.shape(view.cx()).zip(b.shape(view.cx()))?;
            Some(a.iter().zip(b).all(|(&a, &b)| shape::may_agree(a, b)))
        });
}

/// The operand that gives a dynamic size of what a `gpu.alloc` made.
fn allocated_size(view: View, memory: Value, axis: usize) -> Option<Value> {
    let op = view.defining_op(memory).filter(|&op| view.kind(op) == gpu::ALLOC)?;
    let shape = view.ty(memory).shape(view.cx()).filter(|shape| shape.get(axis) == Some(&DYNAMIC))?;
    let earlier = shape[..axis].iter().filter(|&&size| size == DYNAMIC).count();
    view.operand_group(op, "dynamicSizes").get(earlier).copied()
}

/// Whether fresh memory is only freed, besides being the target of this copy.
fn is_only_copied_to(view: View, memory: Value, copy: OpId) -> bool {
    let is_fresh = view.defining_op(memory).is_some_and(|op| view.has(op, Traits::ALLOCATES));
    is_fresh && view.users(memory).all(|user| user == copy || matches!(view.kind(user), gpu::DEALLOC | memref::DEALLOC))
}

pub(crate) fn patterns() -> Vec<Pattern> {
    vec![Pattern::new("id_along_one", gpu::LAUNCH, id_along_one)]
}

/// Along a dimension of size one, the only id is zero.
fn id_along_one(rw: &mut Rewriter, op: OpId) -> Match {
    let launch = Launch::of(rw, op).ok_or("its region lacks arguments")?;
    let is_one = |size| eval::scalar_constant(rw, size).and_then(|size| size.as_int()?.to_i64()) == Some(1);
    let pairs = launch.indices.iter().zip(&launch.sizes[..6]);
    let ids: Vec<Value> = pairs.filter(|&(&id, &size)| rw.has_uses(id) && is_one(size)).map(|(&id, _)| id).collect();
    let block = ids.first().and_then(|&id| rw.defining_block(id)).ok_or("it uses no id along a size of one")?;
    let zero = arith::int_constant(rw.at(Point::Start(block)), Type::INDEX, 0);
    ids.into_iter().for_each(|id| rw.replace_uses(id, zero));
    Ok(())
}
