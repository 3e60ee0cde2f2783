//! Gives each descriptor of an array or struct a variable and a binding of its own.

use rustc_hash::FxHashMap;
use spirula::{Context, Name, OpId, Result, Rewriter, Type};
use spirula_spirv::{
    ArrayType, Decoration, PointerType, StorageClass, StructType, attrs, build, is_access_chain, is_debug_info,
    literals, ops, types,
};

use super::{addresses, derive_variable, descriptor, inline_takers};
use crate::dead::forget_symbols;
use crate::memory::number;

pub(crate) fn is_sized_array(cx: &Context, ty: Type) -> bool {
    ArrayType::of(cx, ty).is_some_and(|array| array.length().is_some())
}

pub(crate) fn is_descriptor_struct(cx: &Context, ty: Type) -> bool {
    descriptor_struct(cx, ty).is_some()
}

/// Whether this is a struct of descriptors, or an array of those.
pub(crate) fn holds_descriptor_struct(cx: &Context, ty: Type) -> bool {
    let nested = std::iter::successors(Some(ty), |&ty| types::element(cx, ty, 0).filter(|_| is_sized_array(cx, ty)));
    nested.last().is_some_and(|element| is_descriptor_struct(cx, element))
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

/// `--spirv-split-descriptors`. Splits each variable whose content is chosen, and gives the elements that are used a
/// variable each.
pub(crate) fn split_aggregates(rw: &mut Rewriter, is_chosen: impl Fn(&Context, Type) -> bool) -> Result<()> {
    let cx = rw.cx();
    let is_split = |pointer: PointerType| is_chosen(cx, pointer.pointee());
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
