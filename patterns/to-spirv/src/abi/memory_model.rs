//! Restates what `Coherent` says in the terms of the Vulkan memory model, which cooperative matrices need.
//!
//! There an access takes part in synchronization only if it is `NonPrivatePointer`, and a barrier or an atomic op passes
//! such accesses on only if it makes them available and visible.

use spirula::{Body, OpId, Rewriter};
use spirula_spirv::{Decoration, MemoryAccess, MemoryModel, MemorySemantics, Scope, StorageClass, ops, types};

/// Upgrades the body of a `spirv.module`, if that has the Vulkan memory model.
pub(super) fn upgrade(module: &mut Rewriter) {
    let cx = module.cx();
    let model = module.owner().and_then(|(outer, op)| MemoryModel::of(cx, outer.attr(op, "memory_model")?));
    if model != Some(MemoryModel::Vulkan) {
        return;
    }
    let coherent: Vec<OpId> = module.walk().filter(|&op| Decoration::Coherent.is_in(cx, module.attrs(op))).collect();
    for &variable in &coherent {
        module.set_attr(variable, Decoration::Coherent.key(), None);
    }
    for function in module.isolated_ops() {
        let Some(body) = module.inner_mut(function) else { continue };
        for op in body.walk().collect::<Vec<_>>() {
            share_access(body, op, !coherent.is_empty());
            pass_accesses_on(body, op);
        }
    }
}

fn share_access(body: &mut Body, op: OpId, shares_buffers: bool) {
    let key = match body.kind(op) {
        ops::LOAD | ops::STORE => "memory_access",
        ops::KHR_COOPERATIVE_MATRIX_LOAD | ops::KHR_COOPERATIVE_MATRIX_STORE => "memory_operand",
        _ => return,
    };
    let cx = body.cx();
    let class = types::storage_class(cx, body.ty(body.operand(op, 0)));
    if class == Some(StorageClass::Workgroup) || class == Some(StorageClass::StorageBuffer) && shares_buffers {
        let stated = body.attr(op, key).and_then(|access| MemoryAccess::of(cx, access)).unwrap_or(MemoryAccess::None);
        let shared = (stated | MemoryAccess::NonPrivatePointer).attr(cx);
        body.set_attr(op, key, shared);
    }
}

fn pass_accesses_on(body: &mut Body, op: OpId) {
    let cx = body.cx().clone();
    // The scope of a whole device takes another feature, and a dispatch stays within one queue.
    if body.attr(op, "memory_scope") == Some(Scope::Device.attr(&cx)) {
        body.set_attr(op, "memory_scope", Scope::QueueFamily.attr(&cx));
    }
    for key in ["memory_semantics", "semantics", "equal_semantics"] {
        let stated = body.attr(op, key).and_then(|semantics| MemorySemantics::of(&cx, semantics));
        if let Some(stated) = stated.filter(|stated| stated.contains(MemorySemantics::AcquireRelease)) {
            body.set_attr(op, key, (stated | MemorySemantics::MakeAvailable | MemorySemantics::MakeVisible).attr(&cx));
        }
    }
}
