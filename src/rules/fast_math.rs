//! What fast-math flags allow, for the checker and the prover alike. The flags have the keywords that LLVM gave them.
//!
//! Each flag allows only what it says: `arcp` on an addition allows nothing, nor does `contract` on one op alone.

use smallvec::SmallVec;

use crate::eval::{Datum, FloatRole};
use crate::num::Float;
use crate::rules::parts::AttrSpec;
use crate::{AttrKind, Body, OpId, Value};

/// The greatest magnitude, and the inverse of the least, at which results that may round differently are compared.
const MODERATE: f64 = 1000.0;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Default)]
    pub(super) struct FastMath: u8 {
        const NNAN = 1;
        const NINF = 2;
        const NSZ = 4;
        const REASSOC = 8;
        const ARCP = 16;
        const CONTRACT = 32;
        const AFN = 64;
        /// The flags that let a result round differently.
        const ROUNDING = 8 | 16 | 32 | 64;
    }
}

impl FastMath {
    const KEYWORDS: [(&str, Self); 7] = [
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("reassoc", Self::REASSOC),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
    ];

    /// The flags of an op.
    pub(super) fn of(body: &Body, op: OpId) -> Self {
        let cx = body.cx();
        let mut flags = Self::empty();
        for &(key, attr) in body.attrs(op).entries(cx) {
            let held = match attr.kind(cx) {
                AttrKind::Dialect(held) => held.params().first().and_then(|param| param.as_int()),
                _ => attr.as_int(cx),
            };
            let Some(held) = held.filter(|&held| held != 0) else { continue };
            let Some(cases) = AttrSpec::of_op(cx, body.def(op), cx.str(key)).and_then(AttrSpec::cases) else {
                continue;
            };
            for (keyword, flag) in Self::KEYWORDS {
                if cases.value(keyword).is_some_and(|bit| held & bit != 0) {
                    flags |= flag;
                }
            }
        }
        flags
    }

    /// The flags of an op that let its result round differently, given what it is and what feeds it.
    fn in_effect(body: &Body, op: OpId) -> Self {
        let flags = Self::of(body, op) & Self::ROUNDING;
        // Of an op that does not say what it is, anything is believed.
        let Some(role) = role(body, op) else { return flags };
        let mut producers = body.operands(op).iter().filter_map(|&operand| body.defining_op(operand));
        let is_regrouped = producers.any(|producer| Self::of(body, producer).contains(Self::REASSOC));
        let is_contracted = (0..body.operands(op).len()).any(|index| contracted(body, op, index).is_some());

        let mut usable = Self::empty();
        usable.set(Self::REASSOC, is_regrouped || role == FloatRole::MultiplyAdd);
        usable.set(Self::CONTRACT, is_contracted || role == FloatRole::MultiplyAdd);
        usable.set(Self::ARCP, role == FloatRole::Divide);
        usable.set(Self::AFN, role == FloatRole::Function);
        flags & usable
    }
}

pub(super) fn role(body: &Body, op: OpId) -> Option<FloatRole> {
    body.def(op).interface().copied()
}

/// The op that gives operand `index` of `op`, if `contract` on both lets the rounding between them be skipped: a
/// product that is added or subtracted, or a conversion that is converted again.
pub(super) fn contracted(body: &Body, op: OpId, index: usize) -> Option<OpId> {
    let producer = body.defining_op(body.operand(op, index))?;
    let is_pair = matches!(
        (role(body, producer)?, role(body, op)?),
        (FloatRole::Multiply, FloatRole::Add | FloatRole::Subtract) | (FloatRole::Convert, FloatRole::Convert)
    );
    let is_allowed = [producer, op].into_iter().all(|op| FastMath::of(body, op).contains(FastMath::CONTRACT));
    (is_pair && is_allowed).then_some(producer)
}

/// The fast-math flags of the ops that a rule matched, read once for any number of runs.
pub(super) struct Allowances {
    ops: Vec<FlaggedOp>,
    is_inexact: bool,
}

struct FlaggedOp {
    /// Its flags, without those that have no effect on it.
    flags: FastMath,
    operands: SmallVec<[Value; 3]>,
    results: SmallVec<[Value; 2]>,
    /// Whether one of the other ops computes with a result of it.
    is_inner: bool,
}

impl Allowances {
    /// Reads `ops`, which leaves out constants. If `is_inexact`, each counts as having every flag.
    pub(super) fn new(body: &Body, ops: &[OpId], is_inexact: bool) -> Self {
        let read = |&op: &OpId| {
            let flags = match is_inexact {
                true => FastMath::all(),
                false => (FastMath::of(body, op) - FastMath::ROUNDING) | FastMath::in_effect(body, op),
            };
            let results = SmallVec::from_iter(body.results(op));
            let is_inner = ops.iter().any(|&user| body.operands(user).iter().any(|operand| results.contains(operand)));
            FlaggedOp { flags, operands: body.operands(op).into(), results, is_inner }
        };
        Self { ops: ops.iter().map(read).collect(), is_inexact }
    }

