//! Gives barriers, fences and atomics the scopes and memory semantics that mean the same on Vulkan.

use spirula::{OpId, Rewriter};
use spirula_spirv::{MemorySemantics as S, Scope, StorageClass, ops};

use crate::build::class_of;
use crate::pointers::is_atomic;

const ORDERS: S = S(S::Acquire.0 | S::Release.0 | S::AcquireRelease.0 | S::SequentiallyConsistent.0);

pub(super) fn lower(rw: &mut Rewriter) {
    let cx = rw.cx();
    for op in rw.walk().collect::<Vec<_>>() {
        match rw.kind(op) {
            ops::CONTROL_BARRIER | ops::MEMORY_BARRIER => lower_barrier(rw, op),
            kind if is_atomic(kind) => {
                // clang gives every atomic the scope of a workgroup.
                let is_local = class_of(rw, rw.operand(op, 0)) == Some(StorageClass::Workgroup);
                rw.set_attr(op, "memory_scope", if is_local { Scope::Workgroup } else { Scope::Device }.attr(cx));
                let order = match kind {
                    ops::ATOMIC_LOAD => S::Acquire,
                    ops::ATOMIC_STORE => S::Release,
                    _ => S::AcquireRelease,
                };
                for (key, order) in
                    [("semantics", order), ("equal_semantics", order), ("unequal_semantics", S::Acquire)]
                {
                    let Some(given) = given_semantics(rw, op, key) else { continue };
                    let new = if given.0 & ORDERS.0 == 0 {
                        S::Relaxed
                    } else {
                        order | S::UniformMemory | S::WorkgroupMemory
                    };
                    rw.set_attr(op, key, new.attr(cx));
                }
                drop_varying_operands(rw, op);
            }
            _ => {}
        }
    }
}

/// Semantics that are computed at run time may be any, and so are taken as the strongest.
fn given_semantics(rw: &Rewriter, op: OpId, key: &str) -> Option<S> {
    let attr = rw.attr(op, key)?;
    let null = spirula_spirv::constant::dereference(rw.cx(), attr)
        .and_then(|(value, _)| crate::build::attr_as_int(rw.cx(), value));
    Some(
        S::of(rw.cx(), attr)
            .or(null.map(|bits| S(bits as u32)))
            .unwrap_or(ORDERS | S::UniformMemory | S::WorkgroupMemory | S::ImageMemory),
    )
}

/// A scope or semantics that was a value follows the op's own operands.
fn drop_varying_operands(rw: &mut Rewriter, op: OpId) {
    let row = spirula_spirv::grammar::instruction(rw.kind(op)).map_or(&[][..], |row| row.operands);
    let own = row.iter().filter(|operand| operand.kind == spirula_spirv::grammar::OperandKind::Id).count();
    if rw.operands(op).len() > own {
        let kept = rw.operands(op)[..own].to_vec();
        rw.set_operands(op, &kept);
    }
}

fn lower_barrier(rw: &mut Rewriter, op: OpId) {
    let cx = rw.cx();
    let given = given_semantics(rw, op, "memory_semantics").unwrap_or(S::Relaxed);
    let global = if given.contains(S::CrossWorkgroupMemory) { S::UniformMemory } else { S::Relaxed };
    let memory = S(given.0 & (S::UniformMemory | S::WorkgroupMemory | S::ImageMemory).0) | global;
    if memory == S::Relaxed && rw.kind(op) == ops::MEMORY_BARRIER {
        return rw.erase(op);
    }
    let semantics = if memory == S::Relaxed { memory } else { memory | S::AcquireRelease };
    rw.set_attr(op, "memory_semantics", semantics.attr(cx));
    let scope = match rw.attr(op, "memory_scope").and_then(|scope| Scope::of(cx, scope)) {
        Some(scope @ (Scope::Workgroup | Scope::Subgroup)) => scope,
        _ if memory.0 & !S::WorkgroupMemory.0 == 0 => Scope::Workgroup,
        _ => Scope::Device,
    };
    rw.set_attr(op, "memory_scope", scope.attr(cx));
    if rw.attr(op, "execution_scope").is_some_and(|scope| Scope::of(cx, scope) != Some(Scope::Subgroup)) {
        rw.set_attr(op, "execution_scope", Scope::Workgroup.attr(cx));
    }
    drop_varying_operands(rw, op);
}
