//! Lowers spirula's affine ops, and maps loops to GPU kernels.

mod alias_ops;
mod expand;
mod forall;
mod lower_affine;
mod view_indices;

pub use alias_ops::fold_memref_alias_ops;
pub use expand::{Division, expand_map};
pub use forall::foralls_to_parallel;
pub use lower_affine::lower_affine;
use spirula::{Context, Error, Pass, PassDef, Result};

/// The passes of this crate, for a command line.
pub fn passes() -> Vec<PassDef> {
    vec![
        PassDef::new("lower-affine", "Replaces affine ops by those of arith, scf, memref and vector", |cx, _| {
            require(cx, "lower-affine", &["arith", "scf", "memref", "ub", "vector"])?;
            Ok(Pass::on_bodies("lower-affine", |rw| lower_affine(rw, Division::AsMlir)))
        }),
        PassDef::new("fold-memref-alias-ops", "Makes loads and stores go to the source of a view", |cx, _| {
            require(cx, "fold-memref-alias-ops", &["affine", "arith"])?;
            let driver = fold_memref_alias_ops();
            Ok(Pass::on_root("fold-memref-alias-ops", move |rw| driver.run_nested(rw).map(drop)))
        }),
        PassDef::new("scf-forall-to-parallel", "Replaces scf.forall by scf.parallel", |cx, _| {
            require(cx, "scf-forall-to-parallel", &["arith"])?;
            Ok(Pass::on_bodies("scf-forall-to-parallel", foralls_to_parallel))
        }),
    ]
}

/// Checks that the context has the dialects whose ops a pass builds.
fn require(cx: &Context, pass: &str, dialects: &[&str]) -> Result<()> {
    match dialects.iter().find(|name| cx.dialect(name).is_none()) {
        Some(name) => Err(Error::new(format_args!("`{pass}` needs the dialect `{name}`"))),
        None => Ok(()),
    }
}
