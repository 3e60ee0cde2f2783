//! The checks on variables, memory accesses and access chains.

use spirula::{Attr, Result};

use super::{RESULT, Typing};
use crate::grammar::{self, OperandKind};
use crate::{MemoryAccess, PointerType, RuntimeArrayType, StorageClass, StructType, attrs, constant, ops, types};

pub(super) fn variable(op: &Typing<'_>) -> Result<()> {
    let stated = op.attr("storage_class").and_then(|class| StorageClass::of(op.cx, class));
    op.require(stated == types::storage_class(op.cx, op.result), "storage class must be that of the result")?;
    op.require(
        stated == Some(StorageClass::Function),
        "must be of the storage class Function; use spirv.GlobalVariable",
    )
}

pub(super) fn access(op: &Typing<'_>) -> Result<()> {
    if op.view.attrs(op.op) == Attr::EMPTY_DICT {
        return Ok(());
    }
    for (mask, alignment) in [("memory_access", "alignment"), ("source_memory_access", "source_alignment")] {
        let mask = op.attr(mask).and_then(|mask| MemoryAccess::of(op.cx, mask));
        let is_aligned = mask.is_some_and(|mask| mask.contains(MemoryAccess::Aligned));
        op.require(
            is_aligned == op.attr(alignment).is_some(),
            "needs an alignment if and only if its access is Aligned",
        )?;
    }
    Ok(())
}

/// The operands from `first_index` on lead from the base's pointee to the result's.
pub(super) fn chain(op: &Typing<'_>, first_index: usize) -> Result<()> {
    let cx = op.cx;
    let typed_base = PointerType::of(cx, op.ty(0));
    let result = PointerType::of(cx, op.result);
    let class =
        |typed: Option<PointerType>, ty| typed.map(PointerType::storage_class).or_else(|| types::storage_class(cx, ty));
    op.require(
        class(typed_base, op.ty(0)) == class(result, op.result),
        "result must have the storage class of the base",
    )?;
    let stated_base = || {
        let row = grammar::instruction(op.view.kind(op.op))?;
        op.attr(row.operands.iter().find(|operand| operand.kind == OperandKind::Type)?.name)?.as_type(cx)
    };
    let base = if result.is_some() { typed_base.map(PointerType::pointee) } else { stated_base() };
    let Some(mut ty) = base else { return Err(op.error("needs typed pointers, or else the type of its base")) };
    for slot in first_index..op.operands.len() {
        let index = match StructType::of(cx, ty) {
            Some(_) => constant::index(op.view, op.operands[slot])
                .ok_or_else(|| op.error(format!("operand #{slot} indexes a struct, so it must be a constant")))?,
            None => 0,
        };
        ty = types::element(cx, ty, index as usize)
            .ok_or_else(|| op.error(format!("operand #{slot} names no part of '{}'", cx.display(ty))))?;
    }
    match result {
        Some(result) if result.pointee() != ty => Err(op.must_be(RESULT, format!("a pointer to '{}'", cx.display(ty)))),
        _ => Ok(()),
    }
}

pub(super) fn array_length(op: &Typing<'_>) -> Result<()> {
    let structure = PointerType::of(op.cx, op.ty(0)).and_then(|pointer| StructType::of(op.cx, pointer.pointee()));
    let last = structure.and_then(|structure| structure.members().enumerate().next_back());
    let index = op.attr("array_member").and_then(|index| attrs::as_word(op.cx, index));
    let is_right = last.is_some_and(|(position, member)| {
        index == Some(position as u32) && RuntimeArrayType::of(op.cx, member.ty).is_some()
    });
    op.require(is_right, "must name the struct's last member, which must be a runtime array")
}

pub(super) fn generic_cast(op: &Typing<'_>) -> Result<()> {
    let (generic, specific) = if op.view.kind(op.op) == ops::PTR_CAST_TO_GENERIC { (RESULT, 0) } else { (0, RESULT) };
    let class = |slot| types::storage_class(op.cx, op.ty(slot));
    if class(generic) != Some(StorageClass::Generic) {
        return Err(op.must_be(generic, "a Generic pointer"));
    }
    if class(specific) == Some(StorageClass::Generic) {
        return Err(op.must_be(specific, "a pointer of a storage class other than Generic"));
    }
    Ok(())
}
