//! Carries what a kernel says of its floats over to Vulkan.
//!
//! In a kernel, arithmetic follows IEEE 754 unless a fast-math mode says otherwise. In a shader it is the other way
//! round: a driver may rearrange whatever is not `NoContraction`. A kernel without `ContractionOff` may fuse a product
//! and a sum, but Vulkan cannot allow that without allowing regrouping too, so that mode makes no difference.

use rustc_hash::FxHashMap;
use spirula::eval::Datum;
use spirula::{Attr, Body, Context, Name, OpId, OpKind, Rewriter, Type};
use spirula_spirv::grammar::{self, Class, Set};
use spirula_spirv::{Decoration, ExecutionMode, FPFastMathMode, FPRoundingMode, attrs, constant, keys, ops};
use spirula_spirv_math::{FloatUse, SpecialValues, special_values_of};

use crate::module::ops_of;

/// What the execution modes of one kernel say of the ops that state nothing themselves.
#[derive(Default)]
pub(super) struct Defaults {
    /// The `FPFastMathDefault` of each scalar type that has one.
    fast_math: Vec<(Type, FPFastMathMode)>,
    /// The widths for which it has `RoundingModeRTZ`.
    rounds_to_zero: Vec<u32>,
}

impl Defaults {
    /// Those of each function of a module that has any.
    pub(super) fn by_function(module: &Body) -> FxHashMap<Name, Defaults> {
        let cx = module.cx();
        let mut all = FxHashMap::<Name, Defaults>::default();
        for op in ops_of(module, ops::EXECUTION_MODE) {
            let Some(function) = module.attr(op, keys::FN).and_then(|symbol| symbol.as_symbol(cx)) else { continue };
            let mode = module.attr(op, "execution_mode").and_then(|mode| ExecutionMode::of(cx, mode));
            let values = module.attr(op, "values").and_then(|values| values.as_array(cx));
            let defaults = all.entry(function).or_default();
            match (mode, values.unwrap_or_default()) {
                (Some(ExecutionMode::FPFastMathDefault), &[ty, flags]) => {
                    defaults.fast_math.extend(ty.as_type(cx).zip(constant_flags(cx, flags)));
                }
                (Some(ExecutionMode::RoundingModeRTZ), &[width]) => {
                    defaults.rounds_to_zero.extend(attrs::as_word(cx, width));
                }
                _ => {}
            }
        }
        all
    }

    fn fast_math_of(&self, scalar: Type) -> Option<FPFastMathMode> {
        self.fast_math.iter().find(|&&(ty, _)| ty == scalar).map(|&(_, mode)| mode)
    }
}

/// The flags in a constant that an execution mode names. A null constant has none, and a specialization constant may.
fn constant_flags(cx: &Context, reference: Attr) -> Option<FPFastMathMode> {
    let (value, _) = constant::dereference(cx, reference)?;
    let bits = Datum::from_scalar_attr(cx, value)?.as_int()?.to_u64()?;
    Some(FPFastMathMode(bits as u32))
}

fn is_conversion_to_float(kind: OpKind) -> bool {
    matches!(kind, ops::F_CONVERT | ops::CONVERT_S_TO_F | ops::CONVERT_U_TO_F)
}

/// The scalar type of the first float that an op takes or gives, if it is an op that computes.
fn computed_float(body: &Body, op: OpId) -> Option<Type> {
    let cx = body.cx();
    let row = grammar::instruction(body.kind(op))?;
    let computes = matches!(row.class, Class::Arithmetic | Class::Conversion | Class::RelationalAndLogical);
    if row.set != Set::OpenCl && !computes || body.kind(op) == ops::SELECT {
        return None;
    }
    let mut scalars = body.inputs(op).chain(body.results(op)).map(|value| body.ty(value).element(cx));
    scalars.find(|scalar| scalar.float_kind(cx).is_some())
}

fn fast_math_mode(body: &Body, op: OpId) -> FPFastMathMode {
    let stated = body.attr(op, Decoration::FPFastMathMode.key());
    stated.and_then(|mode| FPFastMathMode::of(body.cx(), mode)).unwrap_or(FPFastMathMode::None)
}

fn allows(mode: FPFastMathMode, wanted: FPFastMathMode) -> bool {
    mode.contains(FPFastMathMode::Fast) || mode.contains(wanted)
}

/// Writes on each float op the fast-math and rounding modes that hold for it, so that the rules need only look there.
pub(super) fn state_modes(rw: &mut Rewriter, defaults: &Defaults, native_math: bool) {
    let cx = rw.cx();
    let (fast_math, no_contraction) = (Decoration::FPFastMathMode.key(), Decoration::NoContraction.key());
    for op in rw.walk().collect::<Vec<_>>() {
        let Some(scalar) = computed_float(rw, op) else { continue };
        let mode = if native_math {
            Some(FPFastMathMode::Fast.attr(cx))
        } else if rw.attr(op, no_contraction).is_some() {
            None
        } else {
            rw.attr(op, fast_math).or(defaults.fast_math_of(scalar).map(|mode| mode.attr(cx)))
        };
        let mut attrs = rw.attrs(op).with(cx, fast_math, mode).with(cx, no_contraction, None);

        let rounding = Decoration::FPRoundingMode.key();
        if is_conversion_to_float(rw.kind(op)) && attrs.get(cx, rounding).is_none() {
            let width = rw.ty(rw.result(op, 0)).element(cx).bit_width(cx);
            if width.is_some_and(|width| defaults.rounds_to_zero.contains(&width)) {
                attrs = attrs.with(cx, rounding, FPRoundingMode::RTZ.attr(cx));
            }
        }
        rw.set_attrs(op, attrs);
    }
}

/// Whether the modes that [`state_modes`] wrote give up NaNs, infinities and the sign of zero.
pub(super) fn special_values(body: &Body) -> SpecialValues {
    let all_three = FPFastMathMode::NotNaN | FPFastMathMode::NotInf | FPFastMathMode::NSZ;
    special_values_of(body, |op| match body.kind(op) {
        ops::FUNCTION_CALL | ops::COPY_MEMORY | ops::COPY_MEMORY_SIZED | ops::GROUP_ASYNC_COPY => FloatUse::Opaque,
        ops::BITCAST => FloatUse::Strict,
        _ if computed_float(body, op).is_none() => FloatUse::Moves,
        _ if allows(fast_math_mode(body, op), all_three) => FloatUse::Relaxed,
        _ => FloatUse::Strict,
    })
}

/// Marks the source's arithmetic `NoContraction`, unless its mode allows both fusing and regrouping. The rules have
/// marked what they built.
pub(super) fn forbid_contraction(rw: &mut Rewriter) {
    let rearranging = FPFastMathMode::AllowContract | FPFastMathMode::AllowReassoc;
    for op in rw.walk().collect::<Vec<_>>() {
        let is_arithmetic =
            grammar::instruction(rw.kind(op)).is_some_and(|row| row.set == Set::Core && row.class == Class::Arithmetic);
        let rounds = is_arithmetic && rw.kind(op) != ops::F_NEGATE && computed_float(rw, op).is_some();
        if rounds && !allows(fast_math_mode(rw, op), rearranging) {
            rw.set_attr(op, Decoration::NoContraction.key(), Attr::UNIT);
        }
    }
}
