//! What rules know of the ops: their bits, when they may fold, and how decorations pass from matched ops to new ones.

use spirula::analysis::Bits;
use spirula::num::Sign;
use spirula::{Attr, Context, OpDef, OpId, OpKind, View};

use crate::analysis::{declares, is_storage_only};
use crate::grammar::{self, Class, Set};
use crate::{Capability, Decoration, keys, ops};

pub(super) fn attach(def: OpDef) -> OpDef {
    let bits = match def.kind() {
        ops::BITWISE_AND => Bits::And,
        ops::BITWISE_OR => Bits::Or,
        ops::BITWISE_XOR => Bits::Xor,
        ops::NOT => Bits::Not,
        ops::I_ADD => Bits::Add,
        ops::I_SUB => Bits::Subtract,
        ops::I_MUL => Bits::Multiply,
        ops::U_DIV => Bits::Divide,
        ops::U_MOD => Bits::Remainder,
        ops::SHIFT_LEFT_LOGICAL => Bits::ShiftLeft,
        ops::SHIFT_RIGHT_LOGICAL => Bits::ShiftRight(Sign::Unsigned),
        ops::SHIFT_RIGHT_ARITHMETIC => Bits::ShiftRight(Sign::Signed),
        ops::GL_U_MIN => Bits::Min(Sign::Unsigned),
        ops::GL_U_MAX => Bits::Max(Sign::Unsigned),
        ops::GL_S_MIN => Bits::Min(Sign::Signed),
        ops::GL_S_MAX => Bits::Max(Sign::Signed),
        ops::SELECT => Bits::Select,
        _ => return def,
    };
    def.with(bits)
}

/// The class of an op that computes a value from its operands alone.
fn computation(kind: OpKind) -> Option<Class> {
    let row = grammar::instruction(kind)?;
    match (row.set, row.class) {
        (Set::Glsl | Set::OpenCl, _) => Some(Class::Arithmetic),
        (_, Class::Arithmetic | Class::Bit | Class::Composite | Class::Conversion | Class::RelationalAndLogical) => {
            Some(row.class)
        }
        _ => None,
    }
}

/// A new op is exact if any matched op was, and relaxed only if all were.
pub(super) fn inherited(cx: &Context, matched: &[Attr], kind: OpKind, mut attrs: Attr, is_outermost: bool) -> Attr {
    let (Some(class), Some(&root)) = (computation(kind), matched.first()) else { return attrs };
    let mut keep =
        |key| attrs = attrs.with(cx, key, attrs.get(cx, key).or(matched.iter().find_map(|m| m.get(cx, key))));
    if class == Class::Arithmetic {
        keep(Decoration::NoContraction.key());
    }
    if matched.iter().all(|&dict| Decoration::RelaxedPrecision.is_in(cx, dict)) {
        keep(Decoration::RelaxedPrecision.key());
    }
    keep(keys::LINE);
    if is_outermost && root.get(cx, keys::NAME).is_some() {
        keep(keys::NAME);
    }
    attrs
}

/// Any other decoration, such as `NonUniform` or a rounding mode, says something of the op that its algebra does not.
pub(super) fn may_match(cx: &Context, kind: OpKind, attrs: Attr) -> bool {
    let is_understood = |key: &str| {
        matches!(key, "indices" | "components" | keys::NAME | keys::LINE)
            || key != keys::FEEDS_INVARIANT
                && matches!(
                    Decoration::from_key(key),
                    None | Some(
                        Decoration::RelaxedPrecision
                            | Decoration::NoContraction
                            | Decoration::NoSignedWrap
                            | Decoration::NoUnsignedWrap
                            | Decoration::FPFastMathMode
                    )
                )
    };
    computation(kind).is_none() || attrs.entries(cx).iter().all(|&(key, _)| is_understood(cx.str(key)))
}

/// Evaluation rounds to nearest and keeps denormals, which float controls may forbid. It may also round
/// otherwise than the device does, which an `Invariant` output would show.
pub(super) fn may_fold(view: View, op: OpId) -> bool {
    const CONTROLS: &[Capability] = &[
        Capability::RoundingModeRTZ,
        Capability::DenormFlushToZero,
        Capability::RoundToInfinityINTEL,
        Capability::FunctionFloatControlINTEL,
    ];
    let only_moves_bits = || {
        matches!(view.kind(op), ops::SELECT | ops::BITCAST)
            || grammar::instruction(view.kind(op)).is_some_and(|row| row.class == Class::Composite)
    };
    let is_integer = |value| view.ty(value).element(view.cx()).int_width(view.cx()).is_some();
    let may_round = || !declares(view, CONTROLS) && view.attr(op, keys::FEEDS_INVARIANT).is_none();
    !view.results(op).any(|value| is_storage_only(view, view.ty(value)))
        && (view.inputs(op).chain(view.results(op)).all(is_integer) || may_round() || only_moves_bits())
}