    /// How near a replacement has to come after a run in which values were as `value_of` says. It is `None` if the flags
    /// promise that such a run does not happen, or leave its result open.
    pub(super) fn tolerance<'d>(&self, value_of: impl Fn(Value) -> &'d Datum) -> Option<Tolerance> {
        let floats_in = |values: &[Value]| {
            SmallVec::<[Float; 8]>::from_iter(values.iter().flat_map(|&value| floats(value_of(value))))
        };
        let touched = |op: &FlaggedOp| floats_in(&op.operands).into_iter().chain(floats_in(&op.results));
        let gives_zero = |op: &FlaggedOp| floats_in(&op.results).iter().any(|float| float.is_zero());

        let mut tolerance = Tolerance { any_zero: self.is_inexact, error: None };
        let mut rounding = FastMath::empty();
        for op in self.ops.iter().filter(|op| !op.flags.is_empty()) {
            let is_ruled_out = |float: Float| {
                op.flags.contains(FastMath::NNAN) && float.is_nan()
                    || op.flags.contains(FastMath::NINF) && float.is_infinite()
            };
            if touched(op).any(is_ruled_out) {
                return None;
            }
            if op.flags.contains(FastMath::NSZ) && !self.is_inexact && gives_zero(op) {
                // What the other sign would lead to further on is not worked out here.
                if op.is_inner {
                    return None;
                }
                tolerance.any_zero = true;
            }
            rounding |= op.flags & FastMath::ROUNDING;
        }
        if rounding.is_empty() {
            return Some(tolerance);
        }

        // A reciprocal and a fused operation give NaNs and infinities where the plain ones do, unless a rounding error
        // takes the place of a zero on the way.
        let may_lose_zero = |op: &FlaggedOp| op.is_inner && op.flags.intersects(FastMath::ROUNDING) && gives_zero(op);
        let keeps_specials =
            !rounding.intersects(FastMath::REASSOC | FastMath::AFN) && !self.ops.iter().any(may_lose_zero);
        tolerance.error = Some(rounding_error(self.ops.iter().flat_map(touched), keeps_specials)?);
        Some(tolerance)
    }
}

/// How far apart two results may be that were rounded differently on the way through these floats. It is `None` if one of
/// them is so large or small that there is no telling.
fn rounding_error(floats: impl Iterator<Item = Float>, keeps_specials: bool) -> Option<f64> {
    let mut scale = 0_f64;
    let mut precision = u32::MAX;
    for float in floats {
        precision = precision.min(float.kind().precision());
        if float.is_zero() || keeps_specials && !float.is_finite() {
            continue;
        }
        let magnitude = float.to_f64().abs();
        let bound = Float::largest(float.kind()).to_f64().powf(0.25).min(MODERATE);
        if !(1.0 / bound..=bound).contains(&magnitude) {
            return None;
        }
        scale = scale.max(magnitude);
    }
    Some(scale * 0.5_f64.powi((precision / 2).min(20) as i32))
}

/// How far a new result may be from the old one.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    any_zero: bool,
    error: Option<f64>,
}

impl Tolerance {
    /// For a run of a whole function, of which only the arguments and the results are known.
    pub(super) fn of_function(arguments: &[Datum], results: &[Datum], is_inexact: bool) -> Option<Self> {
        let touched = arguments.iter().chain(results).flat_map(floats);
        let error = if is_inexact { Some(rounding_error(touched, false)?) } else { None };
        Some(Self { any_zero: is_inexact, error })
    }

    pub(super) fn accepts(self, new: &Datum, old: &Datum) -> bool {
        match (new, old) {
            _ if new.refines(old) => true,
            (Datum::List(lanes), _) | (_, Datum::List(lanes)) => {
                (0..lanes.len()).all(|lane| self.accepts(new.lane(lane), old.lane(lane)))
            }
            (Datum::Float(new), Datum::Float(old)) if new.is_zero() && old.is_zero() => self.any_zero,
            (Datum::Float(new), Datum::Float(old)) => {
                self.error.is_some_and(|error| (new.to_f64() - old.to_f64()).abs() <= error)
            }
            _ => false,
        }
    }
}

fn floats(datum: &Datum) -> impl Iterator<Item = Float> {
    let lanes = if let Datum::List(lanes) = datum { lanes } else { std::slice::from_ref(datum) };
    lanes.iter().filter_map(Datum::as_float)
}
