//! What the layout rules ask of Rust: arithmetic on types, and the two halves of a memory copy.

use rustc_hash::FxHashSet;
use spirula::rules::RuleSet;
use spirula::{Attr, Context, NewOp, OpId, Rewriter, Type, Value, View};
use spirula_spirv::{MemoryAccess, PointerType, StructType, constant, keys, ops, types};

use crate::measure::Fault;
use crate::variants::Variants;

pub(crate) fn rule_set(cx: &Context) -> RuleSet {
    let mut rules = RuleSet::new(cx);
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
        .native("reach", |view: View, base: Value, indices: Vec<Value>, result: Type| {
            Some(types::with_element(view.cx(), result, reach(view, base, &indices)?))
        })
        .native("strided", |view: View, base: Value| strided(view, base))
        .native("part", |view: View, whole: Type, path: Vec<usize>| {
            path.into_iter().try_fold(whole, |ty, index| types::element(view.cx(), ty, index))
        })
        .native("parts", |view: View, whole: Type| parts(view.cx(), whole))
        .native("inputs", |view: View, function: Type| Some(function.as_function(view.cx())?.0.to_vec()))
        .native("outputs", |view: View, function: Type| Some(function.as_function(view.cx())?.1.to_vec()))
        .native("own_signature", |view: View| view.owner().and_then(|(outer, function)| signature(outer, function)))
        .native("differ", |view: View, values: Vec<Value>, wanted: Vec<Type>| {
            values.len() == wanted.len() && values.into_iter().map(|value| view.ty(value)).ne(wanted)
        })
        .native("is_literal", |view: View, value: Value| is_literal(view, value))
        .builder("load_like", load_like)
        .builder("store_like", store_like);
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
    view.attr(function, keys::FUNCTION_TYPE)?.as_type(view.cx())
}

/// Whether a value can be built anew at any variant of its type.
pub(crate) fn is_literal(view: View, value: Value) -> bool {
    let is_plain = |op| view.referenced_symbols(op).is_empty();
    view.defining_op(value)
        .is_some_and(|op| view.kind(op) == ops::UNDEF || view.kind(op) == ops::CONSTANT && is_plain(op))
}

/// The type that indices lead to from a pointer.
fn reach(view: View, base: Value, indices: &[Value]) -> Option<Type> {
    let cx = view.cx();
    indices.iter().try_fold(PointerType::of(cx, view.ty(base))?.pointee(), |ty, &index| {
        let member = if StructType::of(cx, ty).is_some() { constant::index(view, index)? } else { 0 };
        types::element(cx, ty, member as usize)
    })
}

/// The type of each member of a struct or element of an array.
fn parts(cx: &Context, whole: Type) -> Option<Vec<Type>> {
    let count = types::element_count(cx, whole).filter(|_| whole.shape(cx).is_none())?;
    (0..count).map(|index| types::element(cx, whole, index)).collect()
}

/// The type of `base` with the stride that it lacks: that of the array which it points into, where that can be seen.
fn strided(view: View, base: Value) -> Option<Type> {
    let (cx, ty) = (view.cx(), view.ty(base));
    let pointer = PointerType::of(cx, ty).filter(|_| types::stride(cx, ty).is_none())?;
    let stride = enclosing_stride(view, base).or_else(|| variants(view).natural_stride(pointer))?;
    Some(types::with_stride(cx, ty, Some(stride)))
}

fn enclosing_stride(view: View, pointer: Value) -> Option<u32> {
    let (cx, mut pending, mut seen) = (view.cx(), vec![pointer], FxHashSet::default());
    while let Some(pointer) = pending.pop() {
        if let Some(stride) = types::stride(cx, view.ty(pointer)) {
            return Some(stride);
        }
        if !seen.insert(pointer) {
            continue;
        }
        if let Some((block, index)) = view.as_arg(pointer) {
            pending.extend(view.incoming(block).map(|edge| view.edge_args(edge)[index]));
        }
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
            Some((_, outer)) => return types::stride(cx, reach(view, base, outer)?),
            None => pending.push(base),
        }
    }
    None
}

/// Gives a load or store the memory operands that a copy has for its side. `prefix` is that of the side's attributes,
/// and `foreign` the bit that only the other side may have.
fn with_access(
    rw: &Rewriter,
    copy: OpId,
    new: NewOp,
    prefix: &str,
    foreign: MemoryAccess,
    scope: &'static str,
) -> NewOp {
    let (cx, get) = (rw.cx(), |key: &str| -> Option<Attr> { rw.attr(copy, &format!("{prefix}{key}")) });
    let mask = get("memory_access").and_then(|mask| MemoryAccess::of(cx, mask));
    let new = new.attr("memory_access", mask.map(|mask| MemoryAccess(mask.0 & !foreign.0).attr(cx)));
    ["alignment", "alias_scope", "no_alias", scope].into_iter().fold(new, |new, key| new.attr(key, get(key)))
}

fn load_like(rw: &mut Rewriter, copy: OpId, from: Value) -> Value {
    let pointee = PointerType::of(rw.cx(), rw.ty(from)).expect("the rule matched a pointer").pointee();
    let prefix = if rw.attr(copy, "source_memory_access").is_some() { "source_" } else { "" };
    let load = NewOp::new(ops::LOAD).operands(&[from]).result(pointee);
    rw.value(with_access(rw, copy, load, prefix, MemoryAccess::MakePointerAvailable, "visible_scope"))
}

fn store_like(rw: &mut Rewriter, copy: OpId, to: Value, value: Value) {
    let store = NewOp::new(ops::STORE).operands(&[to, value]);
    rw.build(with_access(rw, copy, store, "", MemoryAccess::MakePointerVisible, "available_scope"));
}
