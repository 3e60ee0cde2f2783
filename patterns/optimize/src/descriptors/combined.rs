//! Splits combined image samplers into images and samplers.

use spirula::{Attr, Context, Mapping, NewOp, OpId, Point, Result, Rewriter, Type, Value};
use spirula_spirv::{
    Decoration, PlainType, PointerType, SampledImageType, StorageClass, StructType, build, is_access_chain,
    is_debug_info, keys, ops, types,
};

use super::{addresses, derive_variable, inline_takers};
use crate::dead::forget_symbols;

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
