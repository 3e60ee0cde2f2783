//! The syntax of the grammar's enums and masks: `Function`, `Volatile|Aligned`, or a number that has no name.

use std::sync::OnceLock;

use spirula::text::{AttrDirective, Enum, Parser, Printer};
use spirula::{Attr, Context, OpDef, ParametricDef, Result, nearest_name};

use crate::grammar::{EnumKind, OperandKind};

pub(super) fn definitions() -> impl Iterator<Item = ParametricDef> {
    EnumKind::ALL.iter().map(|&kind| {
        let print = move |p: &mut Printer<'_>, attr| print_bracketed(p, kind, attr);
        ParametricDef::new(kind.table().attr_name)
            .attr_syntax(move |p| parse_bracketed(p, kind), print)
            .keywords(move || keywords(kind))
    })
}

/// The names of an enum's values, for rules.
fn keywords(kind: EnumKind) -> &'static Enum {
    type Cases = Vec<(&'static str, i64)>;
    static BUILT: [(OnceLock<Cases>, OnceLock<Enum>); EnumKind::ALL.len()] =
        [const { (OnceLock::new(), OnceLock::new()) }; _];
    let (table, (cases, keywords)) = (kind.table(), &BUILT[kind as usize]);
    let cases = cases.get_or_init(|| table.enumerants.iter().map(|case| (case.spelling, case.value.into())).collect());
    keywords.get_or_init(|| if table.is_mask { Enum::flags(cases, "|") } else { Enum::new(cases) })
}

/// The value of an attribute of this enum. Unlike [`EnumKind::value`], it takes no integer for one.
pub(super) fn value(cx: &Context, kind: EnumKind, attr: Attr) -> Option<u32> {
    attr.params(cx, kind.table().mnemonic).and_then(|_| kind.value(cx, attr))
}

/// Reads a value, in quotes or not.
pub(super) fn parse(p: &mut Parser<'_>, kind: EnumKind) -> Result<u32> {
    let table = kind.table();
    let mut value = 0;
    loop {
        let start = p.pos();
        let text = if p.at_integer() { p.integer::<u32>()?.to_string().into() } else { p.keyword_or_string()? };
        for name in text.splitn(if table.is_mask { usize::MAX } else { 1 }, '|').map(str::trim) {
            value |= table.named(name).map(|case| case.value).or_else(|| name.parse().ok()).ok_or_else(|| {
                let nearest = nearest_name(name, table.enumerants.iter().map(|case| case.spelling)).unwrap_or_default();
                p.error_at(start, format_args!("'{name}' is no {}; the nearest is '{nearest}'", table.name))
            })?;
        }
        if !table.is_mask || !p.eat("|") {
            return Ok(value);
        }
    }
}

pub(super) fn print(p: &mut Printer<'_>, kind: EnumKind, value: u32) {
    let table = kind.table();
    if table.parts(value).fold(0, |all, case| all | case.value) != value || table.get(0).is_none() && value == 0 {
        p.integer(value);
    } else if let Some(case) = table.get(value) {
        p.text(case.spelling);
    } else {
        for (index, case) in table.parts(value).enumerate() {
            p.text(if index == 0 { "" } else { "|" }).text(case.spelling);
        }
    }
}

pub(super) fn parse_attr(p: &mut Parser<'_>, kind: EnumKind) -> Result<Attr> {
    parse(p, kind).map(|value| kind.attr(p.cx(), value))
}

/// Writes an attribute of this enum between two texts.
pub(super) fn print_attr(p: &mut Printer<'_>, kind: EnumKind, attr: Attr, [before, after]: [&str; 2]) -> Option<()> {
    let value = value(p.cx(), kind, attr)?;
    print(p.text(before), kind, value);
    p.text(after);
    Some(())
}

/// Reads `<Value>` or the attribute in full. An id that holds the value may be any reference: `<@scope>`.
pub(super) fn parse_bracketed(p: &mut Parser<'_>, kind: EnumKind) -> Result<Attr> {
    if p.at("#") {
        return p.attr();
    }
    p.expect("<")?;
    let start = p.pos();
    let is_reference =
        p.at("@") || p.at("#") || p.at("unit") || p.at_integer() && p.integer::<i128>().is_ok() && p.at(":");
    p.reset(start);
    let attr = if is_reference { p.attr()? } else { parse_attr(p, kind)? };
    p.expect(">").map(|()| attr)
}

pub(super) fn print_bracketed(p: &mut Printer<'_>, kind: EnumKind, attr: Attr) {
    if print_attr(p, kind, attr, ["<", ">"]).is_none() {
        p.text("<").attr(attr).text(">");
    }
}

/// Whether [`parse_bracketed`] reads this attribute back.
fn fits_brackets(cx: &Context, attr: Attr) -> bool {
    use spirula::AttrKind::{Dialect, Int, Symbol, Unit};
    matches!(attr.kind(cx), Dialect(_) | Symbol(..) | Unit | Int(..)) && attr != Attr::TRUE && attr != Attr::FALSE
}

/// The enum of the instruction's operand that the attribute `name` holds.
fn kind_of(def: &OpDef, name: &str) -> EnumKind {
    let operand = super::row_of(def).operands.iter().find(|operand| operand.name == name);
    match operand.map(|operand| operand.kind) {
        Some(OperandKind::Enum(kind) | OperandKind::EnumId(kind)) => kind,
        _ => unreachable!("the formats use the directives only for enums"),
    }
}

/// The directive that spells an enum as `<Device>`.
pub(super) struct Bracketed;

impl AttrDirective for Bracketed {
    fn is_next(&self, p: &Parser<'_>) -> bool {
        p.at("<") || p.at("#")
    }

    fn parse(&self, p: &mut Parser<'_>, name: &str) -> Result<Attr> {
        parse_bracketed(p, kind_of(p.op_def(), name))
    }

    fn print(&self, p: &mut Printer<'_>, def: &OpDef, name: &str, value: Attr) -> Option<()> {
        fits_brackets(p.cx(), value).then(|| print_bracketed(p, kind_of(def, name), value))
    }
}

/// The directive that spells an enum as `"Lod|Bias"`.
pub(super) struct Quoted;

impl AttrDirective for Quoted {
    fn is_next(&self, p: &Parser<'_>) -> bool {
        !p.at("]")
    }

    fn parse(&self, p: &mut Parser<'_>, name: &str) -> Result<Attr> {
        parse_attr(p, kind_of(p.op_def(), name))
    }

    fn print(&self, p: &mut Printer<'_>, def: &OpDef, name: &str, value: Attr) -> Option<()> {
        print_attr(p, kind_of(def, name), value, ["\"", "\""])
    }
}
