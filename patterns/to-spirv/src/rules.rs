//! The rule files, and the natives that they call.

use spirula::num::{Float, FloatKind};
use spirula::rules::RuleSet;
use spirula::{Context, Name, OpId, Result, Rewriter, Type, TypeKind, View};
use spirula_spirv::{Capability, build};

use crate::features::{Features, is_short_vector};
use crate::gpu;

/// Loads these files of `rules/`, in order. Later files use the definitions of earlier ones.
macro_rules! load_files {
    ($rules:ident: $($name:literal),*) => { $($rules.load_lazily($name, include_str!(concat!("../rules/", $name)))?;)* };
}

bitflags::bitflags! {
    /// The dialects that have rule files of their own. A file takes time to load, so that waits until an op needs it.
    #[derive(Clone, Copy)]
    pub(crate) struct Files: u8 {
        const MATH = 1;
        const GPU = 2;
        const VECTOR = 4;
    }
}

impl Files {
    pub(crate) fn of_dialect(dialect: &str) -> Self {
        Self::from_name(&dialect.to_ascii_uppercase()).unwrap_or(Self::empty())
    }

    /// Adds these files to the [`common`] rules.
    pub(crate) fn load(self, rules: &mut RuleSet) -> Result<()> {
        if self.contains(Self::MATH) {
            load_files!(rules: "math.rules");
        }
        if self.contains(Self::GPU) {
            load_files!(rules: "gpu.rules");
        }
        if self.contains(Self::VECTOR) {
            load_files!(rules: "vectors.rules");
        }
        Ok(())
    }
}

/// The rules that every conversion for a target has.
pub(crate) fn common(cx: &Context, features: Features) -> Result<RuleSet> {
    let mut rules = with_gpu_natives(cx);
    spirula_spirv_math::offer_to(&mut rules);
    add_natives(&mut rules, features);
    load_files!(rules: "integers.rules", "double_bits.rules", "float_formats.rules", "floats.rules", "functions.rules");
    Ok(rules)
}

/// The rules that trade values through workgroup memory.
pub(crate) fn workgroup(cx: &Context) -> Result<RuleSet> {
    let mut rules = with_gpu_natives(cx);
    load_files!(rules: "workgroup.rules");
    Ok(rules)
}

fn with_gpu_natives(cx: &Context) -> RuleSet {
    let mut rules = RuleSet::new(cx);
    rules
        .native("workgroup_size", |view: View| gpu::workgroup_size(view).map(Vec::from).map_err(String::from))
        .builder("built_in", |rw: &mut Rewriter, name: Name, ty: Type| {
            let name = rw.cx().str(name);
            build::load_built_in(rw, &format!("__builtin__{name}__"), name, ty)
        })
        .builder("scratch_memory", gpu::scratch_memory)
        .builder("combine", gpu::combine);
    rules
}

fn add_natives(rules: &mut RuleSet, features: Features) {
    let types = features.type_converter();
    rules
        .native("is_short_vector", |view: View, ty: Type| -> bool { is_short_vector(view.cx(), ty) })
        .native("scale_type", |view: View| -> Type { view.cx().ty(TypeKind::Float(FloatKind::F8E8M0FNU)) })
        .native("small_whole", |_: View, number: Float| {
            Some(number.to_f64()).filter(|number| number.fract() == 0.0 && number.abs() <= 8.0).map(|n| n as i64)
        })
        .native("requires", move |view: View, name: Name| {
            let wanted = Capability::named(view.cx().str(name))?;
            Some(features.require(wanted).map(|()| true).map_err(String::from))
        })
        .native("may_narrow_f64", move |_: View| features.require_narrowing().map(|()| true).map_err(String::from))
        .native("target_has_types", move |view: View, op: OpId| {
            let own = view.types_of(view.inputs(op).chain(view.results(op)));
            types.convert(view.cx(), &own).map(|_| true).map_err(String::from)
        })
        .native("positions", |_: View, shape: Vec<i64>| Vec::from_iter(spirula_vector::positions(&shape)));
}
