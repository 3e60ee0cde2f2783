//! The syntax and the checks of globals.

use spirula::text::{Parser, Printer};
use spirula::{Attr, AttrKind, Context, DYNAMIC, NewOp, OpId, Result, Type, TypeKind, View, ensure};

use crate::GLOBAL;

/// The type of the initial value of a global, if `ty` is one that a global can have.
fn tensor_of(cx: &Context, ty: Type) -> Option<Type> {
    let TypeKind::MemRef { shape: Some(shape), element, .. } = ty.kind(cx) else { return None };
    (!shape.contains(&DYNAMIC))
        .then(|| cx.ty(TypeKind::Tensor { shape: Some(shape.clone()), element: *element, encoding: None }))
}

pub(crate) fn parse(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let visibility = p.at("\"").then(|| p.attr_of_type(Type::NONE)).transpose()?;
    let constant = p.eat("constant").then_some(Attr::UNIT);
    let (name, start, ty) = (p.symbol_name()?, p.pos(), p.colon_type()?);
    let tensor = tensor_of(p.cx(), ty).ok_or_else(|| p.error_at(start, "type should be static shaped memref"))?;
    let value =
        p.eat("=").then(|| if p.eat("uninitialized") { Ok(Attr::UNIT) } else { p.attr_of_type(tensor) }).transpose()?;
    let op = op.attrs(p.attr_dict()?).attr("sym_visibility", visibility).attr("constant", constant);
    Ok(op.attr("sym_name", name).attr("type", p.cx().type_attr(ty)).attr("initial_value", value))
}

pub(crate) fn print(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let cx = view.cx();
    if let Some(visibility) = view.attr(op, "sym_visibility") {
        p.text(" ").string(visibility.as_str(cx)?);
    }
    p.text(if view.attr(op, "constant").is_some() { " constant " } else { " " });
    let ty = view.attr(op, "type")?.as_type(cx)?;
    let tensor = tensor_of(cx, ty)?;
    p.symbol_name(view.attr(op, "sym_name")?.as_str(cx)?).text(" : ").ty(ty);
    match view.attr(op, "initial_value") {
        None => p,
        Some(Attr::UNIT) => p.text(" = uninitialized"),
        Some(value) => p.text(" = ").attr_without_type(Some(value).filter(|value| value.ty(cx) == Some(tensor))?),
    }
    .attr_dict(view.attrs(op), &["sym_visibility", "constant", "sym_name", "type", "initial_value"]);
    Some(())
}

pub(crate) fn verify(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let tensor = view.attr(op, "type").and_then(|ty| tensor_of(cx, ty.as_type(cx)?));
    let tensor = tensor.ok_or_else(|| view.error(op, "type should be static shaped memref"))?;
    let visibility = view.attr(op, "sym_visibility").and_then(|attr| attr.as_str(cx)).unwrap_or("public");
    ensure!(
        view,
        op,
        matches!(visibility, "public" | "private" | "nested"),
        "visibility expected to be one of [\"public\", \"private\", \"nested\"]"
    );
    let Some(value) = view.attr(op, "initial_value").filter(|&value| value != Attr::UNIT) else { return Ok(()) };
    let fits = |ty: Type| ty.shape(cx) == tensor.shape(cx) && ty.element(cx) == tensor.element(cx);
    let fits = matches!(value.kind(cx), AttrKind::Opaque(..)) || value.ty(cx).is_some_and(fits);
    ensure!(view, op, fits, "initial value should be a unit or elements attribute of type '{}'", cx.display(tensor));
    Ok(())
}

pub(crate) fn verify_use(view: View, op: OpId) -> Result<()> {
    let (cx, ty) = (view.cx(), view.ty(view.result(op, 0)));
    let Some(name) = view.attr(op, "name") else { return Ok(()) };
    let global = view.resolve(name).filter(|(body, global)| body.kind(*global) == GLOBAL);
    let Some(declared) = global.and_then(|(body, global)| body.attr(global, "type")?.as_type(cx)) else {
        return Err(
            view.error(op, format_args!("'{}' does not reference a valid global memref", &cx.display(name)[1..]))
        );
    };
    ensure!(
        view,
        op,
        declared == ty,
        "result type '{}' does not match type '{}' of the global memref {}",
        cx.display(ty),
        cx.display(declared),
        cx.display(name)
    );
    Ok(())
}
