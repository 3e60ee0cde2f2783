//! Passes that change which descriptors a shader has, and where they are bound.

mod aggregates;
mod combined;
mod flatten;

use rustc_hash::FxHashMap;
use spirula::{Body, Name, NewOp, OpId, Rewriter, Type};
use spirula_spirv::{Decoration, PlainType, PointerType, attrs, keys, ops, types};

pub(crate) use aggregates::{holds_descriptor_struct, is_descriptor_struct, is_sized_array, split_aggregates};
pub(crate) use combined::split_combined;
pub(crate) use flatten::flatten_arrays;

use crate::hlsl::{allow_inlining, inline_all};

/// The pointer type of a variable that has a binding.
fn descriptor(body: &Body, op: OpId) -> Option<PointerType> {
    let is_bound = body.kind(op) == ops::GLOBAL_VARIABLE && Decoration::Binding.is_in(body.cx(), body.attrs(op));
    PointerType::of(body.cx(), body.type_attr(op, keys::TYPE).filter(|_| is_bound)?)
}

/// Inlines the functions that take a parameter of such a type, so that each use of a variable can be seen.
fn inline_takers(rw: &mut Rewriter, is_affected: impl Fn(Type) -> bool) {
    let cx = rw.cx();
    let takes = |&op: &OpId| {
        let signature = rw.type_attr(op, keys::FUNCTION_TYPE).and_then(|ty| ty.as_function(cx));
        signature.is_some_and(|(inputs, _)| inputs.iter().any(|&ty| is_affected(ty)))
    };
    let takers = Vec::from_iter(rw.walk().filter(takes));
    if !takers.is_empty() {
        takers.into_iter().for_each(|function| allow_inlining(rw, function));
        inline_all(rw);
    }
}

/// By variable, the ops that take its address, each with its function.
fn addresses(module: &Body) -> FxHashMap<Name, Vec<(OpId, OpId)>> {
    let mut found = FxHashMap::<_, Vec<_>>::default();
    for (function, body) in module.walk().filter_map(|op| Some((op, module.inner(op)?))) {
        for op in body.walk().filter(|&op| body.kind(op) == ops::ADDRESS_OF) {
            if let Some(name) = body.symbol_attr(op, keys::VARIABLE) {
                found.entry(name).or_default().push((function, op));
            }
        }
    }
    found
}

/// Adds a variable with the decorations of `original`, whose name ends in `suffix`.
fn derive_variable(rw: &mut Rewriter, original: OpId, suffix: &str, pointer: Type) -> (OpId, Name) {
    let cx = rw.cx();
    let symbol = rw.symbol_name(original).map_or("", |name| cx.str(name));
    let name = rw.string_attr(original, keys::NAME).or(Some(symbol).filter(|symbol| !keys::is_anonymous(symbol)));
    let fresh = rw.fresh_symbol(&format!("{symbol}.{}", suffix.trim_matches(['[', ']', '.', '_'])));
    let new = NewOp::new(ops::GLOBAL_VARIABLE)
        .attrs(rw.attrs(original))
        .attr(keys::SYM_NAME, cx.string_attr(cx.str(fresh)))
        .attr(keys::NAME, name.map(|name| cx.string_attr(&format!("{name}{suffix}"))))
        .attr(keys::TYPE, cx.type_attr(pointer));
    (rw.before(original).build(new), fresh)
}

/// `--spirv-move-descriptor-set`
pub(crate) fn move_set(rw: &mut Rewriter, from: u32, to: u32) {
    let cx = rw.cx();
    for op in Vec::from_iter(rw.walk()) {
        if Decoration::DescriptorSet.word_in(cx, rw.attrs(op)) == Some(from) {
            rw.set_attr(op, Decoration::DescriptorSet.key(), attrs::word(cx, to));
        }
    }
}

/// `--spirv-separate-bindings`: a sampler that shares its binding with an image moves to the next, and each later
/// binding of the set moves on as far as it must. Other variables that share a binding still do.
pub(crate) fn separate_bindings(rw: &mut Rewriter) {
    let cx = rw.cx();
    let place = |op| {
        let content = descriptor(rw, op)?.pointee();
        let element = std::iter::successors(Some(content), |&ty| types::element(cx, ty, 0)).last()?;
        let [set, binding] = [Decoration::DescriptorSet, Decoration::Binding].map(|key| key.word_in(cx, rw.attrs(op)));
        Some(((set, binding?, PlainType::of(cx, element) == Some(PlainType::Sampler)), op))
    };
    let mut variables = Vec::from_iter(rw.walk().filter_map(place));
    variables.sort_by_key(|&(place, _)| place);
    for set in variables.chunk_by(|a, b| a.0.0 == b.0.0) {
        let mut first_free = 0_u32;
        for sharing in set.chunk_by(|a, b| a.0 == b.0) {
            let ((_, old, _), _) = sharing[0];
            let binding = old.max(first_free);
            sharing.iter().for_each(|&(_, op)| rw.set_attr(op, Decoration::Binding.key(), attrs::word(cx, binding)));
            first_free = binding.saturating_add(1);
        }
    }
}
