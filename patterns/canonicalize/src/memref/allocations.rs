//! Makes the constant sizes of allocations static, and removes the allocations and the scopes that nothing needs.

use spirula::shape::Index;
use spirula::{Match, NewOp, OpId, Pattern, Rewriter, Traits, TypeKind, Use, View};
use spirula_memref::{ALLOC, ALLOCA, ALLOCA_SCOPE, DEALLOC, REALLOC, STORE, VIEW};

use super::{NOTHING_NEW, folded, rebuild, shape};

pub(super) fn patterns() -> Vec<Pattern> {
    let unread = [ALLOC, ALLOCA, REALLOC].map(|kind| Pattern::new("unread_allocation", kind, unread_allocation));
    let constant = [ALLOC, ALLOCA, VIEW].map(|kind| Pattern::new("constant_sizes", kind, constant_sizes));
    [unread, constant].concat()
}

fn unread_allocation(rw: &mut Rewriter, op: OpId) -> Match {
    let buffer = rw.result(op, 0);
    let is_idle = |at: Use| matches!((rw.kind(rw.user(at)), rw.as_operand(at)), (DEALLOC, _) | (STORE, Some(1)));
    if !rw.uses(buffer).all(is_idle) {
        return Err("it is not only written and freed".into());
    }
    for user in Vec::from_iter(rw.users(buffer)) {
        rw.erase(user);
    }
    if rw.kind(op) == REALLOC {
        let source = rw.operand(op, 0);
        rw.build(NewOp::new(DEALLOC).operands(&[source]));
    }
    rw.erase(op);
    Ok(())
}

fn constant_sizes(rw: &mut Rewriter, op: OpId) -> Match {
    let (result, is_view) = (rw.result(op, 0), rw.kind(op) == VIEW);
    let given = rw.operand_group(op, if is_view { "sizes" } else { "dynamicSizes" });
    let sizes = Index::merge(shape(rw, result).unwrap_or_default().iter().copied(), given);
    let (numbers, values) = Index::split(&folded(rw, &sizes, 0));
    if values.len() == given.len() {
        return Err(NOTHING_NEW.into());
    }
    let mut kind = rw.ty(result).kind(rw.cx()).clone();
    if let TypeKind::MemRef { shape, .. } = &mut kind {
        *shape = Some(numbers.into());
    }
    let new = NewOp::new(rw.kind(op)).attrs(rw.attrs(op));
    let new = match is_view {
        true => new.operands(&rw.operands(op)[..2]).operands(&values),
        false => new.operand_group(&values).operand_group(rw.operand_group(op, "symbolOperands")),
    };
    rebuild(rw, op, new, rw.cx().ty(kind))
}

/// Whether the stack would grow no higher without a `memref.alloca_scope`: nothing in it takes from the stack, or the
/// function or the scope around it ends next.
pub(super) fn frees_nothing_early(view: View, op: OpId) -> bool {
    let is_last =
        |op| view.next_op(op).is_some_and(|next| view.has(next, Traits::TERMINATOR) && view.edges(next).is_empty());
    let runs_once = |op| !view.has(op, Traits::LOOP) && view.has(op, Traits::RECURSIVE_EFFECTS);
    let mut around =
        std::iter::successors(Some(op), |&op| view.parent_op(op).filter(|&outer| view.kind(outer) != ALLOCA_SCOPE));
    if around.all(|op| is_last(op) && runs_once(op)) {
        return true;
    }
    let frees_its_own = |outer| matches!(view.kind(outer), ALLOCA_SCOPE | spirula_affine::PARALLEL);
    let is_freed_inside = |inner| {
        std::iter::successors(view.parent_op(inner), |&op| view.parent_op(op))
            .take_while(|&outer| outer != op)
            .any(frees_its_own)
    };
    let mut allocations =
        view.walk_op(op).filter(|&inner| view.kind(inner) == ALLOCA || view.has(inner, Traits::UNREGISTERED));
    allocations.all(is_freed_inside)
}
