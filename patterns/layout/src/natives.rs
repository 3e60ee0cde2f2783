//! What the layout rules ask of Rust: the variants of types, and the strides of pointers.

use rustc_hash::FxHashSet;
use spirula::rules::RuleSet;
use spirula::{Context, OpId, Type, Value, View};
use spirula_legalize::mismatches;
use spirula_spirv::{PointerType, build, keys, ops, types};

use crate::fault::Fault;
use crate::variants::Variants;

pub(crate) fn rule_set(cx: &Context) -> RuleSet {
    let mut rules = mismatches::rule_set(cx);
    rules
        .native("layout", |view: View, ty: Type| explained(variants(view).of_value(ty)))
        .native("variable_layout", |view: View, ty: Type| explained(variable_layout(view, ty)))
        .native("untyped_variable_layout", |view: View, pointer: Type, content: Type| {
            variants(view).of_variable(types::storage_class(view.cx(), pointer)?, content).ok()
        })
        .native("layout_behind", |view: View, pointer: Type, seen: Type| {
            let class =
                types::storage_class(view.cx(), pointer).filter(|_| PointerType::of(view.cx(), pointer).is_none())?;
            variants(view).of_pointee(class, seen).ok()
        })
        .native("strided", |view: View, base: Value| strided(view, base))
        .native("is_literal", |view: View, value: Value| is_literal(view, value));
    rules
}

/// The variants of the module that the pass is working on.
pub(crate) fn variants(view: View<'_>) -> &Variants {
    view.setting().expect("the layout rules run only within their pass")
}

fn explained(result: Result<Type, Fault>) -> Result<Type, String> {
    result.map_err(|fault| fault.to_string())
}

pub(crate) fn variable_layout(view: View, ty: Type) -> Result<Type, Fault> {
    let Some(pointer) = PointerType::of(view.cx(), ty) else { return Ok(ty) };
    Ok(types::with_element(view.cx(), ty, variants(view).of_variable(pointer.storage_class(), pointer.pointee())?))
}

pub(crate) fn signature(view: View, function: OpId) -> Option<Type> {
    view.type_attr(function, keys::FUNCTION_TYPE)
}

/// Whether a value can be built anew at any variant of its type.
pub(crate) fn is_literal(view: View, value: Value) -> bool {
    let is_plain = |op| view.referenced_symbols(op).is_empty();
    view.defining_op(value)
        .is_some_and(|op| view.kind(op) == ops::UNDEF || view.kind(op) == ops::CONSTANT && is_plain(op))
}

/// The type of `base` with the stride that it lacks: that of the array which it points into, where that can be seen.
fn strided(view: View, base: Value) -> Option<Type> {
    let cx = view.cx();
    let ty = view.ty(base);
    let pointer = PointerType::of(cx, ty).filter(|_| types::stride(cx, ty).is_none())?;
    let stride = enclosing_stride(view, base).or_else(|| variants(view).natural_stride(pointer))?;
    Some(types::with_stride(cx, ty, Some(stride)))
}

fn enclosing_stride(view: View, pointer: Value) -> Option<u32> {
    let cx = view.cx();
    let mut pending = vec![pointer];
    let mut seen = FxHashSet::default();
    while let Some(pointer) = pending.pop() {
        if let Some(stride) = types::stride(cx, view.ty(pointer)) {
            return Some(stride);
        }
        if !seen.insert(pointer) {
            continue;
        }
        pending.extend(view.incoming_values(pointer));
        let Some(op) = view.defining_op(pointer) else { continue };
        let (base, indices) = match (view.kind(op), view.operands(op)) {
            (ops::ACCESS_CHAIN | ops::IN_BOUNDS_ACCESS_CHAIN | ops::COPY_OBJECT, [base, indices @ ..]) => {
                (*base, indices)
            }
            (ops::PTR_ACCESS_CHAIN, [base, _, indices @ ..]) => (*base, indices),
            (ops::SELECT, [_, choices @ ..]) => {
                pending.extend(choices);
                continue;
            }
            _ => continue,
        };
        match indices.split_last() {
            Some((_, outer)) => return types::stride(cx, build::indexed_type(view, base, outer)?),
            None => pending.push(base),
        }
    }
    None
}
