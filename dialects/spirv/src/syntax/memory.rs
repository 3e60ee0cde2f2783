//! The syntax of loads, stores and copies, in which a pointer's type is split into its storage class and its pointee:
//! `spirv.Store "Function" %pointer, %value ["Aligned", 4] : f32`.
//!
//! Where those do not give all the types, the op's function type stands in place of the pointee.

use smallvec::SmallVec;
use spirula::text::{Operand, Parser, Printer};
use spirula::{Attr, Context, NewOp, OpId, Result, Type, Value, View};

use super::{as_i32, enums, parse_word, with_dict};
use crate::grammar::EnumKind;
use crate::ops::{COPY_MEMORY, INTEL_SUBGROUP_BLOCK_WRITE, LOAD, STORE};
use crate::{PointerType, StorageClass, types};

/// The names of a memory access and of its alignment.
type AccessKeys = [&'static str; 2];

const ACCESS: AccessKeys = ["memory_access", "alignment"];
const SOURCE_ACCESS: AccessKeys = ["source_memory_access", "source_alignment"];

/// An operand, with its storage class if it is a pointer.
type Named<'a> = (Operand<'a>, Option<StorageClass>);

pub(super) fn parse(p: &mut Parser<'_>, mut op: NewOp) -> Result<NewOp> {
    let kind = p.op_def().kind();
    if kind == INTEL_SUBGROUP_BLOCK_WRITE && p.at("%") {
        return parse_block_write(p, op);
    }
    let mut operands = SmallVec::<[Named; 2]>::new();
    operands.push(parse_pointer(p)?);
    if kind != LOAD {
        p.expect(",")?;
        operands.push(if kind == COPY_MEMORY { parse_pointer(p)? } else { (p.operand()?, None) });
    }
    if kind != INTEL_SUBGROUP_BLOCK_WRITE {
        op = parse_access(p, op, ACCESS)?;
    }
    if kind == COPY_MEMORY {
        p.eat(",");
        op = parse_access(p, op, SOURCE_ACCESS)?;
    }
    if matches!(kind, LOAD | COPY_MEMORY) {
        op = with_dict(p, op)?;
        parse_types(p, op, &operands)
    } else {
        op = parse_types(p, op, &operands)?;
        with_dict(p, op)
    }
}

fn parse_pointer<'a>(p: &mut Parser<'a>) -> Result<Named<'a>> {
    let class = StorageClass(enums::parse(p, EnumKind::StorageClass)?);
    Ok((p.operand()?, Some(class)))
}

fn parse_access(p: &mut Parser<'_>, mut op: NewOp, [access, alignment]: AccessKeys) -> Result<NewOp> {
    if p.eat("[") {
        op = op.attr(access, enums::parse_attr(p, EnumKind::MemoryAccess)?);
        if p.eat(",") {
            op = op.attr(alignment, parse_word(p)?);
        }
        p.expect("]")?;
    }
    Ok(op)
}

fn parse_types<'a>(p: &mut Parser<'a>, mut op: NewOp, operands: &[Named<'a>]) -> Result<NewOp> {
    p.expect(":")?;
    if p.at("(") {
        let (inputs, results) = p.function_type()?;
        let names: SmallVec<[_; 2]> = operands.iter().map(|operand| operand.0).collect();
        return Ok(op.operands(&p.resolve_all(&names, &inputs)?).results(&results));
    }
    let pointee = p.ty()?;
    for &(name, class) in operands {
        let ty = class.map_or(pointee, |class| PointerType::get(p.cx(), pointee, class));
        op = op.operands(&[p.resolve(name, ty)?]);
    }
    Ok(if p.op_def().kind() == LOAD { op.result(pointee) } else { op })
}

/// MLIR prints this op without the storage class that it reads, so the pointer's type comes from its definition.
fn parse_block_write(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let start = p.pos();
    let pointer = p.operand()?;
    let pointer = p.defined_value(pointer).ok_or_else(|| p.error_at(start, "expected the pointer's storage class"))?;
    p.expect(",")?;
    let value = p.operand()?;
    let ty = p.colon_type()?;
    let value = p.resolve(value, ty)?;
    with_dict(p, op.operands(&[pointer, value]))
}

