//! The syntax and the checks of `gpu.func`, and the checks of what is around it and ends it.

use spirula::text::{Argument, Parser, Printer};
use spirula::{Attr, Body, NewOp, OpId, Result, Type, TypeKind, Value, View, ensure};

use crate::{ADDRESS_SPACES, FUNC, keyword};

pub(crate) const KERNEL: &str = "gpu.kernel";
pub(crate) const WORKGROUP_COUNT: &str = "workgroup_attributions";

/// Each kind of buffer that a function declares: its keyword and address space, and where its dictionaries are.
const BUFFERS: [(&str, &str); 2] = [("workgroup", "workgroup_attrib_attrs"), ("private", "private_attrib_attrs")];

pub(crate) fn function_type<'a>(view: View<'a>, op: OpId) -> Option<(&'a [Type], &'a [Type])> {
    view.attr(op, "function_type")?.as_type(view.cx())?.as_function(view.cx())
}

/// The function's workgroup buffers and its private ones.
fn buffers<'a>(view: View<'a>, op: OpId) -> Option<[&'a [Value]; 2]> {
    let inner = view.body().inner(op)?;
    let extra = inner.args(inner.entry(inner.root())?).get(function_type(view, op)?.0.len()..)?;
    let count = view.attr(op, WORKGROUP_COUNT).map_or(Some(0), |count| count.as_int(view.cx()))?;
    extra.split_at_checked(count.try_into().ok()?).map(Into::into)
}

pub(crate) fn parse(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let cx = p.cx();
    let (mut op, mut args) = p.signature(op)?;
    for (keyword, key) in BUFFERS {
        let buffer = |p: &mut Parser<'_>| -> Result<_> { Ok((p.colon_type()?, p.attr_dict()?)) };
        let declare = |p: &mut _| {
            let (name, (ty, dict)) = (Parser::operand(p)?, buffer(p)?);
            args.push(Argument::new(name, ty));
            Ok(dict)
        };
        let dicts = if p.eat(keyword) { p.list("(", ")", declare)? } else { Vec::new() };
        op = op.attr(key, dicts.iter().any(|&dict| dict != Attr::EMPTY_DICT).then(|| cx.array_attr(&dicts)));
        op = op.attr(WORKGROUP_COUNT, (keyword == "workgroup").then(|| cx.int_attr(Type::I64, dicts.len() as i64)));
    }
    let op = op.attr(KERNEL, p.eat("kernel").then_some(Attr::UNIT)).attrs(p.attr_dict_with_keyword()?);
    if p.at("{") { p.function_body(op, &args) } else { Err(p.error("expected the function's body")) }
}

pub(crate) fn print(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let cx = view.cx();
    p.text(" ").signature(view, op)?;
    for ((keyword, key), buffers) in BUFFERS.into_iter().zip(buffers(view, op)?) {
        let dicts = view.attr(op, key).and_then(|dicts| dicts.as_array(cx)).unwrap_or_default();
        if !dicts.is_empty() && dicts.len() != buffers.len() {
            return None;
        }
        if !buffers.is_empty() {
            p.text(" ").text(keyword).text("(").inside(view, op, |p, inner| {
                p.separated(buffers.iter().enumerate(), |p, (index, &buffer)| {
                    p.typed_values(&inner, &[buffer])
                        .attr_dict(dicts.get(index).copied().unwrap_or(Attr::EMPTY_DICT), &[]);
                });
                Some(())
            })?;
            p.text(")");
        }
    }
    if let Some(kernel) = view.attr(op, KERNEL) {
        p.text((kernel == Attr::UNIT).then_some(" kernel")?);
    }
    let shown =
        ["sym_name", "function_type", "arg_attrs", "res_attrs", KERNEL, WORKGROUP_COUNT, BUFFERS[0].1, BUFFERS[1].1];
    p.attr_dict_with_keyword(view.attrs(op), &shown).function_body(view, op)
}

pub(crate) fn verify(view: View, op: OpId) -> Result<()> {
    ensure!(view, op, view.symbol_name(op).is_some(), "requires string attribute 'sym_name'");
    let returns = function_type(view, op).is_some_and(|(_, results)| !results.is_empty());
    ensure!(view, op, !returns || view.attr(op, KERNEL).is_none(), "expected void return type for kernel function");
    let Some((inner, buffers)) = view.inner(op).zip(buffers(view, op)) else {
        return Err(
            view.error(op, "expected a body whose arguments are the function's, and then its workgroup buffers")
        );
    };
    verify_attributions(view, op, inner, buffers)
}

/// Checks the workgroup buffers and the private ones of a function or a launch. They are values of `inner`.
pub(crate) fn verify_attributions(view: View, op: OpId, inner: &Body, buffers: [&[Value]; 2]) -> Result<()> {
    let cx = view.cx();
    for ((wanted, _), buffers) in BUFFERS.into_iter().zip(buffers) {
        for &buffer in buffers {
            let TypeKind::MemRef { shape: Some(_), space, .. } = *inner.ty(buffer).kind(cx) else {
                return Err(view.error(op, "expected memref type in attribution"));
            };
            let space = keyword(cx, space, "gpu.address_space", &ADDRESS_SPACES);
            ensure!(
                view,
                op,
                space.is_none_or(|space| space == wanted),
                "expected memory space {wanted} in attribution"
            );
        }
    }
    Ok(())
}

pub(crate) fn verify_return(view: View, op: OpId) -> Result<()> {
    let function = view.parent(op).filter(|(outer, parent)| outer.kind(*parent) == FUNC);
    let Some((_, results)) = function.and_then(|(outer, function)| function_type(outer, function)) else {
        return Ok(());
    };
    ensure!(view, op, view.operands(op).len() == results.len(), "expected {} result operands", results.len());
    for (index, (ty, &wanted)) in view.operands(op).iter().map(|&value| view.ty(value)).zip(results).enumerate() {
        ensure!(view, op, ty == wanted, "unexpected type `{}' for operand #{index}", view.cx().display(ty));
    }
    Ok(())
}

pub(crate) fn verify_module(view: View, op: OpId) -> Result<()> {
    let args = view.inner(op).and_then(|inner| Some(inner.args(inner.entry(inner.root())?)));
    ensure!(view, op, args == Some(&[]), "expected one block with no arguments");
    let targets = view.attr(op, "targets").and_then(|targets| targets.as_array(view.cx()));
    ensure!(view, op, targets != Some(&[]), "attribute 'targets' failed to satisfy constraint: at least 1 element");
    Ok(())
}

pub(crate) fn verify_shared_memory(view: View, op: OpId) -> Result<()> {
    let cx = view.cx();
    let TypeKind::MemRef { shape, element, space, .. } = view.ty(view.result(op, 0)).kind(cx) else { return Ok(()) };
    let is_shared = keyword(cx, *space, "gpu.address_space", &ADDRESS_SPACES) == Some("workgroup");
    ensure!(view, op, is_shared, "address space must be address_space<workgroup>");
    let is_bytes = shape.as_deref() == Some(&[spirula::DYNAMIC]) && *element == Type::I8;
    ensure!(view, op, is_bytes, "result memref type must be memref<?xi8, #gpu.address_space<workgroup>>");
    Ok(())
}
