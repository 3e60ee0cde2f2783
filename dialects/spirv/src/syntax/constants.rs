//! The syntax of constants, and of the instructions whose operands are attributes.

use std::fmt::Write;

use smallvec::{SmallVec, smallvec};
use spirula::text::{Parser, Printer};
use spirula::{Attr, AttrKind, Body, Context, NewOp, OpId, Param, Result, Type, TypeKind, Value, View};

use super::globals::{parse_type, print_symbol, print_type};
use super::{
    as_i32, enums, has_symbol_and_type, parse_argument, parse_call, parse_word, print_argument, row_of, with_dict,
};
use crate::grammar::{Count, EnumKind, Instruction, OperandKind, Set};
use crate::ops::*;
use crate::{attrs, keys};

/// The type that a value states, if a constant can have it.
fn stated_type(cx: &Context, value: Attr) -> Option<Type> {
    value.ty(cx).filter(|ty| !ty.is_tensor(cx))
}

/// `value`, and `: type` unless the value states it.
pub(super) fn parse_value(p: &mut Parser<'_>) -> Result<(Attr, Type)> {
    let value = p.attr()?;
    match stated_type(p.cx(), value) {
        Some(ty) if !p.at(":") => Ok((value, ty)),
        _ => Ok((value, p.colon_type()?)),
    }
}

pub(super) fn print_value(p: &mut Printer<'_>, value: Attr, ty: Type) {
    p.attr(value);
    if stated_type(p.cx(), value) != Some(ty) {
        p.text(" : ").ty(ty);
    }
}

/// `value : type {...}`, after `@name =` in a module.
pub(super) fn parse_constant(p: &mut Parser<'_>, mut op: NewOp) -> Result<NewOp> {
    let is_global = p.op_def().kind() == GLOBAL_CONSTANT;
    if is_global {
        op = op.attr(keys::SYM_NAME, p.symbol_name()?);
        p.expect("=")?;
    }
    let (value, ty) = parse_value(p)?;
    op = if is_global { op.attr(keys::TYPE, p.cx().type_attr(ty)) } else { op.result(ty) };
    with_dict(p, op.attr(keys::VALUE, value))
}

pub(super) fn print_constant(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let value = view.attr(op, keys::VALUE)?;
    let (ty, shown): (_, &[_]) = match view.results(op).next() {
        Some(result) => (view.ty(result), &[keys::VALUE]),
        None => {
            print_symbol(p, view, op)?;
            p.text(" =");
            (view.attr(op, keys::TYPE)?.as_type(p.cx())?, &[keys::VALUE, keys::TYPE, keys::SYM_NAME])
        }
    };
    // A reader would take the type that follows a string for the string's own.
    if value.as_str(view.cx()).is_some() {
        return None;
    }
    print_value(p.text(" "), value, ty);
    p.attr_dict(view.attrs(op), shown);
    Some(())
}

/// The name of a constant's result: `true`, `cst4_i32`, `cst_f32`, `cst_vec_3xf32` or `cst`.
pub(super) fn name(body: &Body, op: OpId, name: &mut String) {
    let cx = body.cx();
    let ty = body.ty(body.result(op, 0));
    let value = body.attr(op, keys::VALUE).unwrap_or(Attr::UNIT);
    let number = match value.kind(cx) {
        AttrKind::Int(bit, _) if bit.width() == 1 => {
            return name.push_str(if bit.is_zero() { "false" } else { "true" });
        }
        AttrKind::Int(bits, _) => value.as_int(cx).map(i128::from).or_else(|| bits.to_u64().map(i128::from)),
        _ => None,
    };
    name.push_str("cst");
    if let Some(number) = number {
        name.push_str(itoa::Buffer::new().format(number));
    }
    _ = match (ty, ty.kind(cx)) {
        (Type::I32, _) => name.write_str("_i32"),
        (Type::F32, _) => name.write_str("_f32"),
        (_, TypeKind::Int(..) | TypeKind::Float(_)) => write!(name, "_{}", cx.display(ty)),
        (_, TypeKind::Vector { shape, element, .. }) if !shape.is_empty() => {
            write!(name, "_vec_{}x{}", shape[0], cx.display(*element))
        }
        _ => Ok(()),
    };
}

