//! The rule files, and the natives that they call.

use spirula::View;
use spirula::num::{Float, FloatKind};
use spirula::rules::RuleSet;
use spirula::{Context, Name, Result, Type};
use spirula_spirv::{Capability, MemorySemantics, Scope, StructType};

use crate::features::{Features, is_short_vector};
use crate::gpu;
use crate::library::{BASICS, FUNCTIONS, Files, files, load_files};

const ARITHMETIC: Files = files!("integers.rules", "float_formats.rules", "floats.rules", "vectors.rules");

/// The files for `math` and for `gpu`, which are loaded only where those have ops.
const OPTIONAL: [&[Files]; 2] = [&[FUNCTIONS, files!("math.rules")], &[files!("gpu.rules")]];

/// The rules for a target, with those of `math` and `gpu` if they are wanted.
pub(crate) fn load(cx: &Context, features: Features, wanted: [bool; 2]) -> Result<RuleSet> {
    let optional = OPTIONAL.iter().zip(wanted).filter(|entry| entry.1).flat_map(|entry| *entry.0);
    load_files(rule_set(cx, features), [BASICS, ARITHMETIC].iter().chain(optional))
}

fn format(view: View, ty: Type) -> Option<FloatKind> {
    ty.element(view.cx()).float_kind(view.cx())
}

/// The one format that has no sign, and that scales others.
const SCALE: FloatKind = FloatKind::F8E8M0FNU;

fn rule_set(cx: &Context, features: Features) -> RuleSet {
    let capability = |view: View, name| Capability::named(view.cx().str(name));
    let mut rules = crate::library::rule_set(cx);
    rules
        .native("pair_of", |view: View, ty: Type| -> Type { StructType::literal(view.cx(), &[ty, ty]) })
        .native("is_short_vector", |view: View, ty: Type| -> bool { is_short_vector(view.cx(), ty) })
        .native("scale_type", |view: View| -> Type { view.cx().ty(spirula::TypeKind::Float(SCALE)) })
        .native("is_signed_format", |view: View, ty: Type| format(view, ty).map(|kind| kind != SCALE))
        .native("has_infinity", |view: View, ty: Type| format(view, ty).map(FloatKind::has_infinity))
        .native("has_nan", |view: View, ty: Type| format(view, ty).map(FloatKind::has_nan))
        .native("exponent_bias", |view: View, ty: Type| {
            format(view, ty).map(|kind| i64::from(i32::from(kind != SCALE) - kind.exponent_range().0))
        })
        .native("small_whole", |_: View, number: Float| {
            Some(number.to_f64()).filter(|number| number.fract() == 0.0 && number.abs() <= 8.0).map(|n| n as i64)
        })
        .native("requires", move |view: View, name: Name| {
            capability(view, name).map(|wanted| features.require(wanted).map(|()| true).map_err(String::from))
        })
        .native("scope", |view: View, name: Name| Scope::named(view.cx().str(name)).map(|scope| scope.attr(view.cx())))
        .native("semantics", |view: View, names: Vec<Name>| {
            let add = |all, name| Some(all | MemorySemantics::named(view.cx().str(name))?);
            names.into_iter().try_fold(MemorySemantics::None, add).map(|semantics| semantics.attr(view.cx()))
        })
        .native("workgroup_size", |view: View| gpu::workgroup_size(view).map(Vec::from).map_err(String::from))
        .builder("built_in", gpu::built_in);
    rules
}
