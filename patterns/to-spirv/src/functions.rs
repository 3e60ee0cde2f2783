//! Functions, calls and returns. SPIR-V has one result at most, so several travel in a struct.

use spirula::convert::{Converter, TypeConverter};
use spirula::{Attr, Body, Context, Match, NewOp, OpId, Pattern, Refusal, Rewriter, Type, Value, View};
use spirula_func as func;
use spirula_gpu as gpu;
use spirula_spirv::{FunctionControl, StructType, attrs, keys, ops};

use crate::control::replace_results;

const NO_INLINE: &str = "no_inline";

pub(crate) fn patterns() -> [Pattern; 3] {
    [
        Pattern::convert("call", func::CALL, call),
        Pattern::convert("return", func::RETURN, return_values),
        Pattern::convert("return", gpu::RETURN, return_values),
    ]
}

/// The types of a function's parameters and results.
pub(crate) fn signature<'a>(view: View<'a>, function: OpId) -> (&'a [Type], &'a [Type]) {
    let cx = view.cx();
    view.attr(function, keys::FUNCTION_TYPE).and_then(|ty| ty.as_type(cx)?.as_function(cx)).unwrap_or_default()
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

pub(crate) fn build_return(rw: &mut Rewriter, value: Option<Value>) {
    rw.build(NewOp::new(if value.is_some() { ops::RETURN_VALUE } else { ops::RETURN }).operands(value.as_slice()));
}

fn return_values(cv: &mut Converter, op: OpId) -> Match {
    let operands = cv.operands(op).to_vec();
    let values = cv.converted_all(&operands)?;
    let value = match returned_type(cv)? {
        Some(ty) if values.len() > 1 => Some(cv.emit(ops::COMPOSITE_CONSTRUCT, &values, ty)),
        _ => values.first().copied(),
    };
    build_return(cv, value);
    cv.erase(op);
    Ok(())
}

fn call(cv: &mut Converter, op: OpId) -> Match {
    let cx = cv.cx();
    let operands = cv.operands(op).to_vec();
    let results = cv.results(op).map(|result| cv.types().convert(cx, &[cv.ty(result)]));
    let results = results.collect::<Result<Vec<_>, _>>()?;
    let arguments = cv.converted_all(&operands)?;
    let parts = results.concat();
    let new = NewOp::new(ops::FUNCTION_CALL).operands(&arguments).attr(keys::CALLEE, cv.attr(op, keys::CALLEE));
    let new = cv.build(new.results(packed(cx, &parts).as_slice()));
    let mut values: Vec<Value> = cv.results(new).collect();
    if parts.len() > 1 {
        let extract = NewOp::new(ops::COMPOSITE_EXTRACT).operands(&values);
        let part = |(index, ty)| cv.value(extract.clone().attr("indices", attrs::words(cx, &[index])).result(ty));
        values = (0..).zip(parts).map(part).collect();
    }
    replace_results(cv, op, &results, values.into_iter());
    Ok(())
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
    let stale =
        [(keys::ARG_ATTRS, old.0.len() != new.0.len()), ("res_attrs", old.1.len() != new.1.len()), (NO_INLINE, true)];
    let attrs =
        stale.iter().filter(|entry| entry.1).fold(rw.attrs(function), |attrs, entry| attrs.with(cx, entry.0, None));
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
