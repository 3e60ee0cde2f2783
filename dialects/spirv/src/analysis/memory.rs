//! What code does with an address, and what decorations say about the memory behind it.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirula::{Attr, Body, Context, OpId, Type, Value};

use super::debug::is_debug_info;
use crate::{Decoration, MemoryAccess, StructType, ops, types};

/// Whether the op is `spirv.AccessChain` or `spirv.InBoundsAccessChain`.
pub fn is_access_chain(body: &Body, op: OpId) -> bool {
    matches!(body.kind(op), ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN)
}

/// The loads, stores and other ops that use an address, or one that access chains derive from it. Each comes with the
/// address that it uses.
pub fn accesses(body: &Body, address: Value) -> Vec<(OpId, Value)> {
    let mut found = Vec::new();
    let mut pending = SmallVec::<[Value; 4]>::from_elem(address, 1);
    while let Some(address) = pending.pop() {
        for user in body.users(address) {
            if is_access_chain(body, user) { pending.push(body.result(user, 0)) } else { found.push((user, address)) }
        }
    }
    found
}

/// Whether an address, and all that derive from it, are only read and written through, so that none escapes.
pub(crate) fn stays_within(body: &Body, address: Value) -> bool {
    accesses(body, address).into_iter().all(|(user, address)| match body.kind(user) {
        ops::STORE => body.operand(user, 1) != address,
        ops::LOAD | ops::COPY_MEMORY | ops::GL_MODF | ops::GL_FREXP => true,
        _ => is_debug_info(body, user),
    })
}

/// Whether the memory operands of a load, store or copy say no more than how it is aligned or cached.
pub fn is_plain_access(body: &Body, op: OpId) -> bool {
    if body.attrs(op) == Attr::EMPTY_DICT {
        return true;
    }
    let hints = MemoryAccess::Aligned | MemoryAccess::Nontemporal;
    let is_hint = |mask| MemoryAccess::of(body.cx(), mask).is_some_and(|mask| hints.contains(mask));
    ["memory_access", "source_memory_access"].into_iter().filter_map(|key| body.attr(op, key)).all(is_hint)
        && !Decoration::Volatile.is_in(body.cx(), body.attrs(op))
}

/// Whether `test` holds for the decorations of a member of `ty`, at any depth of structs and arrays.
pub fn any_member(cx: &Context, ty: Type, test: impl Fn(Attr) -> bool) -> bool {
    let mut pending = SmallVec::<[Type; 8]>::from_elem(ty, 1);
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        match StructType::of(cx, ty) {
            None => pending.extend(types::element(cx, ty, 0)),
            Some(_) if !seen.insert(ty) => {}
            Some(structure) if structure.members().any(|member| test(member.decorations)) => return true,
            Some(structure) => pending.extend(structure.members().map(|member| member.ty)),
        }
    }
    false
}
