//! Structured control flow from any graph: `--spirv-structurizer` and `--lift-cf-to-scf`.

mod build;
mod lift;
mod phis;
mod plan;
mod reroute;
mod spirv;

use spirula::{Pass, PassDef};

/// `--spirv-structurizer`: gives each `spirv.func` the merge instructions and the shape that Vulkan requires.
/// A function that has them already is left as it is.
pub fn structurizer() -> Pass {
    Pass::on_functions("spirv-structurizer", spirv::structure_function)
}

/// The passes of this crate.
pub fn passes() -> Vec<PassDef> {
    vec![
        PassDef::new("spirv-structurizer", "Structures any control flow for Vulkan", |_, _| Ok(structurizer())),
        PassDef::new("lift-cf-to-scf", "Turns cf branches into scf ops", |_, _| {
            Ok(Pass::on_functions("lift-cf-to-scf", lift::lift_function))
        }),
    ]
}
