//! What the rules need from Rust: the parts of mangled names, and what attributes and types say.

use spirula::rules::RuleSet;
use spirula::{Attr, Context, Name, OpId, Type, Value, View};
use spirula_spirv::grammar::{self, OperandKind};
use spirula_spirv::{FPRoundingMode, MemorySemantics, PointerType, Scope, constant, types};

use super::work_items;
use crate::build::{attr_as_int, lane_count, vector_of};
use crate::pointers::is_atomic;

pub(super) fn add_to(rules: &mut RuleSet, has_regions: bool) {
    rules
        .native("function_name", |view: View, symbol: Name| -> Name { view.cx().name(imported_name(view, symbol)) })
        .native("atomic_operation", |view: View, symbol: Name| -> Option<Name> {
            let name = imported_name(view, symbol);
            let operation = name.strip_prefix("atomic_").or_else(|| name.strip_prefix("atom_"))?;
            Some(view.cx().name(operation.strip_suffix("_explicit").unwrap_or(operation)))
        })
        .native("takes_signed", |view: View, symbol: Name| takes_signed(view.cx().str(symbol)))
        .native("has_regions", move |_: View| has_regions)
        .native("conversion_mode", |view: View, symbol: Name| -> Option<Attr> {
            let rounding =
                imported_name(view, symbol).strip_prefix("convert_")?.split_once('_').map_or("rte", |parts| parts.1);
            Some(FPRoundingMode::named(&rounding.to_ascii_uppercase())?.attr(view.cx()))
        })
        .native("is_atomic", |view: View, op: OpId| is_atomic(view.kind(op)))
        .native("own_operands", own_operands)
        .native("known_semantics", |view: View, stated: Attr| known_semantics(view.cx(), stated).attr(view.cx()))
        .native("known_scope", |view: View, stated: Attr| {
            Scope::of(view.cx(), stated).unwrap_or(Scope::Device).attr(view.cx())
        })
        .native("copied_type", |view: View, pointer: Type| copied_type(view.cx(), pointer))
        .native("opencl_built_in", |view: View, address: OpId| {
            Some(view.cx().name(&work_items::opencl_built_in(view, address)?.to_string()))
        })
        .builder("built_in", work_items::load_built_in)
        .builder("pushed", work_items::load_pushed)
        .builder("group_slots", work_items::group_slots);
}

/// The name in OpenCL C of a function that the module does not define. It is empty for any other.
fn imported_name<'a>(view: View<'a>, symbol: Name) -> &'a str {
    let is_import = view.lookup(symbol).is_some_and(|(module, op)| !crate::module::is_defined(&module, op));
    if is_import { demangle(view.cx().str(symbol)) } else { "" }
}

/// Whether a function's last parameter, or the `_Atomic` type that it works on, is a signed integer.
fn takes_signed(symbol: &str) -> bool {
    const SIGNED: [char; 5] = ['a', 'c', 's', 'i', 'l'];
    match symbol.split_once("_Atomic") {
        Some((_, rest)) => rest.starts_with(SIGNED),
        None => symbol.ends_with(SIGNED),
    }
}

/// `atomic_min` for `_Z10atomic_minPU3AS1Vii`, and for a label of the header such as `spirula.atomic_min.i`.
pub(crate) fn demangle(symbol: &str) -> &str {
    if let Some((name, _)) = symbol.strip_prefix("spirula.").and_then(|label| label.split_once('.')) {
        return name;
    }
    let name = || {
        let rest = symbol.strip_prefix("_Z")?;
        let (length, name) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        name.get(..length.parse().ok()?)
    };
    name().unwrap_or(symbol)
}

/// The operands of an op, without the scopes and semantics that are values.
fn own_operands(view: View, op: OpId) -> Option<Vec<Value>> {
    let count = grammar::instruction(view.kind(op))?.operands.iter().filter(|row| row.kind == OperandKind::Id).count();
    Some(view.operands(op).iter().copied().take(count).collect())
}

/// Semantics that are computed at run time may be any, and so are taken as the strongest.
fn known_semantics(cx: &Context, stated: Attr) -> MemorySemantics {
    use MemorySemantics as S;
    let from_constant = || Some(S(attr_as_int(cx, constant::dereference(cx, stated)?.0)? as u32));
    let strongest = S::AcquireRelease | S::UniformMemory | S::WorkgroupMemory | S::ImageMemory;
    S::of(cx, stated).or_else(from_constant).unwrap_or(strongest)
}

/// The type of the elements that an asynchronous copy writes through a pointer of this type.
fn copied_type(cx: &Context, pointer: Type) -> Option<Type> {
    // clang lets a pointer to an array or a struct stand for one to its first element.
    let first_part = |&ty: &Type| types::element(cx, ty, 0).filter(|_| lane_count(cx, ty).is_none());
    let element = std::iter::successors(Some(PointerType::of(cx, pointer)?.pointee()), first_part).last()?;
    Some(if lane_count(cx, element) == Some(3) { vector_of(cx, 4, element.element(cx)) } else { element })
}
