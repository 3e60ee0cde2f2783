//! `--run`: reads a function's arguments from the command line, and prints its results.

use spirula::eval::{Array, Datum, Interpreter};
use spirula::num::Float;
use spirula::shape::shapes_may_agree;
use spirula::text::parse_attr;
use spirula::{Context, DYNAMIC, Error, Module, Result, Type, TypeKind};

use super::arrays;
use crate::options::Options;

/// How deeply the parts of a value are read and shown. A type may hold itself.
const MAX_DEPTH: usize = 16;

/// What `function` prints, and then its results, one on each line.
pub(super) fn run(module: &Module, function: &str, options: &Options) -> Result<Vec<u8>> {
    let cx = module.cx();
    let (inputs, results) = Interpreter::function_type(module, function)?.as_function(cx).unwrap_or_default();
    let texts: Vec<&str> = options.args.iter().flat_map(|list| items(list)).collect();
    let (files_in, files_out) = (&options.arrays_in, &options.arrays_out);
    if files_in.len() + texts.len() != inputs.len() {
        let (wanted, given) = (inputs.len(), files_in.len() + texts.len());
        let flags = if files_in.is_empty() { "`--args` gives" } else { "`--input` and `--args` give" };
        return Err(Error::new(format_args!("`{function}` takes {wanted} arguments, but {flags} {given}")));
    }
    if files_out.len() > results.len() {
        let (found, given) = (results.len(), files_out.len());
        return Err(Error::new(format_args!("`{function}` has {found} results, but `--output` names {given} files")));
    }
    let from_files = files_in.iter().zip(inputs).map(|(path, &ty)| arrays::read(cx, path, ty));
    let from_texts = texts.iter().zip(&inputs[files_in.len()..]).map(|(text, &ty)| read(cx, text, ty));
    let args: Vec<Datum> = from_files.chain(from_texts).collect::<Result<_>>()?;
    let interpreter = options.step_limit.into_iter().fold(Interpreter::default(), Interpreter::step_limit);
    let (values, mut text) = interpreter.run_printing(module, function, &args)?;
    arrays::write(cx, files_out, &values, results)?;
    let printed = values.iter().zip(results).skip(files_out.len());
    text.extend(printed.map(|(value, &ty)| show(cx, value, ty) + "\n"));
    Ok(text.into_bytes())
}

/// The tensor type with these sizes and the elements of `ty`.
fn tensor_type(cx: &Context, sizes: &[i64], ty: Type) -> Type {
    cx.ty(TypeKind::Tensor { shape: Some(sizes.into()), element: ty.element(cx), encoding: None })
}

/// The sizes of a literal such as `[[1, 2], [3, 4]]`, going by the first list at each depth.
fn literal_sizes(mut text: &str) -> Vec<i64> {
    let mut sizes = Vec::new();
    while let Some(inside) =
        text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).filter(|_| sizes.len() < MAX_DEPTH)
    {
        sizes.push(items(inside).count() as i64);
        text = items(inside).next().unwrap_or_default();
    }
    sizes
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
    let is_memref = ty.is_memref(cx);
    let is_static = ty.shape(cx).is_some_and(|shape| !shape.contains(&DYNAMIC));
    let refuse = || Error::new(format_args!("`--args`: `{text}` is no value of type '{}'", cx.display(ty)));
    let needs_sizes = is_memref || (ty.is_tensor(cx) && !is_static);
    if needs_sizes && text != "poison" {
        let sizes = ty.shape(cx).filter(|_| is_static).map_or_else(|| literal_sizes(text), <[i64]>::to_vec);
        if ty.shape(cx).is_some_and(|shape| !shapes_may_agree(shape, &sizes)) {
            return Err(refuse());
        }
        let elements = read(cx, text, tensor_type(cx, &sizes, ty))?;
        return Array::tensor(&sizes, elements).map(Datum::from).map_err(Error::new);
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
    value.ok_or_else(refuse)
}

/// The value as an attribute, or where it has none, in the like of one. A memref is shown as a tensor.
fn show(cx: &Context, value: &Datum, ty: Type) -> String {
    match (value, ty.kind(cx)) {
        (Datum::Array(array), _) if let Ok(elements) = array.elements() => {
            return show(cx, &elements, tensor_type(cx, array.sizes(), ty));
        }
        (_, TypeKind::MemRef { shape: Some(shape), .. }) => return show(cx, value, tensor_type(cx, shape, ty)),
        _ => {}
    }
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
