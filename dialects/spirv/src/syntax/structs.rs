//! The syntax of structs: `<Identifier, (name: f32 [0, NonWritable], i32 [4]), Block>`.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirula::text::{Parser, Printer};
use spirula::{Attr, Context, Name, Param, Result, Type, TypeKind};

use super::{as_i32, parse_argument, parse_more, print_argument};
use crate::grammar::EnumKind;
use crate::{Decoration, Member, StructType, attrs, keys, verify};

/// The keyword of a name that cannot stand in the usual place.
const NAME: &str = "Name";
/// MLIR prints the decorations of an identified struct in the order in which it read them. Where that is not the order
/// of their numbers, this key lists them. It means nothing, and is not printed.
const ORDER: &str = "spirv.order";
/// A struct that is spelled with more types than this gets an alias, so that sharing cannot make the text explode.
const MAX_SPELLED_TYPES: usize = 4096;

pub(super) fn parse(p: &mut Parser<'_>) -> Result<Type> {
    let cx = p.cx();
    let start = p.pos();
    p.expect("<")?;
    if p.at("(") {
        return parse_body(p, false).map(|(members, decorations)| StructType::get(cx, "", &members, decorations));
    }
    let identifier = p.keyword_or_string()?;
    let declared = p.named_type(StructType::MNEMONIC, &identifier);
    if p.eat(">") {
        if !p.refer_to(declared) {
            let why =
                "a struct is given by its identifier alone only if it is recursive, and not before its definition";
            StructType::of(cx, declared).ok_or_else(|| p.error_at(start, why))?;
            let mut seen = FxHashSet::default();
            // What is being defined has no parts yet, so the walk ends at each such struct.
            let is_pending = |inner: &Type| is_declared(cx, *inner) && StructType::of(cx, *inner).is_none();
            inner_types(cx, declared, |inner| seen.insert(inner))
                .filter(is_pending)
                .for_each(|inner| _ = p.refer_to(inner));
        }
        return Ok(declared);
    }
    p.expect(",")?;
    let ((members, decorations), is_recursive) = p.within(declared, |p| parse_body(p, true))?;
    let is_same =
        |earlier: StructType<'_>| earlier.decorations() == decorations && earlier.members().eq(members.iter().copied());
    if is_recursive && StructType::define(cx, declared, &identifier, &members, decorations)
        || StructType::of(cx, declared).is_some_and(is_same)
    {
        Ok(declared)
    } else if is_recursive {
        Err(p.error_at(start, format_args!("the recursive struct '{identifier}' was defined differently before")))
    } else {
        Ok(StructType::get(cx, &identifier, &members, decorations))
    }
}

fn parse_body(p: &mut Parser<'_>, keeps_order: bool) -> Result<(Vec<Member>, Attr)> {
    let members = p.list("(", ")", |p| parse_member(p, keeps_order))?;
    let decorations = dictionary(p.cx(), parse_more(p, parse_decoration)?, keeps_order);
    p.expect(">").map(|()| (members, decorations))
}

fn dictionary(cx: &Context, mut entries: Vec<(Name, Attr)>, keeps_order: bool) -> Attr {
    let decorations =
        entries.iter().filter_map(|entry| decoration_of(cx.str(entry.0))).filter(|&it| it != Decoration::Offset);
    if keeps_order && !decorations.clone().is_sorted() {
        let numbers: Vec<u32> = decorations.map(|decoration| decoration.0).collect();
        entries.push((cx.name(ORDER), attrs::words(cx, &numbers)));
    }
    cx.dict_attr(entries)
}

fn decoration_of(key: &str) -> Option<Decoration> {
    Decoration::from_key(key).filter(|decoration| decoration.key() == key)
}

fn parse_member(p: &mut Parser<'_>, keeps_order: bool) -> Result<Member> {
    let cx = p.cx();
    let start = p.pos();
    let name = if p.at("\"") { Some(p.string()?) } else { p.try_keyword().map(Into::into) };
    let mut entries = Vec::new();
    match name {
        Some(name) if p.eat(":") => entries.push((cx.name(keys::NAME), cx.string_attr(&name))),
        _ => p.reset(start),
    }
    let start = p.pos();
    let ty = p.ty()?;
    verify::check_element(cx, ty).map_err(|why| p.error_at(start, why))?;
    if p.at("[") {
        entries.extend(p.list("[", "]", |p| match p.at_integer() {
            true => Ok((cx.name(Decoration::Offset.key()), attrs::word(cx, p.integer()?))),
            false => parse_decoration(p),
        })?);
    }
    Ok(Member { ty, decorations: dictionary(cx, entries, keeps_order) })
}

/// `Block`, `MatrixStride=16`, `Name="a"`, or a quoted key that is no decoration's.
fn parse_decoration(p: &mut Parser<'_>) -> Result<(Name, Attr)> {
    let key = match () {
        () if p.at("\"") => p.string()?,
        () if p.eat(NAME) => keys::NAME.into(),
        () => Decoration(super::enums::parse(p, EnumKind::Decoration)?).full_key(),
    };
    Ok((p.cx().name(&key), if p.eat("=") { parse_argument(p)? } else { Attr::UNIT }))
}

