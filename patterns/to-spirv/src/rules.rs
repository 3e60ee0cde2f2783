//! The rule files, and the natives that they call.

use spirula::View;
use spirula::num::{Float, FloatKind};
use spirula::rules::RuleSet;
use spirula::{Context, Name, Result, Type};
use spirula_spirv::{Capability, MemorySemantics, Scope};

use crate::features::{Features, is_short_vector};
use crate::gpu;
use crate::lowering::Setup;

/// Loads these files of `rules/`, in order. Later files use the definitions of earlier ones.
macro_rules! load_files {
    ($rules:ident: $($name:literal),*) => { $($rules.load($name, include_str!(concat!("../rules/", $name)))?;)* };
}

/// The rules for a target.
pub(crate) fn load(cx: &Context, Setup { features, has_math, has_gpu }: Setup) -> Result<RuleSet> {
    let mut rules = RuleSet::new(cx);
    spirula_spirv_math::offer_to(&mut rules);
    add_natives(&mut rules, features);
    load_files!(rules: "integers.rules", "float_formats.rules", "floats.rules", "vectors.rules");
    if has_math {
        load_files!(rules: "math.rules");
    }
    if has_gpu {
        load_files!(rules: "gpu.rules");
    }
    Ok(rules)
}

fn add_natives(rules: &mut RuleSet, features: Features) {
    let capability = |view: View, name| Capability::named(view.cx().str(name));
    rules
        .native("is_short_vector", |view: View, ty: Type| -> bool { is_short_vector(view.cx(), ty) })
        .native("scale_type", |view: View| -> Type { view.cx().ty(spirula::TypeKind::Float(FloatKind::F8E8M0FNU)) })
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
}
