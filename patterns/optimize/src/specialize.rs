//! Sets specialization constants, and freezes them into plain constants.

use std::str::FromStr;

use rustc_hash::{FxHashMap, FxHashSet};
use spirula::eval::{self, Datum, Inputs};
use spirula::num::{Float, Int};
use spirula::{Attr, AttrKind, Body, Context, Module, Name, NewOp, OpId, Result, Rewriter, Type, Value};
use spirula_spirv::grammar::{Count, OperandKind, Set};
use spirula_spirv::{Decoration, attrs, check_frozen, constant, keys, ops};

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
    All,
}

/// Sets and freezes constants. It is an error if frozen values make the module invalid.
pub(crate) fn specialize(rw: &mut Rewriter, values: &Values, which: Freeze) -> Result<()> {
    set_defaults(rw, values)?;
    let only = match which {
        Freeze::None => return Ok(()),
        Freeze::Given => Some(values),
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
    let (digits, is_negative) = text.strip_prefix('-').map_or((text, false), |digits| (digits, true));
    match (text, ty.float_kind(cx)) {
        ("true" | "1", _) if ty == Type::I1 => Some(Attr::TRUE),
        ("false" | "0", _) if ty == Type::I1 => Some(Attr::FALSE),
        (_, Some(kind)) => Some(cx.attr(AttrKind::Float(Float::parse(kind, text)?, ty))),
        _ => Some(
            cx.attr(AttrKind::Int(Int::parse(ty.int_width(cx).filter(|&width| width > 1)?, digits, is_negative)?, ty)),
        ),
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
            if let Some((value, ty)) = frozen_value(rw, op) {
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

fn frozen_value(rw: &Rewriter, op: OpId) -> Option<(Attr, Type)> {
    let cx = rw.cx();
    if let Some(value) = rw.attr(op, DEFAULT) {
        return constant::dereference(cx, value);
    }
    let ty = rw.attr(op, keys::TYPE)?.as_type(cx)?;
    let value = match rw.kind(op) {
        ops::SPEC_CONSTANT_COMPOSITE => {
            let parts = rw.attr(op, "constituents")?.as_array(cx)?.iter().map(|&part| Some(resolve(rw, part)?.0));
            constant::composite(cx, ty, &parts.collect::<Option<Vec<_>>>()?)
        }
        ops::SPEC_CONSTANT_OP => evaluate(rw, op, ty)?,
        _ => constant::replicate(cx, resolve(rw, rw.attr(op, "constituent")?)?.0),
    };
    Some((value, ty))
}

fn evaluate(rw: &Rewriter, op: OpId, ty: Type) -> Option<Attr> {
    let cx = rw.cx();
    let opcode = rw.attr(op, "opcode")?.params(cx, attrs::OPCODE)?.first()?.as_int()?;
    let row = Set::Core.instruction(opcode.try_into().ok()?)?;
    let ids = row.operands.iter().take_while(|operand| operand.kind == OperandKind::Id && operand.count == Count::One);
    let (ids, literals) = rw.attr(op, keys::ARGUMENTS)?.as_array(cx)?.split_at_checked(ids.count())?;
    let dict = row
        .operands
        .get(ids.len())
        .map_or(Attr::EMPTY_DICT, |rest| Attr::EMPTY_DICT.with(cx, rest.name, cx.array_attr(literals)));
    let (values, inputs): (Vec<Attr>, Vec<Type>) = ids.iter().map(|&id| resolve(rw, id)).collect::<Option<_>>()?;
    let read = |(&value, &ty)| {
        Inputs::new(cx, ops::CONSTANT, Attr::EMPTY_DICT.with(cx, keys::VALUE, value), &[], &[ty], &[])
            .evaluate()
            .ok()?
            .pop()
    };
    let operands: Vec<Datum> = values.iter().zip(&inputs).map(read).collect::<Option<_>>()?;
    // The module's float controls apply to these too, so only what merely moves a float is evaluated.
    let is_exact = |ty: &Type| ty.element(cx).float_kind(cx).is_none();
    let moves = matches!(row.kind, ops::SELECT | ops::COMPOSITE_EXTRACT | ops::COMPOSITE_INSERT | ops::VECTOR_SHUFFLE);
    if !moves && !inputs.iter().chain([&ty]).all(is_exact) {
        return None;
    }
    if !is_well_typed(cx, NewOp::new(row.kind).attrs(dict).result(ty), &inputs) {
        return None;
    }
    let result = Inputs::new(cx, row.kind, dict, &inputs, &[ty], &operands).evaluate().ok()?.pop()?;
    eval::constant_op(cx, row.kind, &result, ty)?.1.get(cx, keys::VALUE)
}

/// The verifier does not look into a `SpecConstantOp`, as `spirv-val` does not, but evaluation relies on the types.
fn is_well_typed(cx: &Context, new: NewOp, inputs: &[Type]) -> bool {
    let mut scratch = Module::new(cx);
    scratch.edit(|rw| {
        let operands: Vec<Value> = inputs.iter().map(|&ty| rw.emit(ops::UNDEF, &[], ty)).collect();
        rw.build(new.operands(&operands));
    });
    scratch.verify().is_ok()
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