pub(super) fn print(p: &mut Printer<'_>, ty: Type) {
    let cx = p.cx();
    let Some(structure) = StructType::of(cx, ty) else { return };
    p.text("<");
    if !structure.identifier(cx).is_empty() {
        p.keyword_or_string(structure.identifier(cx));
        if p.is_open(ty) {
            p.text(">");
            return;
        }
        p.text(", ");
    }
    p.text("(").separated(structure.members(), print_member).text(")");
    for entry in sorted(cx, structure.decorations()) {
        print_decoration(p.text(", "), entry);
    }
    p.text(">");
}

fn print_member(p: &mut Printer<'_>, member: Member) {
    let cx = p.cx();
    let name = member.name(cx);
    let mut entries = sorted(cx, member.decorations);
    if let Some(name) = name {
        p.keyword_or_string(name).text(": ");
        entries.retain(|entry| entry.1 != keys::NAME);
    }
    p.ty(member.ty);
    if entries.is_empty() {
        return;
    }
    entries.sort_by_key(|entry| entry.0 != Some(Decoration::Offset));
    p.text(" [").separated(entries, |p, entry| match as_i32(cx, entry.2) {
        Some(offset) if entry.0 == Some(Decoration::Offset) => _ = p.integer(offset as u32),
        _ => print_decoration(p, entry),
    });
    p.text("]");
}

/// The decoration that an entry of a dictionary holds, with its key and value.
type Entry<'a> = (Option<Decoration>, &'a str, Attr);

/// The entries of a dictionary, in the order in which they are printed.
fn sorted(cx: &Context, dict: Attr) -> SmallVec<[Entry<'_>; 4]> {
    let entries = dict.entries(cx).iter().map(|&(key, value)| (decoration_of(cx.str(key)), cx.str(key), value));
    let mut entries: SmallVec<[Entry<'_>; 4]> = entries.filter(|entry| entry.1 != ORDER).collect();
    let order = dict.get(cx, ORDER).and_then(|order| order.as_array(cx)).unwrap_or_default();
    let place = |decoration: Option<Decoration>| {
        order.iter().position(|&it| attrs::as_word(cx, it).map(Decoration) == decoration)
    };
    entries.sort_by_key(|entry| (entry.0.is_none(), place(entry.0).unwrap_or(usize::MAX), entry.0));
    entries
}

fn print_decoration(p: &mut Printer<'_>, (decoration, key, value): Entry<'_>) {
    match decoration {
        Some(decoration) => super::enums::print(p, EnumKind::Decoration, decoration.0),
        None if key == keys::NAME => _ = p.text(NAME),
        None => _ = p.string(key),
    }
    if value != Attr::UNIT {
        print_argument(p.text("="), value);
    }
}

/// A struct whose members have names is beyond MLIR, and too long to repeat at each use.
pub(super) fn alias(cx: &Context, ty: Param) -> Option<String> {
    let ty = ty.as_type()?;
    let structure = StructType::of(cx, ty)?;
    let identifier = Some(structure.identifier(cx)).filter(|identifier| !identifier.is_empty());
    let is_wanted =
        identifier.is_some_and(keys::is_anonymous) || structure.members().any(|member| member.name(cx).is_some());
    // The definition of any other alias has to follow those of its parts.
    let can_be_defined = || is_declared(cx, ty) || !contains_itself(cx, ty);
    ((is_wanted || is_huge(cx, ty)) && can_be_defined()).then(|| identifier.unwrap_or("struct").into())
}

fn is_declared(cx: &Context, ty: Type) -> bool {
    matches!(ty.kind(cx), TypeKind::Dialect(parametric) if parametric.is_declared())
}

/// The types that are spelled inside `ty`, as often as they are; `enter` tells whether to look inside one.
fn inner_types(cx: &Context, ty: Type, mut enter: impl FnMut(Type) -> bool) -> impl Iterator<Item = Type> {
    let parts = |ty: Type| match ty.kind(cx) {
        TypeKind::Dialect(parametric) => parametric.params(),
        _ => &[],
    };
    let mut pending = vec![parts(ty).iter()];
    std::iter::from_fn(move || {
        loop {
            match pending.last_mut()?.find_map(|param| param.as_type()) {
                None => _ = pending.pop(),
                Some(inner) => {
                    pending.extend((!parts(inner).is_empty() && enter(inner)).then(|| parts(inner).iter()));
                    return Some(inner);
                }
            }
        }
    })
}

fn is_huge(cx: &Context, ty: Type) -> bool {
    inner_types(cx, ty, |inner| !is_declared(cx, inner)).nth(MAX_SPELLED_TYPES).is_some()
}

fn contains_itself(cx: &Context, ty: Type) -> bool {
    let mut seen = FxHashSet::default();
    inner_types(cx, ty, |inner| seen.insert(inner)).any(|inner| inner == ty)
}
