//! Passes that change which descriptors a shader has: one variable for each element of an array or struct of them, an
//! image and a sampler for a combined one, and other numbers for sets.

use rustc_hash::FxHashMap;
use spirula::{Attr, Body, Context, Mapping, Name, NewOp, OpId, Point, Result, Rewriter, Type, Value, passes};
use spirula_spirv::{
    ArrayType, Decoration, PlainType, PointerType, SampledImageType, StorageClass, StructType, attrs, build,
    is_access_chain, is_debug_info, keys, literals, ops, types,
};

use crate::dead::forget_symbols;
use crate::hlsl::{INLINE_LIMIT, allow_inlining};
use crate::memory::number;

/// Which aggregates of descriptors are split.
#[derive(Clone, Copy)]
pub(crate) struct Aggregates {
    pub arrays: bool,
    pub structs: bool,
}

/// The pointer type of a variable that has a binding.
fn descriptor(body: &Body, op: OpId) -> Option<PointerType> {
    let is_bound = body.kind(op) == ops::GLOBAL_VARIABLE && Decoration::Binding.is_in(body.cx(), body.attrs(op));
    PointerType::of(body.cx(), body.type_attr(op, keys::TYPE).filter(|_| is_bound)?)
}

/// A struct that is no buffer, but holds descriptors.
fn descriptor_struct(cx: &Context, ty: Type) -> Option<StructType<'_>> {
    StructType::of(cx, ty)
        .filter(|structure| !structure.is_block(cx) && structure.members().all(|m| m.offset(cx).is_none()))
}

