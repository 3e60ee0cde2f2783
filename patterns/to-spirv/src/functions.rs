//! Functions and their signatures. SPIR-V has one result at most, so several travel in a struct.

use spirula::convert::{Converter, TypeConverter};
use spirula::{Attr, Body, Context, NewOp, OpId, Refusal, Rewriter, Type, View};
use spirula_spirv::{FunctionControl, StructType, keys, ops};

const NO_INLINE: &str = "no_inline";

/// The types of a function's parameters and results.
pub(crate) fn signature<'a>(view: View<'a>, function: OpId) -> (&'a [Type], &'a [Type]) {
    let cx = view.cx();
    view.type_attr(function, keys::FUNCTION_TYPE).and_then(|ty| ty.as_function(cx)).unwrap_or_default()
}

/// An attribute of one of a function's arguments.
pub(crate) fn argument_attr(body: &Body, function: OpId, index: usize, key: &str) -> Option<Attr> {
    let cx = body.cx();
    body.attr(function, keys::ARG_ATTRS)?.as_array(cx)?.get(index)?.get(cx, key)
}

fn packed(cx: &Context, results: &[Type]) -> Option<Type> {
    if results.len() > 1 { Some(StructType::literal(cx, results)) } else { results.first().copied() }
}

/// What the function around the converter's ops returns once it is converted.
pub(crate) fn returned_type(cv: &Converter) -> Result<Option<Type>, Refusal> {
    let (outer, function) = cv.owner().ok_or("it is in no function")?;
    outer.attr(function, keys::FUNCTION_TYPE).ok_or("it is in no function")?;
    Ok(packed(cv.cx(), &cv.types().convert(cv.cx(), signature(outer, function).1)?))
}

/// Converts the arguments of the blocks of the function whose body this is, and gives its type in SPIR-V.
pub(crate) fn convert_signature(rw: &mut Rewriter, types: &TypeConverter) -> Result<Type, Refusal> {
    let (cx, (outer, function)) = (rw.cx(), rw.owner().ok_or("it is no function")?);
    let (declared, results) = signature(outer, function);
    let results = types.convert(cx, results)?;
    let root = rw.root();
    let inputs = rw.entry(root).map_or(declared.to_vec(), |entry| rw.types_of(rw.args(entry).iter().copied()));
    let inputs = types.convert(cx, &inputs)?;
    // The verifier holds a `spirv` return to the signature only once it is in a `spirv.func`.
    let result = packed(cx, &results);
    let fits = |op| rw.operands(op).iter().map(|&value| rw.ty(value)).eq(result);
    if rw.walk().any(|op| matches!(rw.kind(op), ops::RETURN | ops::RETURN_VALUE) && !fits(op)) {
        return Err("a `spirv` return in it does not fit its signature".into());
    }
    types.convert_region(rw, root)?;
    Ok(cx.function_type(&inputs, result.as_slice()))
}

/// Puts a `spirv.func` of type `ty` in place of a `func.func`, with the attributes that still apply.
pub(crate) fn replace_func(rw: &mut Rewriter, function: OpId, ty: Type) {
    let cx = rw.cx();
    let old = signature(rw.view(), function);
    let new = ty.as_function(cx).unwrap_or_default();
    let mut attrs = rw.attrs(function).with(cx, NO_INLINE, None);
    if old.0.len() != new.0.len() {
        attrs = attrs.with(cx, keys::ARG_ATTRS, None);
    }
    if old.1.len() != new.1.len() {
        attrs = attrs.with(cx, "res_attrs", None);
    }
    replace_function(rw, function, ty, NewOp::new(ops::FUNC).attrs(attrs));
}

/// Puts the `spirv.func` `new`, with the type `ty`, in place of a function whose body is converted.
pub(crate) fn replace_function(rw: &mut Rewriter, function: OpId, ty: Type, new: NewOp) {
    let cx = rw.cx();
    let control = rw.attr(function, NO_INLINE).map_or(FunctionControl::None, |_| FunctionControl::DontInline);
    let new = new.attr(keys::FUNCTION_TYPE, cx.type_attr(ty)).attr("function_control", control.attr(cx));
    let body = rw.take_inner(function).expect("a function is isolated");
    rw.before(function).build(new.inner(body));
    rw.erase(function);
}
