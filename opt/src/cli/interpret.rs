//! `--run`: reads a function's arguments from the command line, and prints its results.

use spirula::eval::{Datum, Interpreter};
use spirula::num::Float;
use spirula::text::parse_attr;
use spirula::{Context, Error, Module, Result, Type};

use crate::options::Options;

/// How deeply the parts of a value are read and shown. A type may hold itself.
const MAX_DEPTH: usize = 16;

/// The results of `function`, one on each line.
pub(super) fn run(module: &Module, function: &str, options: &Options) -> Result<Vec<u8>> {
    let cx = module.cx();
    let (inputs, results) = Interpreter::function_type(module, function)?.as_function(cx).unwrap_or_default();
    let texts: Vec<&str> = options.args.iter().flat_map(|list| items(list)).collect();
    if texts.len() != inputs.len() {
        let (wanted, given) = (inputs.len(), texts.len());
        return Err(Error::new(format_args!("`{function}` takes {wanted} arguments, but `--args` gives {given}")));
    }
    let args: Vec<Datum> = texts.iter().zip(inputs).map(|(text, &ty)| read(cx, text, ty)).collect::<Result<_>>()?;
    let interpreter = options.step_limit.into_iter().fold(Interpreter::default(), Interpreter::step_limit);
    let values = interpreter.run(module, function, &args)?;
    Ok(values.iter().zip(results).map(|(value, &ty)| show(cx, value, ty) + "\n").collect::<String>().into_bytes())
}

/// What stands between the commas and spaces that are outside all brackets.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_isize;
    let is_separator = move |c: char| {
        depth += isize::from(c == '[') - isize::from(c == ']');
        (c == ',' || c.is_whitespace()) && depth == 0
    };
    list.split(is_separator).filter(|item| !item.is_empty())
}

fn read(cx: &Context, text: &str, ty: Type) -> Result<Datum> {
    if let Some(parts) = ty.held(cx)
        && let Some(inside) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'))
        && items(inside).count() == parts.len()
        && text.bytes().take_while(|&byte| byte == b'[').count() <= MAX_DEPTH
    {
        return items(inside)
            .zip(parts)
            .map(|(item, part)| read(cx, item, part))
            .collect::<Result<_>>()
            .map(Datum::list);
    }
    let element = ty.element(cx);
    let attr = match (text, element.float_kind(cx).zip(text.parse::<f64>().ok())) {
        ("poison", _) => return Ok(Datum::Poison),
        (_, Some((kind, number))) => return Ok(Float::from_f64(kind, number).into()),
        ("true" | "false", _) if element == Type::I1 => parse_attr(cx, text),
        _ if element != ty => parse_attr(cx, &format!("dense<{text}> : {}", cx.display(ty))),
        _ => parse_attr(cx, &format!("{text} : {}", cx.display(ty))),
    };
    let value = attr.ok().map(|attr| Datum::from_attr(cx, attr)).filter(|value| !matches!(value, Datum::Opaque(_)));
    value.ok_or_else(|| Error::new(format_args!("`--args`: `{text}` is no value of type '{}'", cx.display(ty))))
}

/// The value as an attribute, or where it has none, in the like of one.
fn show(cx: &Context, value: &Datum, ty: Type) -> String {
    let attr = value.to_attr(cx, ty).filter(|_| !matches!(value, Datum::List(lanes) if lanes.contains(&Datum::Poison)));
    attr.map_or_else(|| format!("{} : {}", by_parts(cx, value, ty, 0), cx.display(ty)), |attr| cx.display(attr))
}

/// The value without its type. That of a type which holds parts lists them all, also if they are equal.
fn by_parts(cx: &Context, value: &Datum, ty: Type, depth: usize) -> String {
    match ty.held(cx) {
        Some(parts) if depth < MAX_DEPTH && !matches!(value, Datum::Poison | Datum::Opaque(_)) => {
            let shown = parts.iter().enumerate().map(|(index, &part)| by_parts(cx, value.lane(index), part, depth + 1));
            format!("[{}]", Vec::from_iter(shown).join(", "))
        }
        _ => without_type(cx, value),
    }
}

fn without_type(cx: &Context, value: &Datum) -> String {
    match value {
        Datum::Int(bit) if bit.width() == 1 => bit.is_one().to_string(),
        Datum::Int(int) => int.to_string(),
        Datum::Float(float) => float.to_string(),
        Datum::List(members) => {
            format!("[{}]", Vec::from_iter(members.iter().map(|member| without_type(cx, member))).join(", "))
        }
        Datum::Opaque(attr) => cx.display(*attr),
        Datum::Pointer(_) => "pointer".into(),
        _ => "poison".into(),
    }
}