/// How many bindings the parts of a type take, once they are all split. Recursion is as deep as types nest.
fn binding_count(cx: &Context, ty: Type, known: &mut FxHashMap<Type, u64>) -> u64 {
    if let Some(&count) = known.get(&ty) {
        return count;
    }
    let count = match (ArrayType::of(cx, ty), descriptor_struct(cx, ty)) {
        (Some(array), _) => binding_count(cx, array.element(), known).saturating_mul(array.length().unwrap_or(1)),
        (_, Some(structure)) => {
            structure.members().fold(0, |sum, member| binding_count(cx, member.ty, known).saturating_add(sum))
        }
        _ => 1,
    };
    known.insert(ty, count);
    count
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
        passes::inline(rw, Some(INLINE_LIMIT));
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

/// `--spirv-split-descriptors`. Only the elements that are used get a variable.
pub(crate) fn split_aggregates(rw: &mut Rewriter, which: Aggregates) -> Result<()> {
    let cx = rw.cx();
    let is_split = |pointer: PointerType| {
        let content = pointer.pointee();
        which.arrays && ArrayType::of(cx, content).is_some_and(|array| array.length().is_some())
            || which.structs && descriptor_struct(cx, content).is_some()
    };
    let is_descriptor = |pointer: &PointerType| pointer.storage_class() == StorageClass::UniformConstant;
    inline_takers(rw, |ty| PointerType::of(cx, ty).filter(is_descriptor).is_some_and(is_split));
    let mut counts = FxHashMap::default();
    // Each round takes one level off the nested aggregates.
    loop {
        let found =
            rw.walk().filter_map(|op| Some((op, rw.symbol_name(op)?, descriptor(rw, op).filter(|&ty| is_split(ty))?)));
        let variables = Vec::from_iter(found);
        if variables.is_empty() {
            return Ok(());
        }
        let mut addresses = addresses(rw);
        for &(variable, name, pointer) in &variables {
            let mut elements = FxHashMap::default();
            for (function, address) in addresses.remove(&name).unwrap_or_default() {
                for (user, index) in rw.enter(function, |inner| element_uses(inner, address))? {
                    let element = match elements.get(&index) {
                        Some(&element) => element,
                        None => element_variable(rw, variable, pointer, index, &mut counts)?,
                    };
                    elements.insert(index, element);
                    rw.enter(function, |inner| {
                        let base = build::address_of(inner.before(user), element.0, element.1);
                        let mut operands = inner.operands(user)[1..].to_vec();
                        operands[0] = base;
                        if operands.len() == 1 {
                            inner.replace(user, &operands)
                        } else {
                            inner.set_operands(user, &operands)
                        }
                    });
                }
                rw.enter(function, |inner| inner.erase(address));
            }
        }
        forget_symbols(rw, &Vec::from_iter(variables.iter().map(|&(op, ..)| op)));
    }
}

/// Makes each use of an aggregate's address an access chain, and gives those with their first index.
fn element_uses(rw: &mut Rewriter, address_of: OpId) -> Result<Vec<(OpId, u64)>> {
    let address = rw.result(address_of, 0);
    let refusal = "does not pick one descriptor of an array or struct by a constant, so that cannot be split";
    for user in Vec::from_iter(rw.users(address)) {
        if rw.kind(user) == ops::LOAD {
            for extract in Vec::from_iter(rw.users(rw.result(user, 0))) {
                if rw.kind(extract) == ops::COMPOSITE_EXTRACT {
                    let path = Vec::from_iter(literals(rw, extract, "indices"));
                    let indices =
                        Vec::from_iter(path.iter().map(|&index| build::int(rw.before(user), Type::I32, index.into())));
                    let chain = build::access_chain(rw, address, &indices);
                    let part = build::load(rw, chain);
                    rw.replace(extract, &[part]);
                } else if is_debug_info(rw, extract) {
                    rw.erase(extract);
                } else {
                    return Err(rw.error(extract, refusal));
                }
            }
            rw.erase(user);
        } else if is_debug_info(rw, user) {
            rw.erase(user);
        }
    }
    let index = |user| number(rw, *rw.operands(user).get(1).filter(|_| is_access_chain(rw, user))?);
    rw.users(address).map(|user| Ok((user, index(user).ok_or_else(|| rw.error(user, refusal))?))).collect()
}

/// The name and type of a new variable for one element. It is bound after all the descriptors before it.
fn element_variable(
    rw: &mut Rewriter,
    variable: OpId,
    pointer: PointerType,
    index: u64,
    counts: &mut FxHashMap<Type, u64>,
) -> Result<(Name, Type)> {
    let (cx, whole) = (rw.cx(), pointer.pointee());
    let is_in_range = types::element_count(cx, whole).is_some_and(|count| index < count as u64);
    let Some(element) = types::element(cx, whole, index as usize).filter(|_| is_in_range) else {
        return Err(rw.error(variable, format_args!("has no element {index}, which the code uses")));
    };
    let (suffix, skipped) = match StructType::of(cx, whole) {
        Some(structure) => {
            let name = structure.member(index as usize).and_then(|member| member.name(cx));
            let before = structure.members().take(index as usize).map(|member| binding_count(cx, member.ty, counts));
            (name.map_or_else(|| format!(".{index}"), |name| format!(".{name}")), before.fold(0, u64::saturating_add))
        }
        None => (format!("[{index}]"), binding_count(cx, element, counts).saturating_mul(index)),
    };
    let first = Decoration::Binding.word_in(cx, rw.attrs(variable)).unwrap_or(0);
    let binding = u32::try_from(skipped.saturating_add(first.into()));
    let binding = binding.map_err(|_| rw.error(variable, "has more descriptors than there are bindings"))?;
    let ty = PointerType::get(cx, element, pointer.storage_class());
    let (op, name) = derive_variable(rw, variable, &suffix, ty);
    rw.set_attr(op, Decoration::Binding.key(), attrs::word(cx, binding));
    Ok((name, ty))
}

/// The types that a combined image sampler, an array of those or a pointer to either has for its image and its sampler.
fn halves(cx: &Context, ty: Type) -> Option<[Type; 2]> {
    let inner = |&ty: &Type| match PointerType::of(cx, ty) {
        Some(pointer) => (pointer.storage_class() == StorageClass::UniformConstant).then(|| pointer.pointee()),
        None => types::element(cx, ty, 0).filter(|_| StructType::of(cx, ty).is_none()),
    };
    let mut nested = Vec::from_iter(std::iter::successors(Some(ty), inner));
    let image = SampledImageType::of(cx, nested.pop()?)?.image();
    let wrap = |half| nested.iter().rfold(half, |inner, &outer| types::with_element(cx, outer, inner));
    Some([image, PlainType::Sampler.get(cx)].map(wrap))
}

/// `--spirv-split-combined-samplers`. The image and the sampler both keep the binding.
pub(crate) fn split_combined(rw: &mut Rewriter) -> Result<()> {
    let cx = rw.cx();
    inline_takers(rw, |ty| halves(cx, ty).is_some());
    let mut addresses = addresses(rw);
    let found = rw.walk().filter(|&op| rw.kind(op) == ops::GLOBAL_VARIABLE);
    let variables = Vec::from_iter(
        found.filter_map(|op| Some((op, rw.symbol_name(op)?, halves(cx, rw.type_attr(op, keys::TYPE)?)?))),
    );
    for &(variable, name, [image, sampler]) in &variables {
        let new = [("_image", image), ("_sampler", sampler)]
            .map(|(suffix, ty)| (derive_variable(rw, variable, suffix, ty).1, ty));
        for (function, address) in addresses.remove(&name).unwrap_or_default() {
            rw.enter(function, |inner| {
                let parts = new.map(|(name, ty)| build::address_of(inner.before(address), name, ty));
                split_uses(inner, address, parts)
            })?;
        }
    }
    forget_symbols(rw, &Vec::from_iter(variables.iter().map(|&(op, ..)| op)));
    Ok(())
}

/// Repeats for the image and for the sampler each op on the way from a variable to one combined value.
fn split_uses(rw: &mut Rewriter, address: OpId, parts: [Value; 2]) -> Result<()> {
    let cx = rw.cx();
    let mut pending = vec![(address, parts)];
    let mut done = Vec::new();
    while let Some((op, parts)) = pending.pop() {
        let whole = rw.result(op, 0);
        done.push(op);
        if SampledImageType::of(cx, rw.ty(whole)).is_some() {
            let marked = Decoration::NonUniform.is_in(cx, rw.attrs(op)).then_some(Attr::UNIT);
            let new = NewOp::new(ops::SAMPLED_IMAGE).attr(Decoration::NonUniform.key(), marked);
            // An image of texels in a buffer has no use for its sampler.
            for user in Vec::from_iter(rw.users(whole).filter(|&user| rw.kind(user) == ops::IMAGE)) {
                rw.replace(user, &parts[..1]);
            }
            if rw.has_uses(whole) {
                let new = new.operands(&parts).result(rw.ty(whole));
                let combined = rw.before(op).value(new);
                rw.replace_uses(whole, combined);
            }
            continue;
        }
        for user in Vec::from_iter(rw.users(whole)) {
            let derives = is_access_chain(rw, user)
                || matches!(rw.kind(user), ops::LOAD | ops::COPY_OBJECT | ops::COMPOSITE_EXTRACT);
            match rw.results(user).next().and_then(|result| halves(cx, rw.ty(result))) {
                Some(halves) if derives => {
                    let copies = [0, 1].map(|half| {
                        let copy = rw.clone_op(None, user, Point::Before(user), &mut Mapping::default());
                        let result = rw.result(copy, 0);
                        rw.set_operand(copy, 0, parts[half]);
                        rw.set_type(result, halves[half]);
                        result
                    });
                    pending.push((user, copies));
                }
                _ if is_debug_info(rw, user) => rw.erase(user),
                _ => return Err(rw.error(user, "uses a combined image sampler in a way that cannot be split")),
            }
        }
    }
    done.into_iter().rev().for_each(|op| rw.erase(op));
    Ok(())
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
