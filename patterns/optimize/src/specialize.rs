//! Sets specialization constants, and freezes them into plain constants.

use std::str::FromStr;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::num::Float;
use spirula::{Attr, AttrKind, Body, Context, Name, NewOp, OpId, Result, Rewriter, Type};
use spirula_spirv::{Decoration, check_frozen, constant, default_value, keys, ops, read_literal};

const DEFAULT: &str = "default_value";

/// Values by `SpecId`, spelled `0:5,1:true,7:0.5`. Each is read at the type of its constant.
#[derive(Default)]
pub(crate) struct Values(FxHashMap<u32, String>);

impl FromStr for Values {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let entry = |entry: &str| {
            let parsed =
                entry.split_once(':').and_then(|(id, value)| Some((id.trim().parse().ok()?, value.trim().into())));
            parsed.ok_or_else(|| format!("`{entry}` is not of the form ID:VALUE"))
        };
        text.split(',').map(entry).collect::<Result<_, _>>().map(Self)
    }
}

/// Which specialization constants become plain ones.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Freeze {
    None,
    /// Those that are given a value.
    Given,
    /// Those that are computed from plain constants alone.
    Computed,
    All,
}

/// Sets and freezes constants. It is an error if frozen values make the module invalid.
pub(crate) fn specialize(rw: &mut Rewriter, values: &Values, which: Freeze) -> Result<()> {
    set_defaults(rw, values)?;
    let only = match which {
        Freeze::None => return Ok(()),
        Freeze::Given => Some(values),
        Freeze::Computed => Some(&Values::default()),
        Freeze::All => None,
    };
    // Real compilers break some of these rules on their own, which is no reason to refuse their output.
    let was_valid = check_frozen(rw.view()).is_ok();
    freeze(rw, only);
    if was_valid { check_frozen(rw.view()) } else { Ok(()) }
}

fn spec_id(body: &Body, op: OpId) -> Option<u32> {
    Decoration::SpecId.word_in(body.cx(), body.attrs(op)).filter(|_| body.kind(op) == ops::SPEC_CONSTANT)
}

/// Changes the defaults. As in Vulkan, an id that the module lacks is ignored.
fn set_defaults(rw: &mut Rewriter, values: &Values) -> Result<()> {
    let cx = rw.cx();
    for op in rw.walk().collect::<Vec<_>>() {
        let Some(text) = spec_id(rw, op).and_then(|id| values.0.get(&id)) else { continue };
        let ty = rw.attr(op, DEFAULT).and_then(|value| value.ty(cx)).unwrap_or(Type::NONE);
        let Some(value) = parse(cx, text, ty) else {
            return Err(
                rw.error(op, format_args!("cannot be set to `{text}`, which is no value of type {}", cx.display(ty)))
            );
        };
        rw.set_attr(op, DEFAULT, value);
    }
    Ok(())
}

fn parse(cx: &Context, text: &str, ty: Type) -> Option<Attr> {
    // The assembler would round a narrow float toward zero.
    let nearest_float = ty.float_kind(cx).and_then(|kind| Float::parse(kind, text));
    match (text, nearest_float) {
        ("true" | "1", _) if ty == Type::I1 => Some(Attr::TRUE),
        ("false" | "0", _) if ty == Type::I1 => Some(Attr::FALSE),
        _ if ty == Type::I1 => None,
        (_, Some(number)) => Some(cx.attr(AttrKind::Float(number, ty))),
        _ => read_literal(cx, text, ty),
    }
}

/// Gives specialization constants their defaults for good, and then those that are computed from constants their
/// values. With `only`, just those with an id in it are frozen.
fn freeze(rw: &mut Rewriter, only: Option<&Values>) {
    // A depth-first search, in which an op is frozen on its second visit, after the constants that it is computed from.
    let mut pending: Vec<(OpId, bool)> = rw.walk().map(|op| (op, false)).collect();
    pending.reverse();
    let mut seen = FxHashSet::default();
    while let Some((op, inputs_are_done)) = pending.pop() {
        let is_computed = matches!(
            rw.kind(op),
            ops::SPEC_CONSTANT_COMPOSITE | ops::EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE | ops::SPEC_CONSTANT_OP
        );
        let is_chosen = || only.is_none_or(|only| spec_id(rw, op).is_some_and(|id| only.0.contains_key(&id)));
        if inputs_are_done {
            if let Some((value, ty)) = default_value(rw, op, &|reference| resolve(rw, reference)) {
                replace(rw, op, value, ty);
            }
        } else if (is_computed || rw.kind(op) == ops::SPEC_CONSTANT && is_chosen()) && seen.insert(op) {
            pending.push((op, true));
            let named = |name: Name| rw.symbol(name).map(|input| (input, false));
            pending.extend(rw.referenced_symbols(op).into_iter().filter_map(named));
        }
    }
}

/// The value and type of a reference, if it names a constant.
fn resolve(body: &Body, reference: Attr) -> Option<(Attr, Type)> {
    let cx = body.cx();
    let Some(name) = reference.as_symbol(cx) else { return constant::dereference(cx, reference) };
    let op = body.symbol(name).filter(|&op| body.kind(op) == ops::GLOBAL_CONSTANT)?;
    Some((body.attr(op, keys::VALUE)?, body.attr(op, keys::TYPE)?.as_type(cx)?))
}

fn replace(rw: &mut Rewriter, op: OpId, value: Attr, ty: Type) {
    let cx = rw.cx();
    let own = [DEFAULT, Decoration::SpecId.key(), "constituents", "constituent", "opcode", keys::ARGUMENTS];
    let kept = own.into_iter().fold(rw.attrs(op), |dict, key| dict.with(cx, key, None));
    rw.before(op).build(
        NewOp::new(ops::GLOBAL_CONSTANT).attrs(kept).attr(keys::TYPE, cx.type_attr(ty)).attr(keys::VALUE, value),
    );
    rw.erase(op);
}