pub(super) fn print(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let kind = view.kind(op);
    let attrs = view.attrs(op);
    let pointee = sole_pointee(view, op);
    let mut shown = SmallVec::<[&str; 4]>::new();
    match (kind, view.operands(op)) {
        (LOAD, &[pointer]) => {
            print_pointer(p, view, pointer)?;
            print_access(p, attrs, ACCESS, &mut shown)?;
        }
        (STORE, &[pointer, value]) => {
            print_pointer(p, view, pointer)?.text(", ").value(value);
            print_access(p, attrs, ACCESS, &mut shown)?;
        }
        (COPY_MEMORY, &[target, source]) => {
            print_pointer(p.text(" "), view, target)?;
            print_pointer(p.text(", "), view, source)?;
            print_access(p, attrs, ACCESS, &mut shown)?;
            print_access(p.text(", "), attrs, SOURCE_ACCESS, &mut shown)?;
        }
        (INTEL_SUBGROUP_BLOCK_WRITE, &[pointer, value])
            if pointee.is_some() && is_written_before(view, pointer, op) =>
        {
            p.text(" ").values(&[pointer, value]);
        }
        (INTEL_SUBGROUP_BLOCK_WRITE, &[pointer, value]) => _ = print_pointer(p, view, pointer)?.text(", ").value(value),
        _ => return None,
    }
    let has_dict_first = matches!(kind, LOAD | COPY_MEMORY);
    if has_dict_first {
        p.attr_dict(attrs, &shown);
    }
    if let Some(pointee) = pointee {
        p.text(" : ").ty(pointee);
    } else {
        let inputs = Vec::from_iter(view.operands(op).iter().map(|&value| view.ty(value)));
        let results = Vec::from_iter(view.results(op).map(|value| view.ty(value)));
        p.text(" : ").function_type(&inputs, &results);
    }
    if !has_dict_first {
        p.attr_dict(attrs, &shown);
    }
    Some(())
}

/// The pointee, if a reader arrives from it and the storage classes at all the op's types.
fn sole_pointee(view: View<'_>, op: OpId) -> Option<Type> {
    let cx = view.cx();
    let operands = view.operands(op);
    let pointee = undecorated_pointee(cx, view.ty(operands[0]))?;
    let other = match view.kind(op) {
        LOAD => view.ty(view.result(op, 0)),
        COPY_MEMORY => undecorated_pointee(cx, view.ty(operands[1]))?,
        _ => view.ty(operands[1]),
    };
    // A function type would be taken for the type of the whole op.
    (other == pointee && pointee.as_function(cx).is_none()).then_some(pointee)
}

fn undecorated_pointee(cx: &Context, pointer: Type) -> Option<Type> {
    match pointer.params(cx, PointerType::MNEMONIC)? {
        [pointee, _class] => pointee.as_type(),
        _ => None,
    }
}

/// Whether a value that dominates `op` is sure to come before it in the text.
fn is_written_before(view: View<'_>, value: Value, op: OpId) -> bool {
    let block = view.defining_block(value);
    block == view.parent_block(op) || block == view.entry(view.root())
}

fn print_pointer<'p, 'a>(p: &'p mut Printer<'a>, view: View<'_>, pointer: Value) -> Option<&'p mut Printer<'a>> {
    let class = types::storage_class(view.cx(), view.ty(pointer))?;
    enums::print(p.text(" \""), EnumKind::StorageClass, class.0);
    Some(p.text("\" ").value(pointer))
}

/// Writes ` ["Aligned", 4]` if the op has this memory access, and adds its names to `shown`.
fn print_access(p: &mut Printer<'_>, attrs: Attr, keys: AccessKeys, shown: &mut SmallVec<[&str; 4]>) -> Option<()> {
    let cx = p.cx();
    let Some(access) = attrs.get(cx, keys[0]) else { return Some(()) };
    enums::print_attr(p, EnumKind::MemoryAccess, access, [" [\"", "\""])?;
    if let Some(alignment) = attrs.get(cx, keys[1]) {
        p.text(", ").integer(as_i32(cx, alignment)?);
    }
    p.text("]");
    shown.extend(keys);
    Some(())
}
