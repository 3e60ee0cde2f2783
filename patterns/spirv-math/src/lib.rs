//! One library of mathematical functions in SPIR-V, for MLIR kernels and OpenCL alike.
//!
//! The functions are `def`s in `rules/`, which the rules of each lowering take with `use "spirv-math/FILE";`. They rely
//! only on what Vulkan guarantees of a device, given the execution modes that [`declare_float_controls`] asks for.
//! `docs/accuracy.md` gives the error bounds.

mod builders;
mod controls;
mod natives;
mod special_values;

use spirula::rules::{Library, RuleSet};

pub use controls::{SpecialValues, declare_float_controls, float_control_capabilities, is_float_control};
pub use special_values::{FloatUse, special_values_of};

macro_rules! library {
    ($name:literal) => {
        Library::new(concat!("spirv-math/", $name), include_str!(concat!("../rules/", $name)))
    };
}

const LIBRARIES: [Library; 7] = [
    library!("integers.rules").natives(natives::add_to),
    library!("bits.rules"),
    library!("floats.rules").natives(builders::add_to),
    library!("conversions.rules"),
    library!("exponentials.rules"),
    library!("reduction.rules"),
    library!("trigonometry.rules"),
];

/// Lets the files that `rules` loads from now on use the library. A file of it is read only when one does.
///
/// ```
/// use spirula::Context;
/// use spirula::rules::RuleSet;
///
/// let mut rules = RuleSet::new(&Context::new([spirula_spirv::dialect()]));
/// spirula_spirv_math::offer_to(&mut rules);
/// rules.load(
///     "exact.rules",
///     r#"use "spirv-math/exponentials.rules";
///        convert tanh: spirv.GL.Tanh(x) if width(x) == 32 => tanh(x);"#,
/// )?;
/// # Ok::<(), spirula::Error>(())
/// ```
pub fn offer_to(rules: &mut RuleSet) {
    for library in LIBRARIES {
        rules.library(library);
    }
}