/// `@name spec_id(1) = 4 : i32 {...}`. MLIR holds an id that it reads in this form as an `i64`.
pub(super) fn parse_specialized(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let op = op.attr(keys::SYM_NAME, p.symbol_name()?).attr("spec_id", parse_call(p, "spec_id", Parser::attr)?);
    p.expect("=")?;
    let op = op.attr("default_value", p.attr()?);
    with_dict(p, op)
}

pub(super) fn print_specialized(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    print_symbol(p, view, op)?;
    if let Some(id) = view.attr(op, "spec_id") {
        p.text(" spec_id(").integer(id.as_int(view.cx())?).text(")");
    }
    p.text(" = ")
        .attr(view.attr(op, "default_value")?)
        .attr_dict(view.attrs(op), &[keys::SYM_NAME, "spec_id", "default_value"]);
    Some(())
}

/// `wraps "spirv.IAdd"(%a, %b) : (i32, i32) -> i32 {...}`
pub(super) fn parse_wrapper(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    p.expect("wraps")?;
    let start = p.pos();
    let (region, types) = p.wrapped_op(YIELD)?;
    let [ty] = types[..] else { return Err(p.error_at(start, "the wrapped op must have one result")) };
    with_dict(p, op.region(region).result(ty))
}

pub(super) fn print_wrapper(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let inside: SmallVec<[_; 3]> = view.walk_op(op).skip(1).take(3).collect();
    let [wrapped, last] = inside[..] else { return None };
    let is_plain = view.kind(last) == YIELD
        && view.attrs(last) == Attr::EMPTY_DICT
        && view.args(view.parent_block(wrapped)?).is_empty();
    let &[yielded] = view.operands(last) else { return None };
    if !is_plain || !view.results(wrapped).eq([yielded]) || view.ty(yielded) != view.ty(view.result(op, 0)) {
        return None;
    }
    p.text(" wraps ").wrapped_op(view, wrapped)?;
    p.attr_dict(view.attrs(op), &[]);
    Some(())
}

/// The enum that an instruction takes at this place among its operands, as far as its row alone tells.
fn enum_at(row: &Instruction, index: usize) -> Option<EnumKind> {
    match row.operands.get(index).or_else(|| row.operands.last().filter(|last| last.count == Count::Many))?.kind {
        OperandKind::Enum(kind) => Some(kind),
        _ => None,
    }
}

/// The attribute that lists the operands of a module-level op.
fn list_name(row: &Instruction) -> &'static str {
    match row.kind {
        SPEC_CONSTANT_COMPOSITE => "constituents",
        EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE => "constituent",
        _ => keys::ARGUMENTS,
    }
}

/// `@name (operands) {...} : type`, or with no symbol `operands {...}`. The parentheses may follow an operation.
pub(super) fn parse_instruction(p: &mut Parser<'_>, mut op: NewOp) -> Result<NewOp> {
    let row = row_of(p.op_def());
    let (has_symbol, has_type) = has_symbol_and_type(row);
    let mut items = Vec::new();
    let mut item = |p: &mut Parser<'_>| {
        let kind = enum_at(row, items.len()).filter(|_| p.at("<"));
        items.push(if let Some(kind) = kind { enums::parse_bracketed(p, kind)? } else { parse_argument(p)? });
        Ok(())
    };
    if has_symbol {
        op = op.attr(keys::SYM_NAME, p.symbol_name()?);
        op = parse_operation(p, op)?;
        p.list("(", ")", item)?;
    } else {
        p.separated(&mut item)?;
    }
    op = op.attr(
        list_name(row),
        match (row.kind, &items[..]) {
            (EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE, &[only]) => only,
            _ => p.cx().array_attr(&items),
        },
    );
    op = with_dict(p, op)?;
    if has_type { parse_type(p, op) } else { Ok(op) }
}

pub(super) fn print_instruction(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let cx = view.cx();
    let row = row_of(view.def(op));
    let (has_symbol, has_type) = has_symbol_and_type(row);
    let list = view.attr(op, list_name(row))?;
    let items = if row.kind == EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE { &[list] } else { list.as_array(cx)? };
    let mut shown = smallvec![list_name(row)];
    if has_symbol {
        print_symbol(p, view, op)?;
        shown.push(keys::SYM_NAME);
        print_operation(p.text(" "), view, op, &mut shown)?;
    } else if items.is_empty() {
        return None;
    }
    p.text(if has_symbol { "(" } else { " " }).separated(items.iter().enumerate(), |p, (index, &item)| {
        if enum_at(row, index).and_then(|kind| enums::print_attr(p, kind, item, ["<", ">"])).is_none() {
            print_argument(p, item);
        }
    });
    shown.extend(has_type.then_some(keys::TYPE));
    p.text(if has_symbol { ")" } else { "" }).attr_dict(view.attrs(op), &shown);
    if has_type { print_type(p, view, op) } else { Some(()) }
}

