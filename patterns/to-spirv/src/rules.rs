//! The rule files, and the natives that they call.

use spirula::num::{Float, FloatKind};
use spirula::rules::{Env, Natives, RuleSet};
use spirula::{Context, Name, Result, Type};
use spirula_spirv::{Capability, MemorySemantics, Scope, StructType};

use crate::features::{Features, is_short_vector};
use crate::gpu;
use crate::library::{BASICS, FUNCTIONS, Files, files, library_natives, load_files};

const ARITHMETIC: Files = files!("integers.rules", "float_formats.rules", "floats.rules", "vectors.rules");

/// The files for `math` and for `gpu`, which are loaded only where those have ops.
const OPTIONAL: [&[Files]; 2] = [&[FUNCTIONS, files!("math.rules")], &[files!("gpu.rules")]];

/// The rules for a target, with those of `math` and `gpu` if they are wanted.
pub(crate) fn load(cx: &Context, features: Features, wanted: [bool; 2]) -> Result<RuleSet> {
    let optional = OPTIONAL.iter().zip(wanted).filter(|entry| entry.1).flat_map(|entry| *entry.0);
    load_files(cx, natives(features), [BASICS, ARITHMETIC].iter().chain(optional))
}

fn format(env: &Env, ty: Type) -> Option<FloatKind> {
    ty.element(env.cx()).float_kind(env.cx())
}

/// The one format that has no sign, and that scales others.
const SCALE: FloatKind = FloatKind::F8E8M0FNU;

fn natives(features: Features) -> Natives {
    let capability = |env: &Env, name| Capability::named(env.cx().str(name));
    let mut natives = library_natives();
    natives
        .add("pair_of", |env: &Env, ty: Type| -> Type { StructType::literal(env.cx(), &[ty, ty]) })
        .add("is_short_vector", |env: &Env, ty: Type| -> bool { is_short_vector(env.cx(), ty) })
        .add("scale_type", |env: &Env| -> Type { env.cx().ty(spirula::TypeKind::Float(SCALE)) })
        .add("is_signed_format", |env: &Env, ty: Type| format(env, ty).map(|kind| kind != SCALE))
        .add("has_infinity", |env: &Env, ty: Type| format(env, ty).map(FloatKind::has_infinity))
        .add("has_nan", |env: &Env, ty: Type| format(env, ty).map(FloatKind::has_nan))
        .add("exponent_bias", |env: &Env, ty: Type| {
            format(env, ty).map(|kind| i64::from(i32::from(kind != SCALE) - kind.exponent_range().0))
        })
        .add("small_whole", |_: &Env, number: Float| {
            Some(number.to_f64()).filter(|number| number.fract() == 0.0 && number.abs() <= 8.0).map(|n| n as i64)
        })
        .add("requires", move |env: &Env, name: Name| {
            capability(env, name).map(|wanted| features.require(wanted).map(|()| true).map_err(String::from))
        })
        .add("scope", |env: &Env, name: Name| Scope::named(env.cx().str(name)).map(|scope| scope.attr(env.cx())))
        .add("semantics", |env: &Env, names: Vec<Name>| {
            let add = |all, name| Some(all | MemorySemantics::named(env.cx().str(name))?);
            names.into_iter().try_fold(MemorySemantics::None, add).map(|semantics| semantics.attr(env.cx()))
        })
        .add("workgroup_size", |env: &Env| gpu::workgroup_size(env.view()).map(Vec::from).map_err(String::from))
        .add_builder("built_in", gpu::built_in);
    natives
}
