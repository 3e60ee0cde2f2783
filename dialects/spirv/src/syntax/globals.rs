//! The syntax of modules, functions, variables, entry points and execution modes.

use smallvec::{SmallVec, smallvec};
use spirula::text::{Parser, Printer};
use spirula::{Attr, NewOp, OpId, Result, View};

use super::{as_i32, enums, parse_argument, parse_call, parse_more, parse_word, print_argument, with_dict};
use crate::grammar::EnumKind;
use crate::ops::*;
use crate::{attrs, keys, types};

const QUOTED: [&str; 2] = [" \"", "\""];
const MODELS: [(&str, EnumKind); 2] =
    [("addressing_model", EnumKind::AddressingModel), ("memory_model", EnumKind::MemoryModel)];

/// Writes ` @name`.
pub(super) fn print_symbol(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    p.text(" ").symbol_name(view.attr(op, keys::SYM_NAME)?.as_str(view.cx())?);
    Some(())
}

/// Writes ` : type`, for an op that has its type as an attribute.
pub(super) fn print_type(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    p.text(" : ").ty(view.attr(op, keys::TYPE)?.as_type(view.cx())?);
    Some(())
}

pub(super) fn parse_type(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    Ok(op.attr(keys::TYPE, p.cx().type_attr(p.colon_type()?)))
}

/// `@name Logical GLSL450 requires #spirv.vce<...> attributes {...} { ... }`
pub(super) fn parse_module(p: &mut Parser<'_>, mut op: NewOp) -> Result<NewOp> {
    if p.at("@") {
        op = op.attr(keys::SYM_NAME, p.symbol_name()?);
    }
    for (name, kind) in MODELS {
        op = op.attr(name, enums::parse_attr(p, kind)?);
    }
    if p.eat("requires") {
        op = op.attr(keys::VCE_TRIPLE, p.stripped_attr(attrs::VCE)?);
    }
    op = op.attrs(p.attr_dict_with_keyword()?);
    Ok(op.inner(p.isolated_region(&[])?))
}

pub(super) fn print_module(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    if view.attr(op, keys::SYM_NAME).is_some() {
        print_symbol(p, view, op)?;
    }
    for (name, kind) in MODELS {
        enums::print_attr(p, kind, view.attr(op, name)?, [" ", ""])?;
    }
    if let Some(triple) = view.attr(op, keys::VCE_TRIPLE) {
        p.text(" requires ").attr(triple);
    }
    p.attr_dict_with_keyword(view.attrs(op), &[keys::SYM_NAME, keys::VCE_TRIPLE, MODELS[0].0, MODELS[1].0]).text(" ");
    p.inside(view, op, |p, inner| {
        p.region(inner, inner.root(), true);
        Some(())
    })
}

/// `@name(arguments) -> result "Inline" attributes {...} { ... }`; a graph has no control.
pub(super) fn parse_function(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let (mut op, arguments) = p.signature(op)?;
    if p.op_def().kind() == FUNC {
        op = op.attr("function_control", enums::parse_attr(p, EnumKind::FunctionControl)?);
    }
    op = op.attrs(p.attr_dict_with_keyword()?);
    p.function_body(op, &arguments)
}

pub(super) fn print_function(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let mut shown = &["function_control", keys::SYM_NAME, keys::FUNCTION_TYPE, keys::ARG_ATTRS, "res_attrs"][..];
    p.text(" ").signature(view, op)?;
    match view.kind(op) {
        FUNC => enums::print_attr(p, EnumKind::FunctionControl, view.attr(op, shown[0])?, QUOTED)?,
        _ => shown = &shown[1..],
    }
    p.attr_dict_with_keyword(view.attrs(op), shown).function_body(view, op)
}

/// `bind(0, 1) built_in("Position") {...}`
fn parse_decorations(p: &mut Parser<'_>, mut op: NewOp) -> Result<NewOp> {
    let pair = |p: &mut Parser<'_>| {
        let set = parse_word(p)?;
        p.expect(",")?;
        Ok((set, parse_word(p)?))
    };
    if let Some((set, binding)) = parse_call(p, "bind", pair)? {
        op = op.attr("descriptor_set", set).attr("binding", binding);
    }
    op = op.attr("built_in", parse_call(p, "built_in", |p| Ok(p.cx().string_attr(&p.string()?)))?);
    with_dict(p, op)
}

