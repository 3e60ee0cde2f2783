//! The dialect's text: MLIR's syntax for what MLIR has, and the same style for the rest.
//!
//! Most ops have a format. Any other syntax has a `parse_` and a `print_` function side by side. A printer of an op gives `None` where its syntax
//! would lose something, and the op is then printed in generic form.

mod attrs;
mod constants;
mod control;
mod enums;
mod formats;
mod globals;
mod memory;
mod structs;
mod types;

use spirula::text::{Parser, Printer};
use spirula::{Attr, AttrKind, Body, Context, Dialect, NewOp, OpDef, OpId, Result, Type};

use crate::grammar::{Instruction, Place, ResultKind};
use crate::keys;
use crate::ops::*;

#[rustfmt::skip]
pub(crate) fn attach(def: OpDef, row: &Instruction) -> OpDef {
    let def = if row.place == Place::Function { def.result_names(result_name) } else { def };
    match row.kind {
        MODULE => def.syntax(globals::parse_module, globals::print_module),
        FUNC | ARM_GRAPH => def.syntax(globals::parse_function, globals::print_function),
        GLOBAL_VARIABLE => def.syntax(globals::parse_variable, globals::print_variable),
        VARIABLE => def.syntax(globals::parse_local_variable, globals::print_local_variable),
        ENTRY_POINT | ARM_GRAPH_ENTRY_POINT => def.syntax(globals::parse_entry_point, globals::print_entry_point),
        EXECUTION_MODE => def.syntax(globals::parse_execution_mode, globals::print_execution_mode),
        CONSTANT | GLOBAL_CONSTANT => def.syntax(constants::parse_constant, constants::print_constant),
        SPEC_CONSTANT => def.syntax(constants::parse_specialized, constants::print_specialized),
        SPEC_CONSTANT_OPERATION => def.syntax(constants::parse_wrapper, constants::print_wrapper),
        EXT_INST => def.syntax(constants::parse_extended, constants::print_extended),
        BRANCH_CONDITIONAL => def.syntax(control::parse_conditional, control::print_conditional),
        SWITCH => def.syntax(control::parse_switch, control::print_switch).edge_segments("case_operand_segments"),
        BRANCH | SELECTION_MERGE | LOOP_MERGE => def.syntax(control::parse_labels, control::print_labels),
        SELECTION | LOOP => def.syntax(control::parse_construct, control::print_construct),
        LOAD | STORE | COPY_MEMORY | INTEL_SUBGROUP_BLOCK_WRITE => def.syntax(memory::parse, memory::print),
        _ if row.place == Place::Function => def.format_with(formats::format),
        _ => def.syntax(constants::parse_instruction, constants::print_instruction),
    }
}

pub(crate) fn attach_dialect(dialect: Dialect) -> Dialect {
    let dialect = dialect.attr_directive("Bracketed", enums::Bracketed).attr_directive("Quoted", enums::Quoted);
    dialect.types(types::definitions()).attrs(enums::definitions()).attrs(attrs::definitions())
}

fn row_of(def: &OpDef) -> &'static Instruction {
    crate::grammar::instruction(def.kind()).expect("every op of the dialect has a row")
}

/// Whether a module-level op of the regular kind has a symbol, and whether it has a type.
fn has_symbol_and_type(row: &Instruction) -> (bool, bool) {
    match (row.kind, row.result) {
        (GLOBAL_EXT_INST | GLOBAL_UNTYPED_VARIABLE_KHR, _) | (_, ResultKind::Typed) => (true, true),
        (STRING, _) | (_, ResultKind::Nothing) => (false, false),
        (_, ResultKind::Untyped) => (true, false),
    }
}

fn result_name(body: &Body, op: OpId, _: usize, name: &mut String) {
    let cx = body.cx();
    match (body.attr(op, keys::NAME).and_then(|given| given.as_str(cx)), body.kind(op)) {
        (Some(given), _) => name.push_str(given),
        (_, CONSTANT) => constants::name(body, op, name),
        (_, ADDRESS_OF) => {
            let variable = body.attr(op, keys::VARIABLE).and_then(|variable| variable.as_symbol(cx));
            name.extend(variable.into_iter().flat_map(|variable| [cx.str(variable), "_addr"]));
        }
        _ => {}
    }
}

/// Reads the op's dictionary, if one is next.
fn with_dict(p: &mut Parser<'_>, op: NewOp) -> Result<NewOp> {
    Ok(op.attrs(p.attr_dict()?))
}

/// Reads `name(...)`, if `name` is next.
fn parse_call<'a, T>(
    p: &mut Parser<'a>,
    name: &str,
    read: impl FnOnce(&mut Parser<'a>) -> Result<T>,
) -> Result<Option<T>> {
    if !p.eat(name) {
        return Ok(None);
    }
    p.expect("(")?;
    let inside = read(p)?;
    p.expect(")").map(|()| Some(inside))
}

/// Reads an integer of 32 bits, of either sign.
fn parse_word(p: &mut Parser<'_>) -> Result<Attr> {
    let start = p.pos();
    let number = p.integer::<i64>()?;
    let fits = (i64::from(i32::MIN)..=u32::MAX.into()).contains(&number);
    if fits { Ok(p.cx().int_attr(Type::I32, number)) } else { Err(p.error_at(start, "expected an integer of 32 bits")) }
}

/// The value of an `i32` attribute.
fn as_i32(cx: &Context, attr: Attr) -> Option<i64> {
    if let AttrKind::Int(value, Type::I32) = attr.kind(cx) { value.to_i64() } else { None }
}

/// Reads an attribute, where an integer with no type is an `i32`.
fn parse_argument(p: &mut Parser<'_>) -> Result<Attr> {
    let start = p.pos();
    if p.at_integer()
        && let Ok(word) = parse_word(p)
        && !p.at(":")
    {
        return Ok(word);
    }
    p.reset(start);
    p.attr()
}

fn print_argument(p: &mut Printer<'_>, argument: Attr) {
    match as_i32(p.cx(), argument) {
        Some(word) => p.integer(word),
        None => p.attr(argument),
    };
}

/// Reads items while a comma is next, each after its comma.
fn parse_more<'a, T>(p: &mut Parser<'a>, mut item: impl FnMut(&mut Parser<'a>) -> Result<T>) -> Result<Vec<T>> {
    std::iter::from_fn(|| p.eat(",").then(|| item(p))).collect()
}
