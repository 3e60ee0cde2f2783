//! What code does with an address, and what decorations say about the memory behind it.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirula::{Attr, Body, Context, OpId, Type, Value, View};

use super::debug::is_debug_info;
use crate::{ArrayType, Decoration, MatrixType, MemoryAccess, PointerType, RuntimeArrayType, StorageClass, StructType};
use crate::{constant, ops, types};

/// Whether the op is `spirv.AccessChain` or `spirv.InBoundsAccessChain`.
pub fn is_access_chain(body: &Body, op: OpId) -> bool {
    matches!(body.kind(op), ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN)
}

/// Whether this is an array, of a fixed length or not.
pub(crate) fn is_array(cx: &Context, ty: Type) -> bool {
    ArrayType::of(cx, ty).is_some() || RuntimeArrayType::of(cx, ty).is_some()
}

/// Each index of an access chain, with the composite that it indexes.
pub(crate) fn indexed_types(body: View<'_>, chain: OpId) -> impl Iterator<Item = (Type, Value)> {
    let cx = body.cx();
    let operands = body.body().operands(chain);
    let mut next = PointerType::of(cx, body.ty(operands[0])).map(PointerType::pointee);
    operands[1..].iter().map_while(move |&index| {
        let composite = next?;
        next = types::element(cx, composite, constant::index(body, index).unwrap_or(0) as usize);
        Some((composite, index))
    })
}

/// Whether an access chain gives the physical address of a matrix, of an array of them, or of a part of one.
pub(crate) fn addresses_matrix(body: View, chain: OpId) -> bool {
    let cx = body.cx();
    let Some(pointer) = PointerType::of(cx, body.ty(body.result(chain, 0))) else { return false };
    if pointer.storage_class() != StorageClass::PhysicalStorageBuffer {
        return false;
    }
    let mut innermost = pointer.pointee();
    while is_array(cx, innermost) {
        innermost = types::element(cx, innermost, 0).unwrap_or(Type::NONE);
    }
    let is_matrix = |ty| MatrixType::of(cx, ty).is_some();
    let indexes_matrix = |chain| indexed_types(body, chain).any(|(composite, _)| is_matrix(composite));
    // A component may be picked from a column that an earlier chain has picked.
    let earlier = body.defining_op(body.operand(chain, 0)).filter(|&op| is_access_chain(&body, op));
    is_matrix(innermost) || indexes_matrix(chain) || earlier.is_some_and(indexes_matrix)
}

/// Whether the op's result must go straight to the loads and stores that use it, although its type could pass a phi.
///
/// The layout of a matrix is known only from the access chain that leads to it (SPIR-V 2.16.1), and a shader may round
/// a conversion only on its way to a store (2.16.2).
pub fn must_feed_access(body: View, op: OpId) -> bool {
    match body.kind(op) {
        ops::F_CONVERT => Decoration::FPRoundingMode.is_in(body.cx(), body.attrs(op)),
        _ => is_access_chain(&body, op) && addresses_matrix(body, op),
    }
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