fn print_decorations(p: &mut Printer<'_>, dict: Attr, mut shown: SmallVec<[&str; 6]>) {
    let cx = p.cx();
    if let [Some(set), Some(binding)] = ["descriptor_set", "binding"].map(|name| as_i32(cx, dict.get(cx, name)?)) {
        p.text(" bind(").integer(set).text(", ").integer(binding).text(")");
        shown.extend(["descriptor_set", "binding"]);
    }
    if let Some(built_in) = dict.get(cx, "built_in").and_then(|built_in| built_in.as_str(cx)) {
        p.text(" built_in(").string(built_in).text(")");
        shown.push("built_in");
    }
    p.attr_dict(dict, &shown);
}

/// `@name initializer(@value) decorations : type`
pub(super) fn parse_variable(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let op = op.attr(keys::SYM_NAME, p.symbol_name()?).attr("initializer", parse_call(p, "initializer", Parser::attr)?);
    parse_decorations(p, op).and_then(|op| parse_type(p, op))
}

pub(super) fn print_variable(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    print_symbol(p, view, op)?;
    if let Some(initializer) = view.attr(op, "initializer") {
        p.text(" initializer(").attr(initializer).text(")");
    }
    print_decorations(p, view.attrs(op), smallvec![keys::SYM_NAME, keys::TYPE, "initializer"]);
    print_type(p, view, op)
}

/// `init(%value) decorations : type`
pub(super) fn parse_local_variable(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let initializer = parse_call(p, "init", Parser::operand)?;
    let op = parse_decorations(p, op)?;
    let start = p.pos();
    let ty = p.colon_type()?;
    let pointer = crate::PointerType::of(p.cx(), ty).ok_or_else(|| p.error_at(start, "expected a !spirv.ptr type"))?;
    let initializer = initializer.map(|value| p.resolve(value, pointer.pointee())).transpose()?;
    Ok(op.operands(initializer.as_slice()).attr("storage_class", pointer.storage_class().attr(p.cx())).result(ty))
}

pub(super) fn print_local_variable(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let cx = p.cx();
    let ty = view.ty(view.result(op, 0));
    let pointee = crate::PointerType::of(cx, ty)?.pointee();
    if enums::value(cx, EnumKind::StorageClass, view.attr(op, "storage_class")?)? != types::storage_class(cx, ty)?.0 {
        return None;
    }
    if let Some(&initializer) = view.operands(op).first() {
        if view.ty(initializer) != pointee {
            return None;
        }
        p.text(" init(").value(initializer).text(")");
    }
    print_decorations(p, view.attrs(op), smallvec!["storage_class"]);
    p.text(" : ").ty(ty);
    Some(())
}

/// `"Fragment" @function, @variable, ... {...}`; a graph has no execution model.
pub(super) fn parse_entry_point(p: &mut Parser<'_>, mut op: NewOp) -> Result<NewOp> {
    if p.op_def().kind() == ENTRY_POINT {
        op = op.attr("execution_model", enums::parse_attr(p, EnumKind::ExecutionModel)?);
    }
    op = op.attr(keys::FN, p.attr()?).attr("interface", p.cx().array_attr(&parse_more(p, parse_argument)?));
    with_dict(p, op)
}

pub(super) fn print_entry_point(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let mut shown = &["execution_model", keys::FN, "interface"][..];
    match view.kind(op) {
        ENTRY_POINT => enums::print_attr(p, EnumKind::ExecutionModel, view.attr(op, shown[0])?, QUOTED)?,
        _ => shown = &shown[1..],
    }
    print_more(p.text(" ").attr(view.attr(op, keys::FN)?), view.attr(op, "interface")?)?;
    p.attr_dict(view.attrs(op), shown);
    Some(())
}

/// `@function "LocalSize", 8, 8, 1 {...}`
pub(super) fn parse_execution_mode(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let op = op.attr(keys::FN, p.attr()?).attr("execution_mode", enums::parse_attr(p, EnumKind::ExecutionMode)?);
    let op = op.attr("values", p.cx().array_attr(&parse_more(p, parse_argument)?));
    with_dict(p, op)
}

pub(super) fn print_execution_mode(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    p.text(" ").attr(view.attr(op, keys::FN)?);
    enums::print_attr(p, EnumKind::ExecutionMode, view.attr(op, "execution_mode")?, QUOTED)?;
    print_more(p, view.attr(op, "values")?)?;
    p.attr_dict(view.attrs(op), &[keys::FN, "execution_mode", "values"]);
    Some(())
}

/// Writes each item of an array after a comma.
fn print_more(p: &mut Printer<'_>, array: Attr) -> Option<()> {
    for &item in array.as_array(p.cx())? {
        print_argument(p.text(", "), item);
    }
    Some(())
}
