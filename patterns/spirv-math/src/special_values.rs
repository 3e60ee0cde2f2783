//! Decides whether the fast-math flags of a kernel give up NaNs, infinities and the sign of zero.
//!
//! The flags belong to single ops, but Vulkan's execution mode belongs to the whole kernel. So it can be left out only
//! if no special value could be seen anywhere: every op that computes with floats has the flags, and every float that
//! enters the kernel goes straight to such an op.

use spirula::eval::{self, Datum};
use spirula::{Body, OpId, TypeKind, Value};

use crate::SpecialValues;

/// How an op treats the floats that it is given.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FloatUse {
    /// It computes, and its flags say that no NaN, infinity or sign of zero matters.
    Relaxed,
    /// It computes as IEEE 754 says.
    Strict,
    /// It only passes values on, as a store, a branch or a select does.
    Moves,
    /// It may handle floats that are not among its operands, as a call or a copy of memory does.
    Opaque,
}

/// What the function whose body this is says of special values. `use_of` describes each op of its dialects.
pub fn special_values_of(body: &Body, use_of: impl Fn(OpId) -> FloatUse) -> SpecialValues {
    let cx = body.cx();
    let is_float = |value: Value| match body.ty(value).kind(cx) {
        TypeKind::Vector { element, .. } => element.float_kind(cx).is_some(),
        kind => matches!(kind, TypeKind::Float(_)),
    };
    let can_be_seen = |value: Value| {
        let has_strict_user = || body.users(value).any(|user| use_of(user) != FloatUse::Relaxed);
        is_float(value) && has_strict_user() && !is_ordinary_constant(body, value)
    };
    let needs_special_values = |op: OpId| {
        let float_use = use_of(op);
        if float_use == FloatUse::Opaque {
            return true;
        }
        if body.inputs(op).any(is_float) {
            return float_use == FloatUse::Strict;
        }
        // Such an op brings a float in, as a load does. One with regions only passes on what they computed.
        body.regions(op).is_empty() && body.results(op).any(can_be_seen)
    };
    let arguments = body.parameters();
    if arguments.iter().copied().any(can_be_seen) || body.walk().any(needs_special_values) {
        SpecialValues::Preserved
    } else {
        SpecialValues::GivenUp
    }
}

fn is_ordinary_constant(body: &Body, value: Value) -> bool {
    let is_ordinary =
        |lane: &Datum| lane.as_float().is_some_and(|x| x.is_finite() && !(x.is_zero() && x.is_negative()));
    match eval::constant(body, value) {
        Some(Datum::List(lanes)) => lanes.iter().all(is_ordinary),
        Some(scalar) => is_ordinary(&scalar),
        None => false,
    }
}
