//! What the library asks of Rust: facts about float formats and about the target.

use spirula::num::{Float, FloatKind};
use spirula::rules::RuleSet;
use spirula::{Type, View};
use spirula_spirv::StructType;

use crate::controls;

/// The one format that has no sign, and no subnormal numbers.
const UNSIGNED_FORMAT: FloatKind = FloatKind::F8E8M0FNU;

pub(crate) fn add_to(rules: &mut RuleSet) {
    rules
        .native("struct_of", |view: View, members: Vec<Type>| -> Type { StructType::literal(view.cx(), &members) })
        .native("power_of_two", |_: View, exponent: i64| -> f64 { power_of_two(exponent) })
        .native("is_signed_format", |view: View, ty: Type| format(view, ty).map(|kind| kind != UNSIGNED_FORMAT))
        .native("has_infinity", |view: View, ty: Type| format(view, ty).map(FloatKind::has_infinity))
        .native("has_nan", |view: View, ty: Type| format(view, ty).map(FloatKind::has_nan))
        .native("exponent_bias", |view: View, ty: Type| format(view, ty).map(exponent_bias))
        .native("is_safe_divisor", |_: View, divisor: Float| -> bool { is_safe_divisor(divisor) })
        .native("rounds_to_nearest", controls::rounds_to_nearest)
        .native("has_exact_fma", controls::has_exact_fma);
}

fn format(view: View, ty: Type) -> Option<FloatKind> {
    ty.element(view.cx()).float_kind(view.cx())
}

fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

fn exponent_bias(kind: FloatKind) -> i64 {
    let (least_exponent, _) = kind.exponent_range();
    let least_stored = if kind == UNSIGNED_FORMAT { 0 } else { 1 };
    i64::from(least_stored - least_exponent)
}

/// Whether Vulkan bounds the error of an f32 quotient that has this divisor.
fn is_safe_divisor(divisor: Float) -> bool {
    let magnitude = divisor.abs().convert(FloatKind::F64, Default::default());
    let order = |exponent| magnitude?.compare(power_of_two(exponent).into());
    order(-126).is_some_and(|order| order.is_ge()) && order(126).is_some_and(|order| order.is_le())
}