/// `= IAdd` for a specialization constant; `"set" DebugSource` or `"set" 35` for an extended instruction.
fn parse_operation(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    match p.op_def().kind() {
        SPEC_CONSTANT_OP => {
            p.expect("=")?;
            Ok(op.attr("opcode", super::attrs::parse_opcode(p)?))
        }
        EXT_INST | GLOBAL_EXT_INST => {
            let set = p.string()?;
            let start = p.pos();
            let instruction = match p.try_keyword() {
                None => parse_word(p)?,
                Some(name) => {
                    let row =
                        Set::named(&set).and_then(|set| set.instructions().iter().find(|row| row.khronos_name == name));
                    let row = row.ok_or_else(|| {
                        p.error_at(start, format_args!("no instruction '{name}' is known in \"{set}\""))
                    })?;
                    attrs::word(p.cx(), row.opcode.into())
                }
            };
            Ok(op.attr("set", p.cx().string_attr(&set)).attr("instruction", instruction))
        }
        _ => Ok(op),
    }
}

fn print_operation(p: &mut Printer<'_>, view: View<'_>, op: OpId, shown: &mut SmallVec<[&str; 6]>) -> Option<()> {
    let cx = view.cx();
    match view.kind(op) {
        SPEC_CONSTANT_OP => {
            let &[Param::Int(opcode)] = view.attr(op, "opcode")?.params(cx, attrs::OPCODE)? else { return None };
            p.text("= ").text(Set::Core.instruction(opcode as u32)?.khronos_name.strip_prefix("Op")?);
            shown.push("opcode");
        }
        EXT_INST | GLOBAL_EXT_INST => {
            let set = view.attr(op, "set")?.as_str(cx)?;
            let number = as_i32(cx, view.attr(op, "instruction")?)?;
            p.string(set).text(" ");
            match Set::named(set).and_then(|set| set.instruction(number as u32)) {
                Some(row) => p.text(row.khronos_name),
                None => p.integer(number),
            };
            shown.extend(["set", "instruction"]);
        }
        _ => {}
    }
    Some(())
}

/// `"set" DebugValue(@variable, %value, @expression) {...} : (i32) -> ()`
pub(super) fn parse_extended(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    let op = parse_operation(p, op)?;
    let mut operands = Vec::new();
    let arguments = p.list("(", ")", |p| match p.at("%") {
        true => p.operand().map(|operand| operands.push(operand)).map(|()| Attr::UNIT),
        false => parse_argument(p),
    })?;
    let op = with_dict(p, op.attr(keys::ARGUMENTS, p.cx().array_attr(&arguments)))?;
    let (types, results) = if p.eat(":") { p.function_type()? } else { Default::default() };
    Ok(op.operands(&p.resolve_all(&operands, &types)?).results(&results))
}

pub(super) fn print_extended(p: &mut Printer<'_>, view: View<'_>, op: OpId) -> Option<()> {
    let arguments = view.attr(op, keys::ARGUMENTS)?.as_array(view.cx())?;
    let mut operands = view.operands(op).iter();
    if arguments.iter().filter(|&&argument| argument == Attr::UNIT).count() != operands.len() {
        return None;
    }
    let mut shown = smallvec![keys::ARGUMENTS];
    print_operation(p.text(" "), view, op, &mut shown)?;
    p.text("(").separated(arguments, |p, &argument| {
        match (argument == Attr::UNIT).then(|| operands.next()).flatten() {
            Some(&operand) => _ = p.value(operand),
            None => print_argument(p, argument),
        }
    });
    p.text(")").attr_dict(view.attrs(op), &shown);
    let types =
        |values: &mut dyn Iterator<Item = Value>| values.map(|value| view.ty(value)).collect::<SmallVec<[_; 4]>>();
    let (inputs, results) = (types(&mut view.operands(op).iter().copied()), types(&mut view.results(op)));
    if !inputs.is_empty() || !results.is_empty() {
        p.text(" : ").function_type(&inputs, &results);
    }
    Some(())
}
