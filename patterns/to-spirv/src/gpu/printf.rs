//! `gpu.printf` as the instruction of `NonSemantic.DebugPrintf`, which a validation layer prints and a driver skips.
//!
//! That knows fewer formats than C does, and takes 32-bit numbers unless a conversion has an `l`.

use spirula::convert::Converter;
use spirula::{Attr, Match, NewOp, OpId, OpKind, Refusal, Type};
use spirula_arith as arith;
use spirula_spirv::{Capability, attrs, build, ops};

use crate::features::Features;

const DEBUG_PRINTF: u32 = 1;

/// A conversion such as `%-8.3lf`.
struct Conversion<'a> {
    /// The text before it.
    before: &'a str,
    /// Its flags, width and precision.
    style: &'a str,
    letter: char,
}

/// The conversions of a format, and the text after the last.
fn conversions(mut format: &str) -> Result<(Vec<Conversion<'_>>, &str), Refusal> {
    let mut found = Vec::new();
    let mut searched = 0;
    while let Some(start) = format[searched..].find('%').map(|at| searched + at) {
        let spec = &format[start + 1..];
        if spec.starts_with('%') {
            searched = start + 2;
            continue;
        }
        let after_style = spec.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.".contains(c));
        let mut rest = after_style.trim_start_matches(['h', 'l', 'j', 'z', 't', 'L']).chars();
        let letter = rest.next().ok_or("its format ends inside a conversion")?;
        found.push(Conversion { before: &format[..start], style: &spec[..spec.len() - after_style.len()], letter });
        (format, searched) = (rest.as_str(), 0);
    }
    Ok((found, format))
}

/// The type that a number is printed as, and the op that gives it that type.
fn printed_as(cv: &Converter, features: Features, ty: Type, letter: char) -> Result<(OpKind, Type), Refusal> {
    let cx = cv.cx();
    let is_long = features.width(cx, ty) > 32;
    let is_signed = matches!(letter, 'd' | 'i') && ty != Type::I1;
    let is_float = ty.float_kind(cx).is_some();
    let letters = match (is_float, is_long) {
        (true, _) => "aAeEfFgG",
        (false, true) => "diux",
        (false, false) => "diuxXo",
    };
    if !letters.contains(letter) {
        return Err(format!("Vulkan cannot print '{}' with `%{letter}`", cx.display(ty)).into());
    }
    let extension = match ty {
        Type::INDEX => arith::INDEX_CAST,
        _ if is_float => arith::EXTF,
        _ if is_signed => arith::EXTSI,
        _ => arith::EXTUI,
    };
    match (is_float, is_long) {
        (false, false) => Ok((extension, Type::I32)),
        (false, true) => features.require(Capability::Int64).map(|()| (extension, Type::I64)),
        (true, false) => Ok((extension, Type::F32)),
        (true, true) if features.has(Capability::Float64) => Ok((extension, Type::F64)),
        (true, true) => features.require_narrowing().map(|()| (arith::TRUNCF, Type::F32)),
    }
}

pub(super) fn printf(cv: &mut Converter, op: OpId, features: Features) -> Match {
    let cx = cv.cx();
    if !features.has_debug_printf {
        return Err("the target lacks the extension SPV_KHR_non_semantic_info".into());
    }
    let format = cv.attr(op, "format").and_then(|format| format.as_str(cx)).ok_or("its format is not UTF-8")?;
    // C stops at a zero, and so does a string of SPIR-V.
    let (conversions, tail) = conversions(format.split('\0').next().unwrap_or_default())?;
    let args = cv.operands(op).to_vec();
    if args.len() < conversions.len() {
        return Err(format!("its format takes {} numbers, and it has {}", conversions.len(), args.len()).into());
    }
    cv.types().convert(cx, &cv.types_of(&args))?;

    let mut text = String::new();
    let mut casts = Vec::new();
    for (&arg, Conversion { before, style, letter }) in args.iter().zip(conversions) {
        let (kind, ty) = printed_as(cv, features, cv.ty(arg), letter)?;
        let is_long = ty.bit_width(cx) == Some(64);
        let letter = if letter == 'i' { 'd' } else { letter };
        text += &format!("{before}%{style}{}{letter}", if is_long { "l" } else { "" });
        casts.push((arg, kind, ty));
    }
    let mut numbers = Vec::new();
    for (arg, kind, ty) in casts {
        let signless = cv.ty(arg).int_width(cx).map_or(cv.ty(arg), |width| cx.int_type(width));
        let arg = build::convert(cv, spirula::builtin::CAST, arg, signless);
        numbers.push(build::convert(cv, kind, arg, ty));
    }
    let arguments = [vec![cx.string_attr(&(text + tail))], vec![Attr::UNIT; numbers.len()]].concat();
    let new = NewOp::new(ops::EXT_INST)
        .attr("set", cx.string_attr("NonSemantic.DebugPrintf"))
        .attr("instruction", attrs::word(cx, DEBUG_PRINTF))
        .attr("arguments", cx.array_attr(&arguments));
    cv.build(new.operands(&numbers));
    cv.substitute(op, &[]);
    Ok(())
}
