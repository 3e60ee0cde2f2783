//! `--spirv-update-vce`: declares the version, capabilities and extensions that each module needs.

use spirula::{Pass, PassDef};
use spirula_spirv::{Requirements, TargetEnv, keys, ops};

const NAME: &str = "spirv-update-vce";

pub(crate) fn definition() -> PassDef {
    PassDef::new(NAME, "Declares the version, capabilities and extensions that are needed", |_, _| Ok(update_vce()))
}

/// The pass `--spirv-update-vce`, which sets each module's `vce_triple` to [what it needs](Requirements::needed_by).
///
/// What exceeds the [`TargetEnv`] is an error.
pub fn update_vce() -> Pass {
    Pass::on_op(NAME, ops::MODULE, |rw, module| {
        let target = TargetEnv::of_op(rw, module);
        let triple = Requirements::needed_by(rw, module, target.as_ref())?.attr(rw.cx());
        rw.set_attr(module, keys::VCE_TRIPLE, triple);
        Ok(())
    })
}
